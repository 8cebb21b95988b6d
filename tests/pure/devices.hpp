// Imaginary devices.
#pragma once

#include "runtime/properties.hpp"

inline clquilt::detail::DeviceProperties cpu_device(
    int units = 4, const char* name = "cpu", clquilt::detail::Driver driver = clquilt::detail::Driver::pocl) {
  return {.info = {name, "", "", "", clquilt::DeviceKind::cpu, units},
          .driver = driver,
          .opencl_version = 300,
          .float_vector_width = 8,
          .local_memory = 512 << 10,
          .max_work_group = 4096};
}

inline clquilt::detail::DeviceProperties llvmpipe_device() {
  return cpu_device(8, "llvmpipe (LLVM 15.0.6, 256 bits)", clquilt::detail::Driver::other);
}

#pragma once

#include <clquilt/device.hpp>

#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

namespace clquilt::detail {

// The drivers whose faults or extensions the library knows.
enum class Driver { pocl, nvidia, other };

// How a driver is asked for pinned host memory. CL_MEM_ALLOC_HOST_PTR alone takes GPU memory on NVIDIA and
// Intel.
enum class Pinning {
  standard,
  nvidia,  // cl_nv_create_buffer
  intel,   // cl_intel_mem_force_host_memory
};

constexpr std::string_view name_of(DeviceKind kind) {
  if (kind == DeviceKind::other) return "accelerator";
  return kind == DeviceKind::gpu ? "gpu" : "cpu";
}

// All that the library knows about a device, as plain values.
struct DeviceProperties {
  DeviceInfo info;
  Driver driver = Driver::other;
  int opencl_version = 0;      // 110, 120, 300: the lower of the platform's and the device's
  int compute_capability = 0;  // 90 for NVIDIA's 9.0; 0 on other drivers
  int clock_mhz = 0;
  int float_vector_width = 1;  // the native one
  std::int64_t local_memory = 0;
  std::int64_t max_work_group = 1;
  std::int64_t global_cache = 0;
  bool shares_host_memory = false;
  std::string driver_version{};
  bool is_remote = false;  // on another machine, through PoCL-Remote
  // The driver says that it kills a kernel after a few seconds, as NVIDIA's does on a GPU with a display.
  bool has_watchdog = false;
  Pinning pinning = Pinning::standard;

  // In modelled seconds. GPU drivers kill long kernels, and a screen freezes during one. The limits of a
  // second and a quarter of a second are halved, since a model can be that far off.
  double longest_launch() const {
    if (has_watchdog) return 0.125;
    return info.kind == DeviceKind::gpu ? 0.5 : std::numeric_limits<double>::infinity();
  }
  // Whether it takes pinned memory faster than pageable.
  bool is_behind_bus() const { return !shares_host_memory && !is_remote; }
  bool is_mesa() const { return info.platform == "rusticl" || info.platform == "Clover"; }
  // Whether the driver creates each buffer on every device of its context, within each one's limit.
  bool allocates_on_whole_context() const {
    return info.platform == "rusticl" || info.platform.starts_with("Intel(R) OpenCL");
  }
  // Mesa's software renderer, through Clover or Rusticl. It is slow, and silently ends long loops.
  bool is_llvmpipe() const { return info.name.starts_with("llvmpipe"); }
  bool supports(ElementType type) const { return !needs_double(type) || info.supports_double; }
};

}  // namespace clquilt::detail

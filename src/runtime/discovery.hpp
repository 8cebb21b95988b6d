// Finds the machine's devices and reads their properties.
#pragma once

#include <string>
#include <vector>

#include "runtime/properties.hpp"

namespace clquilt::detail {

struct FoundDevice {
  _cl_device_id* id = nullptr;
  std::size_t platform = 0;  // equal for the devices of one platform
  std::string hardware;      // such as "cpu" or a PCI address; the name, where the driver tells no more
  DeviceProperties properties;
  std::string amd_board{};  // such as "amd radeon rx 6800"; empty for other vendors
};

// Whether two platforms offer one physical device here.
bool is_offered_twice(const FoundDevice& first, const FoundDevice& second);

// In an order that does not depend on the loader's. Throws ErrorKind::no_device when there is none.
std::vector<FoundDevice> find_devices();

// A device or sub-device that the user has opened.
FoundDevice describe_device(_cl_device_id* id);

// The largest buffer that all devices of a context allow.
std::int64_t common_max_allocation(_cl_context* context);

// Cuts a device into `parts` sub-devices of equal size, which live as long as the process.
std::vector<FoundDevice> partition(const FoundDevice& whole, int parts);

// A broken cache shows as a PoCL with no device, a failed build with no error in its log, or a missing
// kernel.
inline constexpr std::string_view pocl_cache_advice =
    "PoCL's kernel cache may be unwritable or damaged: set POCL_CACHE_DIR to an empty folder that you can "
    "write to.";

inline constexpr std::string_view driver_advice =
    "Install your GPU's OpenCL driver (nvidia-opencl-icd, mesa-opencl-icd or intel-opencl-icd on Debian), or "
    "PoCL to run on the CPU (apt install pocl-opencl-icd).";

}  // namespace clquilt::detail

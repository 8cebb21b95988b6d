// Tells `clquilt-bench check` which kernels run. This is not public API.
#pragma once

#include <clquilt/device.hpp>

#include <string>

namespace clquilt::detail {

// The name of the GEMM kernels that the device uses for a type that it supports, such as "portable". Builds
// and checks them if no product has yet, and throws if none works.
CLQUILT_API std::string kernel_family(const Device& device, ElementType type);

}  // namespace clquilt::detail

// The little raw OpenCL that the comparisons need. All of it exists in version 1.1.
#pragma once

#include "common/failure.hpp"

#include <CL/cl.h>
#include <clquilt/device.hpp>

#include <memory>
#include <string_view>
#include <type_traits>

namespace bench {

inline void require_success(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) fail("{} failed with status {}", call, status);
}

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, cl_int (*)(Handle)>;

/// Calls one of the clCreate functions, whose last argument is the status.
template <class Handle, class Create, class... Arguments>
Owned<Handle> create(std::string_view call, Create* function, cl_int (*release)(Handle),
                     Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  Owned<Handle> handle(function(arguments..., &status), release);
  require_success(status, call);
  return handle;
}

inline Owned<cl_command_queue> create_queue(const clquilt::Device& device) {
  return create("clCreateCommandQueue", clCreateCommandQueue, clReleaseCommandQueue, device.native_context(),
                device.native_device(), cl_command_queue_properties{0});
}

}  // namespace bench

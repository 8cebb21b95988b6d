// The one way that every command takes to the driver.
#pragma once

#include <functional>

#include "checks.hpp"

namespace strict::layer {

/// The last three parameters of an enqueue.
struct Events {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* result;
};

struct Command {
  Call call;
  const char* function;
  cl_command_queue queue;
  Events events;
  std::vector<Use> uses{};
  bool blocking = false;
  bool since_1_2 = false;
  bool muted = false;
  /// The status with which a device of this pose would turn it down.
  cl_int refusal = CL_SUCCESS;
};

/// Hands the command to the driver, never as a blocking call: the layer does the waiting, outside its locks.
using Submit = std::function<cl_int(cl_uint wait_count, const cl_event* wait_list, cl_event* result)>;

cl_int enqueue(const Command& command, const Submit& submit);

/// A command that does nothing, in the way that the device's real version allows.
cl_int submit_marker(const Site& site, const Events& events);

}  // namespace strict::layer

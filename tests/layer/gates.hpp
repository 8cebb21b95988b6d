// User events that keep commands from starting: those of holds, and the application's own.
#pragma once

#include <functional>

#include "state.hpp"

namespace strict::layer {

/// Owns one reference to its unset event.
struct Gate {
  cl_event event;
  std::shared_ptr<Context> context;
  const Hold* hold = nullptr;
};

/// A user event with two references: one for who waits on it, and one for who sets it.
cl_event create_shared_gate(const Context& context);
void set_and_release(cl_event event, cl_int status = CL_COMPLETE);

/// Keeps the gate until it is opened, which is at once if its context is lost or its hold released.
void close_gate(const Gate& gate);

/// Sets the chosen gates to `status`, and tells whether there were any.
bool open_gates(const std::function<bool(const Gate&)>& chosen, cl_int status = CL_COMPLETE);

/// An event for each hold that catches this command. The caller releases them.
std::vector<cl_event> gates_for(const Site& site, Call call);

}  // namespace strict::layer

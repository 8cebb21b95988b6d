#pragma once

#include "execute/engine.hpp"
#include "execute/operand.hpp"
#include "execute/progress.hpp"

namespace clquilt::detail {

// Kernels that run on one device, with all of their operands there.
struct DeviceTask {
  std::vector<Use> uses;
  // Enqueues the kernels, and never waits. It gets the operands as they lie on the device, in the order of
  // `uses`. It may be called again, on another device too.
  std::function<void(DeviceLauncher&, std::span<const Operand>)> launch;
  double flops = 0;
  std::int64_t workspace_bytes = 0;  // staged operands included
  bool has_many_launches = false;
};

// Where all operands are in place, the task is just enqueued. Otherwise a thread stages them, launches, waits
// and writes the results back. If that fails through the device's fault, another of `usable` redoes it.
std::shared_ptr<Job> make_task_job(Engine& engine, std::string_view routine, DeviceTask task,
                                   DeviceState& device, const std::vector<std::size_t>& usable,
                                   std::shared_ptr<ProgressMeter> progress);

}  // namespace clquilt::detail

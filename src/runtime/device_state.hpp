#pragma once

#include <atomic>
#include <memory>
#include <shared_mutex>

#include "runtime/discovery.hpp"
#include "runtime/memory_pool.hpp"
#include "runtime/programs.hpp"
#include "runtime/queue.hpp"
#include "runtime/rate_estimator.hpp"
#include "runtime/workers.hpp"

namespace clquilt::detail {

using SharedContext = std::shared_ptr<_cl_context>;

// A device in the OpenCL context that it will work in.
struct Opening {
  FoundDevice found;
  SharedContext context;
  cl_command_queue adopted = nullptr;  // the user's queue, which becomes `compute`
};

// One open device, with all that belongs to it alone.
struct DeviceState {
  DeviceState(std::size_t index, const Opening& opening, MemoryBudget budget);

  std::size_t index() const { return name.index; }
  // From now on it gets work only when no other device can take it.
  void drop(const Failure& cause);
  // On NVIDIA, an event for each launch would cost more than a small kernel.
  Tracking cheapest_tracking() const {
    return properties.driver == Driver::nvidia ? Tracking::lazy : Tracking::event;
  }

  const DeviceName name;
  const DeviceProperties properties;
  cl_device_id id;
  const SharedContext context;

  // With a queue for each direction, transfers overlap kernels and each other.
  Queue compute;
  Queue inbound;
  Queue outbound;
  Queue pinning;  // maps and unmaps pinned memory, without waiting behind transfers
  Programs programs;
  MemoryPool pool;
  RateEstimator rates{properties.is_behind_bus()};
  // Work that holds tile buffers shares this lock. Work that needs all free memory takes it alone.
  std::shared_mutex memory_turn;

  std::atomic<std::int64_t> launches{0};
  std::atomic<double> flops{0};
  std::atomic<bool> dropped{false};

  Workers workers;
};

// Launches on a device's compute queue, and keeps the commands for whoever awaits the outcome.
class DeviceLauncher final : public Launcher {
 public:
  DeviceLauncher(DeviceState& device, CommandList& commands, Tracking tracking = Tracking::event)
      : device_(device), commands_(commands), tracking_(tracking) {}

  const DeviceProperties& device() const override { return device_.properties; }
  std::int64_t group_limit(std::string_view program) const override {
    return device_.programs.group_limit(program);
  }
  Kernel& kernel(const ProgramSpec& program, std::string_view name) override;
  std::shared_ptr<Buffer> scratch(std::int64_t bytes) override;
  void run(Kernel& kernel, Grid grid, std::initializer_list<KernelArgument> arguments) override;
  void run_generated(const GeneratedProgram& program, Grid grid,
                     std::span<const KernelArgument> arguments) override;

  // Calls `launch` again after each Refusal, with a lower group_limit, until it has nothing smaller to try.
  template <class Launch>
  auto retry_refused(Launch launch) {
    const std::int64_t writes = writes_;
    for (std::pair<const Kernel*, std::int64_t> previous;;) {
      try {
        return launch();
      } catch (const Refusal& refusal) {
        if (writes_ > writes || previous == std::pair(refusal.kernel, refusal.group_size)) throw;
        previous = {refusal.kernel, refusal.group_size};
        device_.programs.lower_group_limit(refusal);
      }
    }
  }

  DeviceState& state() const { return device_; }
  CommandList& commands() const { return commands_; }
  Tracking tracking() const { return tracking_; }
  // How many of its kernels write anything but scratch.
  std::int64_t writes() const { return writes_; }
  bool is_precompiling() const { return is_precompiling_; }
  // When its first kernel was enqueued.
  double started_at() const { return started_at_; }

 private:
  friend void precompile(DeviceState& device, const std::function<void(DeviceLauncher&)>& launch);

  // The label must outlive the command.
  void enqueue_kernel(Kernel& kernel, std::string_view label, Grid grid,
                      std::span<const KernelArgument> arguments);

  DeviceState& device_;
  CommandList& commands_;
  Tracking tracking_;
  std::int64_t writes_ = 0;
  bool is_precompiling_ = false;
  double started_at_ = 0;
};

// On PoCL, runs those kernels of `launch` that have never run; they must be given no elements. PoCL compiles
// at a kernel's first launch, and a call must not return meanwhile: exit would destroy the compiler's statics
// under it.
void precompile(DeviceState& device, const std::function<void(DeviceLauncher&)>& launch);

}  // namespace clquilt::detail

#pragma once

#include <limits>

#include "execute/gemm/product.hpp"
#include "execute/step_queue.hpp"
#include "kernels/batch/members.hpp"

namespace clquilt::detail {

// A braced list of operands, such as {updates(b), reads(a)}, whose length a template can deduce.
template <std::size_t count>
using Uses = Use[count];  // NOLINT(modernize-avoid-c-arrays)

// A matrix with undefined elements for a routine's own use. It may be destroyed while its steps are still
// queued.
class Workspace : public Operand {
 private:
  friend class Sequence;

  std::shared_ptr<StorageHandle> handle_;
  std::shared_ptr<HeldBlock> scratch_;
};

// What several steps take together.
struct Cost {
  double flops = 0;
  std::int64_t workspace_bytes = 0;
  bool reads_scalars_on_host = false;  // as a product does whose alpha or beta is in a vector
};

struct PatchLimits {
  bool keeps_columns_whole = false;
  std::int64_t max_elements = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_rows = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_cols = std::numeric_limits<std::int64_t>::max();
};

// Takes a routine's steps in order, and runs each where its operands are. A step whose outputs are empty is
// skipped.
//
// The sequence of a call turns each step into a job for the scheduler. The sequence inside a device task
// enqueues each step's kernels at once. A routine's code is the same in both.
//
// The function of a step may run later, and more than once. It must capture by value, and get its operands as
// arguments.
class Sequence {
 public:
  Sequence(StepQueue& queue, Math math) : engine_(queue.engine), math_(math), queue_(&queue) {}
  Sequence(Engine& engine, Math math, DeviceLauncher& launcher)
      : engine_(engine), math_(math), launcher_(&launcher) {}

  // Calls launch(launcher, a Block for each operand) on the device near the first operand.
  template <std::size_t count, class Launch>
  void kernel(const Uses<count>& uses, Launch launch) {
    add(Kind::kernel, uses, {}, spread_arguments<count>([launch](Sequence& run, const auto&... operands) {
          run.launcher_->retry_refused([&] { launch(*run.launcher_, run.block_of(operands)...); });
        }));
  }
  // The same for any number of operands, which may be batches. It runs near the largest.
  using MembersLaunch = std::function<void(Launcher&, std::span<Members>)>;
  void kernel_on_members(std::span<const Use> uses, MembersLaunch launch);
  // Inside a device task: as `kernel`, for a `launch` that returns whether it has launched anything.
  template <class Launch, class... Operands>
  bool try_kernel(Launch launch, const Operands&... operands) {
    return launcher_->retry_refused([&] { return launch(*launcher_, block_of(operands)...); });
  }
  // Inside a device task.
  const Launcher& launcher() const { return *launcher_; }
  // Calls steps(sequence, an Operand for each operand). They become one device task if the operands fit on
  // the first one's device, and other devices would not help.
  template <std::size_t count, class Function>
  void group(const Uses<count>& uses, Cost cost, Function steps) {
    add(Kind::group, uses, cost, spread_arguments<count>(steps));
  }
  // The same, but always as one device task.
  template <std::size_t count, class Function>
  void on_one_device(const Uses<count>& uses, Cost cost, Function steps) {
    add(Kind::one_device, uses, cost, spread_arguments<count>(steps));
  }
  void multiply(Product product);
  // A step for a host thread. Not inside a device task.
  void on_host(std::initializer_list<Use> uses, std::function<void(Machine&)> work);
  // Lets the routine read what its steps have left in Call::output_on_host. Not inside a device task.
  void wait() { queue_->wait(); }
  // If `columns` has slabs, copies the operands to their devices, before the first operand's device goes on.
  void broadcast(std::initializer_list<Operand> operands, const Operand& columns);

  // Batches: see members.cpp.

  // Calls steps(sequence, an Operand for each operand) on runs of members, each as one device task. `each` is
  // the cost of one member. The first operand is an output, and an input of one member serves them all.
  // Unless the members suit the kernels and fit a device, `steps` gets one at a time, outside any task.
  template <std::size_t count, class Function>
  void by_members(const Uses<count>& uses, Cost each, bool suits_kernels, Function steps) {
    add_by_members(uses, each, suits_kernels, spread_arguments<count>(steps));
  }
  // These two are for such a task.
  void enqueue(const std::function<void(Launcher&)>& launch);
  Members members_of(const Operand& batch) const;

  // Where operands are: see locality.cpp.

  bool is_in_task() const { return launcher_ != nullptr; }
  bool is_on_host(const Operand& operand) const;
  // Whether kernels on the device can use the operand where it is.
  bool lies_on(const Operand& operand, const DeviceState& device) const;
  // The home of the first element if that may compute, and otherwise the first device that may.
  DeviceState& device_near(const Operand& operand) const;
  bool is_on_gpu(const Operand& operand) const {
    return device_near(operand).properties.info.kind != DeviceKind::cpu;
  }
  // Inside a device task: whether the device runs NVIDIA's kernels for the type, and no queue of the user's
  // may hold its compute units.
  bool has_own_nvidia_gpu(ElementType type) const;
  // Cuts the first operand into rectangles, column by column, that lie within one shard of each operand, and
  // are small enough to stage if need be. The other operands have its shape, or are a row or a column of that
  // shape.
  std::vector<Rect> patches(std::initializer_list<Operand> operands, PatchLimits limits = {}) const {
    return patches(operands, all_of(operands.begin()->window), limits);
  }
  // The same for a shape that no operand need have.
  std::vector<Rect> patches(std::span<const Operand> operands, const Rect& whole, PatchLimits limits) const;
  // The same with batches among the operands. Each box is a patch of one member, or else whole members, whose
  // rows or columns together keep to the limits.
  std::vector<Box> boxes(std::span<const Operand> operands, const Box& whole, PatchLimits limits) const;
  // The most bytes of one operand that a patch may stage.
  std::int64_t patch_bytes() const;
  // See storage/shard_copy.hpp. False for operands of different shapes.
  bool are_cut_across(const Operand& first, const Operand& second) const;
  // Of its first matrix.
  std::int64_t count_shards(const Operand& operand) const;
  // The runs of whole columns that lie on one device each. None unless there are several such devices, and
  // the runs are wide enough for a product each.
  std::vector<Range> slabs(const Operand& a) const;

  // Memory: see workspace.cpp.

  Workspace workspace(const Operand& near, ElementType type, std::int64_t rows, std::int64_t cols);
  // The same, but spread over the devices if the one near the operand has no room for it.
  Workspace large_workspace(const Operand& near, ElementType type, std::int64_t rows, std::int64_t cols);
  // With one slab on each of the fastest devices. It is empty unless those gain on that many operations, and
  // have room.
  Workspace slab_workspace(const Operand& near, const StorageShape& shape, double flops);
  // For a copy of `model`, which is spread if the model is.
  Workspace workspace_like(const Operand& model);
  Workspace host_workspace(const Operand& model) {
    return workspace_at({}, model.name, {model.type, model.rows(), model.cols()});
  }
  // The bytes that a device task near the operand may take.
  std::int64_t task_budget(const Operand& near) const { return task_budget(device_near(near)); }
  // The most rows, up to `wanted`, that a square of workspace should have.
  std::int64_t square_limit(ElementType type, std::int64_t wanted) const;
  // Whether each device has room for `count` such panels.
  bool has_room_for_panels(ElementType type, std::int64_t rows, std::int64_t cols, std::int64_t count) const;
  // The most columns, up to `wanted`, with which each device has room for `count` panels. Throws if that is
  // none.
  std::int64_t panel_limit(ElementType type, std::int64_t rows, std::int64_t wanted,
                           std::int64_t count) const;

 private:
  enum class Kind { kernel, group, one_device };
  using Steps = std::function<void(Sequence&, std::span<const Operand>)>;

  template <std::size_t count, class Function>
  static Steps spread_arguments(Function function) {
    return [function]<std::size_t... index>(std::index_sequence<index...>) {
      return
          [function](Sequence& run, std::span<const Operand> operands) { function(run, operands[index]...); };
    }
    (std::make_index_sequence<count>());
  }
  Block block_of(const Operand& operand) const {
    return launcher_->is_precompiling() ? Block{.type = operand.type} : operand.block();
  }
  void add(Kind kind, std::span<const Use> uses, Cost cost, Steps steps);
  void run_here(std::span<const Use> uses, const Steps& steps);
  std::shared_ptr<Job> task_job(Kind kind, std::span<const Use> uses, Cost cost, Steps steps,
                                DeviceState& device) const;
  bool suits_one_task(std::span<const Use> uses, Cost cost) const;
  bool gains_from_other_devices(const Operand& output, double flops) const;

  struct MemberShare {
    Range members;
    DeviceState* device;
  };
  void add_by_members(std::span<const Use> uses, Cost each, bool suits_kernels, const Steps& steps);
  std::vector<MemberShare> share_members(const Operand& lead, ElementType type, double flops) const;
  std::int64_t members_per_task(std::span<const Use> uses, Cost each, const DeviceState& device) const;

  DeviceState* usable_home(const Operand& operand) const;
  DeviceState& kernel_device(std::span<const Use> uses) const;
  std::int64_t staged_bytes(std::span<const Use> uses, const DeviceState& device) const;

  bool keeps_workspace_on_host(const Operand& near) const;
  std::int64_t free_bytes(const DeviceState& device) const;
  std::int64_t task_budget(const DeviceState& device) const;
  std::int64_t room_for(const DeviceState& device, std::int64_t wanted) const;
  std::int64_t fitting_columns(const DeviceState& device, std::int64_t column_bytes, std::int64_t wanted,
                               std::int64_t count) const;
  Workspace workspace_at(Home home, std::string_view name, const StorageShape& shape);

  Engine& engine_;
  Math math_;
  // One of these is null.
  StepQueue* queue_ = nullptr;
  DeviceLauncher* launcher_ = nullptr;
  std::vector<std::shared_ptr<StorageHandle>> workspaces_;  // the least recently taken comes first
};

// How the stream wants its products planned.
PlanOptions plan_options_of(const StreamState& stream, std::vector<std::size_t> usable);

}  // namespace clquilt::detail

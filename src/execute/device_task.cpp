#include "execute/device_task.hpp"

#include "execute/staging.hpp"

namespace clquilt::detail {
namespace {

class TaskJob final : public Job {
 public:
  TaskJob(Engine& engine, std::string_view routine, DeviceTask task, DeviceState& device,
          std::vector<std::size_t> usable, std::shared_ptr<ProgressMeter> progress)
      : Job(routine, accesses_of(task.uses), device),
        engine_(engine),
        task_(std::move(task)),
        usable_(std::move(usable)),
        progress_(std::move(progress)) {
    has_many_launches_ = task_.has_many_launches;
    workspace_bytes_ = task_.workspace_bytes;
    if (needs_device_alone(device) || (progress_ && task_.flops > 0)) return;
    offer_short_path(estimated_seconds());
  }

 private:
  double estimated_seconds() const {
    double bytes = 0;
    for (const Use& use : task_.uses)
      bytes += use.is_fetched ? use.operand.bytes() * (use.mode == Mode::update ? 2 : 1) : 0;
    const double rate =
        task_.flops > 0 ? engine_.kernels[lead().index()].flops_per_second(task_.uses.front().operand.type)
                        : 1;
    return task_.flops / rate + bytes / (lead().properties.info.kind == DeviceKind::gpu ? 500e9 : 10e9);
  }

  // A task of many launches cannot start again once it has written in place, and under a limit other calls'
  // tiles may take all the memory that is left.
  bool needs_device_alone(const DeviceState& device) const {
    return task_.has_many_launches && device.pool.has_user_limit();
  }

  template <class BlockOf>
  void launch_on(DeviceLauncher& launcher, BlockOf block_of_use) const {
    std::vector<Block> blocks(task_.uses.size());
    std::vector<Operand> operands;
    operands.reserve(blocks.size());
    for (std::size_t index = 0; const Use& use : task_.uses) {
      Operand& operand = operands.emplace_back(use.operand);
      if (!operand.empty() && use.is_fetched) operand.memory = &(blocks[index] = block_of_use(index));
      operand.storage = nullptr;
      operand.window = {.rows = operand.rows(), .cols = operand.cols()};
      ++index;
    }
    task_.launch(launcher, operands);
  }

  void precompile_kernels() override {
    precompile(lead(), [&](DeviceLauncher& launcher) {
      launch_on(launcher, [&](std::size_t index) { return Block{.type = task_.uses[index].operand.type}; });
    });
  }

  void launch(DeviceLauncher& launcher) override {
    launch_on(launcher, [&](std::size_t index) {
      const Operand& operand = task_.uses[index].operand;
      return *operand.storage->shards()->in_place(operand.around(operand.box()), lead());
    });
  }

  void start(Done done) override {
    DeviceState* device = &lead();
    std::optional<Failure> failure;
    while (true) {
      std::erase(usable_, device->index());
      Attempt attempt(engine_.machine, *device, usable_);
      failure = attempt.run([&] { stage_and_launch(attempt); }, needs_device_alone(*device));
      if (!failure || usable_.empty() || !attempt.fails_over(*failure)) break;
      device = &engine_.device(usable_.front());
    }
    if (!failure && progress_) progress_->advance(stream(), task_.flops);
    done(std::move(failure));
  }

  void stage_and_launch(Attempt& attempt) const {
    std::vector<StagedOperand> staged;
    double output_bytes = 0;
    bool updates_in_place = false;
    for (const Use& use : task_.uses) {
      const bool is_in_place = staged.emplace_back(attempt, use, use.operand.box()).is_in_place();
      if (use.mode != Mode::read && !is_in_place) output_bytes += use.operand.bytes();
      updates_in_place |= use.mode == Mode::update && is_in_place && !use.operand.empty();
    }
    CommandList commands;
    DeviceLauncher launcher(attempt.device, commands, attempt.device.cheapest_tracking());
    const auto failure =
        failure_of([&] { launch_on(launcher, [&](std::size_t index) { return staged[index].block(); }); });
    attempt.repeatable = !updates_in_place || launcher.writes() == 0;
    if (failure) failure->raise();
    // On NVIDIA, a read that has waited behind a longer kernel ends up to 60 µs late.
    const bool waits_first = launcher.tracking() == Tracking::lazy && estimated_seconds() > 25e-6;
    if (waits_first) commands.wait();
    for (StagedOperand& operand : staged)
      operand.download_early(engine_.machine.transfers, launcher,
                             waits_first ? Tracking::event : launcher.tracking());
    commands.wait();
    const bool is_careful = attempt.has_stand_in && output_bytes <= StagedOperand::max_bytes_through_host;
    StagedOperand::write_back(attempt, staged,
                              is_careful ? StagedOperand::Route::through_host : StagedOperand::Route::direct);
  }

  Engine& engine_;
  DeviceTask task_;
  std::vector<std::size_t> usable_;  // once it has started, those that have not tried yet
  std::shared_ptr<ProgressMeter> progress_;
};

}  // namespace

std::shared_ptr<Job> make_task_job(Engine& engine, std::string_view routine, DeviceTask task,
                                   DeviceState& device, const std::vector<std::size_t>& usable,
                                   std::shared_ptr<ProgressMeter> progress) {
  return std::make_shared<TaskJob>(engine, routine, std::move(task), device, usable, std::move(progress));
}

}  // namespace clquilt::detail

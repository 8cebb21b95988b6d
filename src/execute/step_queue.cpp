#include "execute/step_queue.hpp"

namespace clquilt::detail {

StepQueue::StepQueue(Engine& owner, std::string_view name, const std::shared_ptr<StreamState>& state,
                     std::span<const Use> operands, std::vector<std::size_t> devices, double flops)
    : engine(owner),
      routine(name),
      stream(state),
      usable(std::move(devices)),
      total_flops(flops),
      operands_(operands) {
  if (stream->progress != nullptr && flops > 0) progress = std::make_shared<ProgressMeter>(routine, flops);
  for (const Use& use : operands) {
    if (!use.operand.empty()) wait_ = std::max(wait_, Scheduler::least_wait(*use.operand.storage));
  }
}

void StepQueue::add(std::shared_ptr<Job> job) {
  if (newest_ && !reservation_) reservation_.emplace(engine.scheduler, routine, accesses_of(operands_));
  const std::shared_ptr<Job> ready = std::exchange(newest_, std::move(job));
  if (!ready) return;
  for (const Access& access : ready->accesses()) {
    const auto is_accessed = [&](const Use& use) { return use.operand.storage == access.storage.get(); };
    has_written_ |= access.writes() && std::ranges::any_of(operands_, is_accessed);
  }
  ready->reservation = &*reservation_;
  ready->is_awaited = wait_ != Scheduler::Wait::not_at_all;
  if (ready->is_awaited) awaited_.push_back(ready);
  engine.scheduler.start(ready, stream);
}

void StepQueue::add_in_order(std::shared_ptr<Job> job) {
  newest_by_device_.resize(engine.machine.devices.size());
  job->predecessor = std::exchange(newest_by_device_[job->lead().index()], job);
  add(std::move(job));
}

void StepQueue::wait() {
  add(nullptr);
  // This job accesses nothing, so the reservation neither holds it back nor ends with it.
  const auto last =
      std::make_shared<SerialJob>(routine, std::vector<Access>(), engine.device(usable.front()), [] {});
  engine.scheduler.submit(last, stream, Scheduler::Wait::until_ended, std::exchange(awaited_, {}));
}

void StepQueue::finish() {
  if (!newest_) return;
  if (progress) {
    const auto report = [meter = progress, &state = *stream] { meter->finish(state); };
    if (const auto failure = failure_of([&] { add(job_on_outputs(Mode::claim, report)); })) abort(*failure);
  }
  submit(newest_, wait_);
}

void StepQueue::abort(const Failure& failure) {
  const auto spoil = [failure] { failure.raise(); };
  if (reservation_)
    failure_of([&] {
      submit(job_on_outputs(has_written_ ? Mode::update : Mode::claim, spoil), Scheduler::Wait::until_ended);
    });
  failure.raise();
}

std::shared_ptr<Job> StepQueue::job_on_outputs(Mode mode, std::function<void()> work) const {
  std::vector<Use> outputs;
  for (const Use& use : operands_) {
    if (use.mode != Mode::read) outputs.push_back({use.operand, mode});
  }
  return std::make_shared<SerialJob>(routine, accesses_of(outputs), engine.device(usable.front()),
                                     std::move(work));
}

void StepQueue::submit(const std::shared_ptr<Job>& last, Scheduler::Wait wait) {
  last->reservation = reservation_ ? &*reservation_ : nullptr;
  engine.scheduler.submit(last, stream, wait, awaited_);
}

}  // namespace clquilt::detail

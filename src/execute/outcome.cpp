// The scheduler's part that says what happened: failures, the damage they leave, and what is still pending.
#include <algorithm>

#include "core/log.hpp"
#include "execute/scheduler.hpp"

namespace clquilt::detail {
namespace {

constexpr std::size_t max_described_jobs = 16;

std::string describe(const Access& access) {
  return fmt::format("{} ({} x {})", access.name, access.window.rows, access.window.cols);
}

// Names the operands that a failed device took with it.
std::string describe_losses(const std::vector<Access>& accesses, const DeviceState& device) {
  std::string names;
  for (const Access& access : accesses) {
    const std::vector<Piece> pieces = access.storage->shards()->pieces(access.window);
    if (std::ranges::none_of(pieces, [&](const Piece& piece) { return piece.block.device == &device; }))
      continue;
    names += (names.empty() ? "" : ", ") + describe(access);
  }
  return names.empty() ? "" : fmt::format("; that device is the home of {}, which may be lost", names);
}

}  // namespace

std::optional<Failure> Scheduler::inherit_damage(Job& job) {
  for (const Access& access : job.accesses_) {
    if (access.mode == Mode::overwrite || access.mode == Mode::move) continue;
    for (const Window& window : access.used()) {
      if (!job.inherited_) job.inherited_ = access.storage->damage_in(window);
    }
    if (!job.inherited_) continue;
    return Failure{
        job.inherited_->kind,
        fmt::format("{} holds no valid result until it is overwritten, since an earlier call failed: {}",
                    describe(access), job.inherited_->message),
        job.inherited_->status};
  }
  return std::nullopt;
}

void Scheduler::record_outcome(Job& job, std::optional<Failure> failure) {
  std::shared_ptr<const Failure> cause = job.inherited_;
  if (failure) {
    failure->message = fmt::format("{}: {}", job.routine_, failure->message);
    if (failure->device && failure->kind == ErrorKind::device_failure) {
      DeviceState& device = *devices_[*failure->device];
      device.drop(*failure);
      failure->message += describe_losses(job.accesses_, device);
    }
    if (!cause) cause = std::make_shared<Failure>(*failure);
    if (!job.is_awaited && !job.stream_->unreported) job.stream_->unreported = failure;
  }
  for (const Access& access : job.accesses_) {
    if (access.mode == Mode::overwrite || (access.mode == Mode::update && cause)) {
      for (const Window& window : access.used()) access.storage->set_damage(window, cause);
    }
  }
  log(LogLevel::debug, "{} #{} ends{}{}", job.routine_, job.number_, failure ? " in failure: " : "",
      failure ? failure->message : "");
  job.failure_ = std::move(failure);
}

std::string Scheduler::describe_pending(const StreamState* stream, std::uint64_t last) const {
  std::string text;
  std::size_t count = 0;
  for (const auto& [number, job] : pending_) {
    // Another stream's job matters only if something waits for it.
    const bool is_own = stream == nullptr || job->stream_.get() == stream;
    if (number > last || (!is_own && job->successors_.empty()) || ++count > max_described_jobs) continue;
    std::string devices;
    for (const DeviceState* device : job->busy_devices())
      devices += (devices.empty() ? "" : ", ") + device->name.text;
    text += fmt::format("{} #{}{} {} on {}\n", job->routine_, number, is_own ? "" : ", of another stream,",
                        job->state_ == Job::State::waiting ? "waits for earlier calls, to run" : "is running",
                        devices);
  }
  if (count > max_described_jobs) text += fmt::format("and {} more\n", count - max_described_jobs);
  return text;
}

}  // namespace clquilt::detail

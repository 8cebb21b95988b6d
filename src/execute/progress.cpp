#include "execute/progress.hpp"

#include "core/log.hpp"
#include "runtime/process.hpp"

namespace clquilt::detail {

void ProgressMeter::advance(StreamState& stream, double work) {
  if (stream.progress == nullptr) return;
  const std::lock_guard lock(stream.progress_mutex);
  done_ += work;
  if (work > 0 && done_ < total_ * (1 - 1e-9)) report(stream, done_ / total_);
}

void ProgressMeter::finish(StreamState& stream) {
  if (stream.progress == nullptr) return;
  const std::lock_guard lock(stream.progress_mutex);
  done_ = total_;
  report(stream, 1);
}

void ProgressMeter::report(const StreamState& stream, double fraction) const {
  const CallbackScope scope;
  const auto failure = failure_of([&] { (*stream.progress)({routine_, fraction}); });
  if (failure)
    log(LogLevel::warning, "the progress callback threw, and {} goes on: {}", routine_, failure->message);
}

void refuse_call_from_callback() {
  if (is_in_callback()) reject("a progress callback may not enqueue or wait for calls");
}

}  // namespace clquilt::detail

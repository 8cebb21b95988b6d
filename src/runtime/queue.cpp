#include "runtime/queue.hpp"

#include <algorithm>
#include <array>
#include <shared_mutex>

#include "core/log.hpp"
#include "runtime/buffer.hpp"
#include "runtime/trace.hpp"

namespace clquilt::detail {

Command::Command(Queue& queue, cl_event event, CommandLabel label, double queued_at)
    : queue_(queue), event_(event), label_(label), queued_at_(queued_at) {}

Command::~Command() {
  if (event_ != nullptr) clReleaseEvent(event_);
}

cl_int Command::await_status() {
  if (const cl_int known = status_; known != unsettled) return known;
  cl_event event = event_;
  if (event == nullptr) event = queue_.close_run(*this);
  const cl_int status = event != nullptr ? await(event) : clFinish(queue_.native());
  cl_int first = unsettled;
  if (!status_.compare_exchange_strong(first, status)) return first;
  if (queue_.trace_row_ != 0) trace();
  return status;
}

cl_int Command::await(cl_event event) const {
  const cl_int waited = clWaitForEvents(1, &event);
  // If the wait itself failed, the command may still be using host memory.
  if (waited != CL_SUCCESS && waited != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    clFinish(queue_.native());
  // PoCL's waits can succeed after a failed command, so the event has the last word.
  cl_int status = CL_COMPLETE;
  const cl_int queried =
      clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (status < 0) return status;
  return waited != CL_SUCCESS ? waited : queried;
}

void Command::wait() { check(await_status(), label_.name, queue_.device_); }

bool Command::has_ended() const {
  if (status_ != unsettled) return true;
  cl_int status = CL_QUEUED;
  if (event_ != nullptr)
    clGetEventInfo(event_, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  return status <= CL_COMPLETE;
}

void Command::trace() {
  const auto time = [&](cl_profiling_info moment) {
    cl_ulong nanoseconds = 0;
    clGetEventProfilingInfo(event_, moment, sizeof nanoseconds, &nanoseconds, nullptr);
    return static_cast<double>(nanoseconds) * 1e-9;
  };
  const double queued = time(CL_PROFILING_COMMAND_QUEUED);
  const double start = time(CL_PROFILING_COMMAND_START);
  const double end = time(CL_PROFILING_COMMAND_END);
  if (status_ != CL_SUCCESS || queued == 0 || start == 0 || end < start) {
    const double now = elapsed_seconds();
    const auto name = fmt::format("{} ({})", label_.name, status_ != CL_SUCCESS ? "failed" : "not timed");
    trace_span(queue_.trace_row_, name, now, now, label_.bytes);
    return;
  }
  // One offset for the whole queue keeps its spans from overlapping.
  std::call_once(queue_.clock_aligned_, [&] { queue_.clock_offset_ = queued_at_ - queued; });
  trace_span(queue_.trace_row_, label_.name, start + queue_.clock_offset_, end + queue_.clock_offset_,
             label_.bytes);
}

CommandList::~CommandList() {
  for (const auto& command : commands_) command->await_status();
}

bool CommandList::have_ended() const { return std::ranges::all_of(commands_, &Command::has_ended); }

void CommandList::wait() const {
  // Last first, so that the thread sleeps once.
  std::for_each(commands_.rbegin(), commands_.rend(), [](const auto& command) { command->await_status(); });
  for (const auto& command : commands_) command->wait();
}

void CommandList::wait_and_clear() {
  wait();
  commands_.clear();
}

Queue::Queue(cl_context context, cl_device_id device, const DeviceName& name, std::string_view role,
             cl_command_queue adopted)
    : device_(name), is_adopted_(adopted != nullptr) {
  if (is_adopted_) {
    check(clRetainCommandQueue(adopted), "retaining a queue", name);
    queue_.reset(adopted);
  } else {
    cl_int status = CL_SUCCESS;
    queue_.reset(
        clCreateCommandQueue(context, device, is_tracing() ? CL_QUEUE_PROFILING_ENABLE : 0, &status));
    check(status, "creating a queue", name);
  }
  if (is_tracing()) trace_row_ = trace_row(fmt::format("{}: {}", name.text, role));
  exit_hook_.emplace([this] { halt(); }, ExitHook::When::in_callback);
}

void Queue::submit(CommandList& list, CommandLabel label, std::vector<BufferUse> uses, const Enqueue& enqueue,
                   Tracking tracking) {
  for (BufferUse& use : uses) use.buffer = &use.buffer->root();
  // Locks are taken in address order. A buffer that is named twice counts once, as written if it is.
  std::ranges::sort(uses, std::greater(),
                    [](const BufferUse& use) { return std::pair(use.buffer, use.writes); });
  const auto same_buffer = [](const BufferUse& a, const BufferUse& b) { return a.buffer == b.buffer; };
  uses.erase(std::unique(uses.begin(), uses.end(), same_buffer), uses.end());
  std::vector<Buffer::Turn> turns;
  turns.reserve(uses.size());
  for (const BufferUse& use : uses) turns.push_back(use.buffer->take_turn(*this, use.writes));

  std::unique_lock lock(mutex_);
  if (is_halted_) {
    lock.unlock();
    wait_for_process_end();
  }
  const double queued_at = trace_row_ != 0 ? elapsed_seconds() : 0;
  const bool is_lazy = tracking == Tracking::lazy && trace_row_ == 0;
  if (run_ && (!is_lazy || run_length_ == max_run)) mark_run();
  cl_event event = nullptr;
  check(enqueue(native(), is_lazy ? nullptr : &event), label.name, device_);
  std::shared_ptr<Command> command = run_;
  try {
    if (!command) command = std::make_shared<Command>(*this, event, label, queued_at);
    list.add(command);
    for (const BufferUse& use : uses) use.buffer->record(command, use.writes);
  } catch (const std::bad_alloc&) {
    clFinish(native());  // nobody else would wait for it before its memory goes
    throw;
  }
  if (!is_lazy) return check(clFlush(native()), "a flush", device_);
  run_length_ = run_ ? run_length_ + 1 : 1;
  run_ = command;
}

void Queue::halt() {
  const std::lock_guard lock(mutex_);
  is_halted_ = true;
  clFinish(native());
}

// If this fails, a wait for the run finishes the queue, which merely takes longer.
void Queue::mark_run() {
  cl_event marker = nullptr;
  if (clEnqueueMarkerWithWaitList(native(), 0, nullptr, &marker) == CL_SUCCESS) run_->event_ = marker;
  clFlush(native());
  run_ = nullptr;
}

// Nothing may join a run once its wait has begun. Returns its marker, if it has one by now.
cl_event Queue::close_run(const Command& run) {
  const std::lock_guard lock(mutex_);
  if (run_.get() == &run) run_ = nullptr;
  return run.event_;
}

}  // namespace clquilt::detail

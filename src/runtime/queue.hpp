// In-order command queues, and the rule that keeps each buffer to one writer at a time.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/failure.hpp"
#include "core/opencl.hpp"
#include "runtime/process.hpp"

namespace clquilt::detail {

class Buffer;
class Queue;

struct CommandLabel {
  std::string_view name;  // must outlive the command
  std::int64_t bytes = 0;
};

enum class Tracking {
  event,
  // A run of such commands is one Command, with no event and no flush: a wait finishes the queue. The run
  // gets a marker when it is full or another command follows. This is for commands of microseconds, and for
  // drivers of OpenCL 1.2 whose clFinish reports a failure.
  lazy,
};

// One enqueued command, or a run of lazy ones. Any number of threads may wait for it.
class Command {
 public:
  Command(Queue& queue, cl_event event, CommandLabel label, double queued_at);
  ~Command();

  const Queue& queue() const { return queue_; }
  // Blocks until the command has ended, and returns CL_SUCCESS or why it failed.
  cl_int await_status();
  // The same, but throws a Fault on failure.
  void wait();
  // Never blocks. False for a run with no marker.
  bool has_ended() const;

 private:
  friend Queue;

  static constexpr cl_int unsettled = 1;

  cl_int await(cl_event event) const;
  void trace();

  Queue& queue_;
  std::atomic<cl_event> event_;  // owned; null for a run with no marker
  CommandLabel label_;
  double queued_at_;
  std::atomic<cl_int> status_{unsettled};
};

// Commands whose outcome someone must see. Destruction waits for them, so declare the list after any host
// memory that they use: then the memory outlives them even while an exception unwinds.
class CommandList {
 public:
  CommandList() = default;
  CommandList(CommandList&&) = default;
  ~CommandList();

  void add(std::shared_ptr<Command> command) { commands_.push_back(std::move(command)); }
  bool empty() const { return commands_.empty(); }
  bool have_ended() const;
  // Waits for all of them, then throws the first failure.
  void wait() const;
  void wait_and_clear();

 private:
  std::vector<std::shared_ptr<Command>> commands_;
};

struct BufferUse {
  Buffer* buffer;
  bool writes;
};

class Queue {
 public:
  using Enqueue = std::function<cl_int(cl_command_queue, cl_event*)>;

  // It retains `adopted`, or with null makes a queue.
  Queue(cl_context context, cl_device_id device, const DeviceName& name, std::string_view role,
        cl_command_queue adopted = nullptr);

  cl_command_queue native() const { return queue_.get(); }
  bool is_adopted() const { return is_adopted_; }

  // Waits on the host until no other queue has a conflicting use of the buffers, so that nothing is ever
  // enqueued behind another queue's event, which might fail. Then calls `enqueue`, alone on this queue.
  void submit(CommandList& list, CommandLabel label, std::vector<BufferUse> uses, const Enqueue& enqueue,
              Tracking tracking = Tracking::event);
  // Waits for all that it holds, the user's own commands too.
  void finish() const { check(clFinish(native()), "finishing a queue", device_); }

 private:
  friend Command;

  static constexpr int max_run = 32;

  // For an exit from a callback: finishes the commands so far, and blocks every later submission forever.
  void halt();
  void mark_run();
  cl_event close_run(const Command& run);

  const DeviceName& device_;
  bool is_adopted_;
  Owned<cl_command_queue, clReleaseCommandQueue> queue_;
  std::mutex mutex_;
  std::shared_ptr<Command> run_;  // the one that lazy commands may still join
  int run_length_ = 0;
  int trace_row_ = 0;
  std::once_flag clock_aligned_;
  double clock_offset_ = 0;  // from the device's clock to the trace's
  bool is_halted_ = false;
  std::optional<ExitHook> exit_hook_;
};

}  // namespace clquilt::detail

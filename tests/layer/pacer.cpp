#include "pacer.hpp"

#include <deque>
#include <future>
#include <thread>

#include "gates.hpp"

namespace strict::layer {

/// It owns a reference to each of its events.
struct SlowCommand {
  Slowdown slowdown;
  std::shared_ptr<Context> context;
  std::shared_ptr<Profile> profile;
  cl_event ready;
  cl_event start;
  /// Comes later than the rest, since a driver may block in the enqueue until the command has run.
  std::future<cl_event> command;
  cl_event end;
};

/// Has a thread while it has commands.
struct Pacer {
  std::deque<SlowCommand> commands;
};

namespace {

using std::chrono::nanoseconds;
using std::chrono::steady_clock;

void pause_unless_lost(const Context& context, nanoseconds time) {
  Lock lock;
  state().changed.wait_for(lock, time, [&] { return context.lost; });
}

void stretch(SlowCommand& slow, cl_event command, steady_clock::time_point started) {
  driver.clWaitForEvents(1, &command);
  const auto start =
      ask<cl_ulong>(driver.clGetEventProfilingInfo, command, cl_uint{CL_PROFILING_COMMAND_START});
  const auto end = ask<cl_ulong>(driver.clGetEventProfilingInfo, command, cl_uint{CL_PROFILING_COMMAND_END});
  driver.clReleaseEvent(command);
  const nanoseconds taken = end ? nanoseconds(end - start) : steady_clock::now() - started;
  const auto extra = std::chrono::duration_cast<nanoseconds>(taken * std::max(slow.slowdown.factor - 1, 0.0));
  pause_unless_lost(*slow.context, extra);
  const Lock lock;
  *slow.profile = {start - static_cast<cl_ulong>(nanoseconds(slow.slowdown.delay).count()),
                   end + static_cast<cl_ulong>(extra.count())};
}

void pace(SlowCommand& slow) {
  driver.clWaitForEvents(1, &slow.ready);
  driver.clReleaseEvent(slow.ready);
  pause_unless_lost(*slow.context, slow.slowdown.delay);
  const auto started = steady_clock::now();
  set_and_release(slow.start);
  if (cl_event command = slow.command.get()) stretch(slow, command, started);
  set_and_release(slow.end);
}

void work_off(const std::shared_ptr<Pacer>& pacer) {
  Lock lock;
  while (!pacer->commands.empty()) {
    SlowCommand& slow = pacer->commands.front();
    lock.unlock();
    pace(slow);
    lock.lock();
    pacer->commands.pop_front();
  }
}

void hand_over(Queue& queue, SlowCommand slow) {
  const Lock lock;
  if (!queue.pacer) queue.pacer = std::make_shared<Pacer>();
  queue.pacer->commands.push_back(std::move(slow));
  if (queue.pacer->commands.size() == 1) std::thread(work_off, queue.pacer).detach();
}

}  // namespace

cl_int submit_slowly(Queue& queue, const Slowdown& slowdown, const std::shared_ptr<Profile>& profile,
                     const Submit& submit, const Events& events) {
  const Site& site = queue.site;
  cl_event ready = nullptr;
  if (const cl_int status = submit_marker(site, {events.wait_count, events.wait_list, &ready})) return status;
  cl_event start = create_shared_gate(*site.context);
  cl_event end = create_shared_gate(*site.context);
  std::promise<cl_event> submitted;
  hand_over(queue, {slowdown, site.context, profile, ready, start, submitted.get_future(), end});

  cl_event command = nullptr;
  cl_int status = submit(1, &start, &command);
  if (!status) status = submit_marker(site, {1, &end, events.result});
  driver.clFlush(site.queue);
  submitted.set_value(command);
  driver.clReleaseEvent(start);
  driver.clReleaseEvent(end);
  return status;
}

}  // namespace strict::layer

#include "enqueue.hpp"

#include <utility>

#include "faults.hpp"
#include "gates.hpp"
#include "pacer.hpp"
#include "settings.hpp"

namespace strict::layer {
namespace {

/// Bytes of 0xff are a NaN in every floating-point width.
struct Poison {
  std::vector<unsigned char> bytes = std::vector<unsigned char>(size_t{1} << 20, 0xff);
};

void poison(const Site& site, const Buffer& buffer) {
  const auto& bytes = immortal<Poison>().bytes;
  if (!site.device.opencl_1_1) {
    // Drivers fill one pattern at a time, so take the widest that divides the size.
    size_t pattern = 16;
    while (buffer.size % pattern != 0) pattern /= 2;
    driver.clEnqueueFillBuffer(site.queue, buffer.handle, bytes.data(), pattern, 0, buffer.size, 0, nullptr,
                               nullptr);
    return;
  }
  for (size_t offset = 0; offset < buffer.size; offset += bytes.size()) {
    driver.clEnqueueWriteBuffer(site.queue, buffer.handle, CL_FALSE, offset,
                                std::min<size_t>(bytes.size(), buffer.size - offset), bytes.data(), 0,
                                nullptr, nullptr);
  }
}

/// What the provocations in force do to one command.
struct Treatment {
  cl_int refusal = CL_SUCCESS;
  cl_int failure = CL_SUCCESS;
  bool blocks = false;
  std::optional<Slowdown> slowdown;
  std::vector<const Buffer*> to_poison;
};

/// Under ROCm, the command that next uses a migrated buffer pays for the copy.
std::optional<Slowdown> slowdown_for(const Lock& lock, const Command& command, const Site& site) {
  const bool defers = command.call == Call::migrate && pose_of(lock, site.device).driver == Driver::rocm;
  bool pays = false;
  for (const Use& use : command.uses)
    pays |= std::exchange(use.buffer->copy_deferred, defers && !use.discards);
  if (defers) return std::nullopt;
  const auto copy = pays ? slowdown_of(lock, site, Call::migrate) : std::nullopt;
  return copy ? copy : slowdown_of(lock, site, command.call);
}

Treatment decide(const Command& command, const Queue& queue, std::span<const std::shared_ptr<Event>> waits,
                 cl_int injected_failure) {
  const Lock lock;
  Treatment treatment;
  if (command.since_1_2 && pose_of(lock, queue.site.device).opencl_1_1)
    report_too_new(lock, command.function);
  if (!allocate(lock, queue, command.uses)) {
    treatment.refusal = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return treatment;
  }
  treatment.failure = injected_failure ? injected_failure : queue.unreported;
  for (const auto& event : waits) {
    if (event->failure && !treatment.failure)
      treatment.failure = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  treatment.blocks = command.blocking || enqueues_block(lock);
  treatment.slowdown = slowdown_for(lock, command, queue.site);
  // Elsewhere the poison could land after a later write.
  const bool may_poison = queue.in_order && !queue.clock.undecided();
  for (const Use& use : command.uses) {
    if (std::exchange(use.buffer->undefined, false) && may_poison && !use.discards) {
      treatment.to_poison.push_back(use.buffer.get());
    }
  }
  return treatment;
}

/// Submits the command behind its gates, or a marker in its place, and fills in `event`.
cl_int submit_treated(const Command& command, const Submit& submit, const Treatment& treatment, Queue& queue,
                      Event& event, cl_event* handle) {
  for (const Buffer* buffer : treatment.to_poison) poison(queue.site, *buffer);
  // A map that does not block has to return a pointer even if it is going to fail.
  const bool needs_pointer = command.call == Call::map && !command.blocking;
  const Submit marker = [&](cl_uint count, const cl_event* list, cl_event* result) {
    return submit_marker(queue.site, {count, list, result});
  };
  const Submit& chosen = command.muted || (treatment.failure && !needs_pointer) ? marker : submit;

  const std::vector<cl_event> gates = gates_for(queue.site, command.call);
  std::vector<cl_event> waits = gates;
  waits.insert(waits.end(), command.events.wait_list, command.events.wait_list + command.events.wait_count);
  const Events events{static_cast<cl_uint>(waits.size()), waits.empty() ? nullptr : waits.data(), handle};
  if (treatment.slowdown) event.profile = std::make_shared<Profile>();
  const cl_int status = treatment.slowdown
                            ? submit_slowly(queue, *treatment.slowdown, event.profile, chosen, events)
                            : chosen(events.wait_count, events.wait_list, events.result);
  for (cl_event gate : gates) driver.clReleaseEvent(gate);
  return status;
}

/// Only a wait that the application asked for orders its commands: it cannot count on a driver to block.
cl_int block(const Command& command, const Event& event, cl_event handle) {
  const cl_int status = driver.clWaitForEvents(1, &handle);
  if (!command.blocking) return CL_SUCCESS;
  const Lock lock;
  synchronise(lock, event.clock, *event.site.context);
  return failure_of(lock, event) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
}

}  // namespace

cl_int submit_marker(const Site& site, const Events& events) {
  if (!site.device.opencl_1_1) {
    return driver.clEnqueueMarkerWithWaitList(site.queue, events.wait_count, events.wait_list, events.result);
  }
  if (events.wait_count > 0) {
    if (const cl_int status =
            driver.clEnqueueWaitForEvents(site.queue, events.wait_count, events.wait_list)) {
      return status;
    }
  }
  return events.result ? driver.clEnqueueMarker(site.queue, events.result) : CL_SUCCESS;
}

cl_int enqueue(const Command& command, const Submit& submit) {
  const auto queue = state().queues[command.queue];
  const Verdict verdict = judge(command.call, command.function, queue->site);
  if (verdict.at_once) return verdict.at_once;
  if (command.refusal) return command.refusal;
  const auto [wait_count, wait_list, result] = command.events;
  if ((wait_count == 0) != (wait_list == nullptr)) return CL_INVALID_EVENT_WAIT_LIST;
  std::vector<std::shared_ptr<Event>> waits;
  for (cl_event wait : std::span(wait_list, wait_count)) waits.push_back(state().events[wait]);

  std::unique_lock submission(queue->submission);
  const Treatment treatment = decide(command, *queue, waits, verdict.through_event);
  if (treatment.refusal) return treatment.refusal;
  const auto event = std::make_shared<Event>();
  cl_event handle = nullptr;
  cl_int status = submit_treated(command, submit, treatment, *queue, *event,
                                 result || treatment.blocks ? &handle : nullptr);
  if (status) return status;
  {
    const Lock lock;
    record(lock, command.function, *queue, waits, command.uses);
    queue->unreported = result || command.blocking ? CL_SUCCESS : treatment.failure;
    event->site = queue->site;
    event->point = queue->last;
    event->clock = queue->clock;
    event->failure = treatment.failure;
  }
  submission.unlock();

  if (treatment.blocks) status = block(command, *event, handle);
  if (result && !status) {
    state().events.add(handle, event);
    *result = handle;
  } else if (handle) {
    driver.clReleaseEvent(handle);
  }
  return status;
}

}  // namespace strict::layer

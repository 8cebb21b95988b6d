// Flushes, waits, and what events report.
#include <fmt/format.h>

#include "checks.hpp"
#include "faults.hpp"
#include "gates.hpp"

namespace strict::layer {
namespace {

/// What has been enqueued by now: other threads may add more while the driver works.
std::pair<Point, Clock> snapshot(const Queue& queue) {
  const Lock lock;
  return {queue.last, queue.clock};
}

cl_int drain(cl_command_queue handle, Queue& queue) {
  const Clock clock = snapshot(queue).second;
  const cl_int status = driver.clFinish(handle);
  const Lock lock;
  if (!status) synchronise(lock, clock, *queue.site.context);
  queue.unreported = CL_SUCCESS;
  return queue.site.context->lost ? CL_OUT_OF_RESOURCES : status;
}

cl_int finish(cl_command_queue handle) {
  const auto queue = state().queues[handle];
  const cl_int fault = injected(Call::finish, "clFinish", queue->site);
  return fault && !is_lost(queue->site) ? fault : drain(handle, *queue);
}

cl_int flush(cl_command_queue handle) {
  const auto queue = state().queues[handle];
  if (const cl_int fault = injected(Call::flush, "clFlush", queue->site)) {
    return is_lost(queue->site) ? drain(handle, *queue) : fault;
  }
  const Point last = snapshot(*queue).first;
  const cl_int status = driver.clFlush(handle);
  const Lock lock;
  if (!status) last.advance(&Timeline::flushed);
  return status;
}

cl_int wait_for_events(cl_uint count, const cl_event* list) {
  if (count == 0 || !list) return CL_INVALID_VALUE;
  std::vector<std::shared_ptr<Event>> events;
  for (cl_event handle : std::span(list, count)) events.push_back(state().events[handle]);
  const Site& site = events.front()->site;
  const cl_int fault = injected(Call::wait, "clWaitForEvents", site);
  if (fault && !is_lost(site)) return fault;
  {
    const Lock lock;
    for (const auto& event : events) event->point.advance(&Timeline::flushed);
  }
  cl_int status = driver.clWaitForEvents(count, list);
  if (status && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return status;
  const Lock lock;
  for (const auto& event : events) {
    synchronise(lock, event->clock, *site.context);
    if (failure_of(lock, *event)) status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return fault ? fault : status;
}

cl_int poll_status(cl_event handle, const Event& event, const Reply& reply) {
  // Whoever learns of a failure may free the command's host memory, so the driver has to be done with it.
  const bool lost = is_lost(event.site);
  if (lost) driver.clWaitForEvents(1, &handle);
  cl_int execution = CL_QUEUED;
  if (const cl_int status = driver.clGetEventInfo(handle, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof execution,
                                                  &execution, nullptr)) {
    return status;
  }
  const Lock lock;
  if (!lost && !event.point.flushed()) {
    report(lock, Kind::unflushed_poll,
           fmt::format("clGetEventInfo polls a command of queue {}, which was not flushed",
                       fmt::ptr(event.site.queue)));
  }
  if (execution != CL_COMPLETE) return reply.value(execution);
  if (!event.site.context->lost) event.point.advance(&Timeline::observed);
  return reply.value(failure_of(lock, event));
}

cl_int get_event_info(cl_event handle, cl_event_info name, size_t capacity, void* value, size_t* size) {
  const auto event = state().events[handle];
  const cl_int fault = injected(Call::query, "clGetEventInfo", event->site);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && (!fault || is_lost(event->site))) {
    return poll_status(handle, *event, {capacity, value, size});
  }
  return fault ? fault : driver.clGetEventInfo(handle, name, capacity, value, size);
}

cl_int get_profile(cl_event handle, cl_profiling_info name, size_t capacity, void* value, size_t* size) {
  const auto event = state().events[handle];
  if (const cl_int fault = injected(Call::query, "clGetEventProfilingInfo", event->site)) return fault;
  if (event->failure) return CL_PROFILING_INFO_NOT_AVAILABLE;
  const cl_int status = driver.clGetEventProfilingInfo(handle, name, capacity, value, size);
  if (status || !event->profile || name < CL_PROFILING_COMMAND_START) return status;
  const Lock lock;
  const Reply reply{capacity, value, size};
  return reply.value(name == CL_PROFILING_COMMAND_START ? event->profile->start : event->profile->end);
}

using Notify = void(CL_CALLBACK*)(cl_event, cl_int, void*);

struct Callback {
  std::shared_ptr<Event> event;
  Notify notify;
  void* data;
};

void CL_CALLBACK on_completion(cl_event handle, cl_int status, void* data) {
  const std::unique_ptr<Callback> callback(static_cast<Callback*>(data));
  {
    const Lock lock;
    synchronise(lock, callback->event->clock, *callback->event->site.context);
    if (status == CL_COMPLETE) status = failure_of(lock, *callback->event);
  }
  callback->notify(handle, status, callback->data);
}

cl_int set_callback(cl_event handle, cl_int trigger, Notify notify, void* data) {
  const auto event = state().events[handle];
  if (const cl_int fault = injected(Call::callback, "clSetEventCallback", event->site)) return fault;
  if (trigger != CL_COMPLETE || !notify) return driver.clSetEventCallback(handle, trigger, notify, data);
  auto* callback = new Callback{event, notify, data};
  const cl_int status = driver.clSetEventCallback(handle, trigger, on_completion, callback);
  if (status) delete callback;
  return status;
}

cl_event create_user_event(cl_context context, cl_int* error) {
  const auto event = std::make_shared<Event>();
  event->site = state().contexts[context]->site;
  if (const cl_int fault = injected(Call::user_event, "clCreateUserEvent", event->site)) {
    return refuse(fault, error);
  }
  cl_event handle = driver.clCreateUserEvent(context, error);
  if (!handle) return nullptr;
  event->point = {std::make_shared<Timeline>(Timeline{.flushed = 1, .user_event = true}), 1};
  event->clock.add(event->point);
  state().events.add(handle, event);
  driver.clRetainEvent(handle);
  close_gate({handle, event->site.context});
  return handle;
}

cl_int set_user_event(cl_event handle, cl_int execution) {
  const auto event = state().events[handle];
  if (const cl_int fault = injected(Call::user_event, "clSetUserEventStatus", event->site)) return fault;
  if (execution > CL_COMPLETE) return CL_INVALID_VALUE;
  if (!event->point.timeline->user_event) return CL_INVALID_EVENT;
  synchronise(Lock(), event->clock, *event->site.context);
  const bool was_unset = open_gates([&](const Gate& gate) { return gate.event == handle; }, execution);
  return was_unset ? CL_SUCCESS : CL_INVALID_OPERATION;
}

}  // namespace

void intercept_events(cl_icd_dispatch& table) {
  table.clFlush = flush;
  table.clFinish = finish;
  table.clWaitForEvents = wait_for_events;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profile;
  table.clSetEventCallback = set_callback;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event;
}

}  // namespace strict::layer

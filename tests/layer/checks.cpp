#include "checks.hpp"

#include <fmt/format.h>

#include "settings.hpp"

namespace strict::layer {
namespace {

std::string describe_use(const char* function, const Queue& queue, const Buffer& buffer) {
  return fmt::format("{} on queue {} of device {} uses a buffer of {} bytes", function,
                     fmt::ptr(queue.site.queue), queue.site.device.index, buffer.size);
}

void check_order(const Lock& lock, const char* function, const Queue& queue, const Use& use) {
  Buffer& buffer = *use.buffer;
  const auto check = [&](const Clock& earlier, const char* action) {
    const auto& points = earlier.points();
    if (std::all_of(points.begin(), points.end(), [&](const Point& at) { return queue.clock.covers(at); })) {
      return;
    }
    report(lock, Kind::unordered_write,
           fmt::format("{}, which another queue may still be {}", describe_use(function, queue, buffer),
                       action));
  };
  check(buffer.writes, "writing");
  if (use.access == Access::read) return buffer.reads.add(queue.last);
  check(buffer.reads, "reading");
  buffer.reads = buffer.writes = {};
  buffer.writes.add(queue.last);
}

void check_holder(const Lock& lock, const char* function, const Queue& queue, const Use& use) {
  Buffer& buffer = *use.buffer;
  cl_device_id device = queue.site.device.handle;
  const bool migrates = use.access == Access::migrate || use.access == Access::migrate_to_host;
  if (!migrates && buffer.holder && buffer.holder != device) {
    report(lock, Kind::missing_migration,
           fmt::format("{}, which another device holds", describe_use(function, queue, buffer)));
  }
  buffer.holder = use.access == Access::migrate_to_host ? nullptr : device;
}

bool takes_device_memory(const Pose& pose, const Buffer& buffer) {
  const bool pins_on_device = pose.driver == Driver::nvidia || pose.driver == Driver::intel;
  return buffer.size > 0 && !buffer.forced_to_host && (!buffer.pinned || pins_on_device);
}

bool charge(const Lock& lock, Buffer& buffer, std::span<const Device> devices) {
  auto& allocated = buffer.site.context->allocated;
  for (const Device& device : devices) {
    if (std::ranges::count(buffer.charged_to, device.handle) > 0) continue;
    const Pose pose = pose_of(lock, device);
    if (pose.max_allocation && buffer.size > *pose.max_allocation) return false;
    if (pose.global_memory && allocated[device.handle] + buffer.size > *pose.global_memory) return false;
  }
  deallocate(lock, buffer);
  for (const Device& device : devices) {
    allocated[device.handle] += buffer.size;
    buffer.charged_to.push_back(device.handle);
  }
  return true;
}

}  // namespace

bool allocate(const Lock& lock, const Queue& queue, std::span<const Use> uses) {
  const Pose pose = pose_of(lock, queue.site.device);
  std::span<const Device> devices(&queue.site.device, 1);
  if (allocates_everywhere(pose)) devices = queue.site.context->devices;
  for (const Use& use : uses) {
    if (use.access == Access::migrate_to_host) {
      deallocate(lock, *use.buffer);
    } else if (takes_device_memory(pose, *use.buffer) && !charge(lock, *use.buffer, devices)) {
      return false;
    }
  }
  return true;
}

void deallocate(const Lock&, Buffer& buffer) {
  for (cl_device_id device : buffer.charged_to) buffer.site.context->allocated[device] -= buffer.size;
  buffer.charged_to.clear();
}

void record(const Lock& lock, const char* function, Queue& queue,
            std::span<const std::shared_ptr<Event>> waits, std::span<const Use> uses) {
  for (const auto& event : waits) {
    if (event->point.timeline != queue.last.timeline && !event->point.flushed()) {
      report(lock, Kind::unflushed_wait,
             fmt::format("{} on queue {} waits for a command of queue {}, which was not flushed", function,
                         fmt::ptr(queue.site.queue), fmt::ptr(event->site.queue)));
    }
    for (const Point& point : event->clock.points()) queue.clock.add(point);
  }
  ++queue.last.command;
  queue.clock.add(queue.last);
  for (const Use& use : uses) {
    use.buffer->undefined = use.discards;
    if (use.access == Access::none) continue;
    // Behind an unset user event, the order of the enqueues says nothing about the order of the commands.
    if (queue.clock.undecided()) {
      use.buffer->holder = nullptr;
      continue;
    }
    check_order(lock, function, queue, use);
    if (!use.buffer->pinned) check_holder(lock, function, queue, use);
  }
}

void synchronise(const Lock&, const Clock& clock, const Context& context) {
  for (const Point& point : clock.points()) {
    point.advance(&Timeline::flushed);
    point.advance(&Timeline::synchronised);
    if (!context.lost) point.advance(&Timeline::observed);
  }
}

cl_int failure_of(const Lock&, const Event& event) {
  if (event.failure) return event.failure;
  return event.site.context->lost && !event.point.observed() ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

}  // namespace strict::layer

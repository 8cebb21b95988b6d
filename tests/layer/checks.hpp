// The rules on ordering, flushing, migration and memory.
#pragma once

#include "state.hpp"

namespace strict::layer {

enum class Access {
  read,
  write,
  /// A mapping of pinned memory, which moves nothing and is in no device's way.
  none,
  migrate,
  migrate_to_host,
};

struct Use {
  std::shared_ptr<Buffer> buffer;
  Access access;
  bool discards = false;
};

/// Charges the buffers to the queue's device. False if they exceed its pose.
bool allocate(const Lock&, const Queue& queue, std::span<const Use> uses);
void deallocate(const Lock&, Buffer& buffer);

/// Appends a command that the driver has accepted to its queue, and reports the rules that it breaks.
void record(const Lock&, const char* function, Queue& queue, std::span<const std::shared_ptr<Event>> waits,
            std::span<const Use> uses);

/// Notes that the host has waited for everything in `clock`.
void synchronise(const Lock&, const Clock& clock, const Context& context);

/// The status with which the layer ends this event, or zero if it leaves that to the driver.
cl_int failure_of(const Lock&, const Event& event);

}  // namespace strict::layer

#pragma once

#include <memory>
#include <vector>

#include "runtime/device_state.hpp"
#include "runtime/settings.hpp"

namespace clquilt::detail {

using DeviceSet = std::vector<std::unique_ptr<DeviceState>>;

// Opens the devices that the selector or the adopted queues name, in their order.
DeviceSet open_devices(const Settings& settings);

// The device whose driver should pin host memory: one that has not failed, behind a link if there is one.
DeviceState& pinning_device(const DeviceSet& devices);

// Drivers allocate lazily, so any command may run out of memory. `work` must be safe to repeat.
template <class Work>
void retry_with_caches_freed(const DeviceSet& devices, Work work) {
  const auto failure = failure_of(work);
  if (!failure) return;
  if (!failure->may_be_memory() || !failure->device) failure->raise();
  devices[*failure->device]->pool.free_caches();
  work();
}

}  // namespace clquilt::detail

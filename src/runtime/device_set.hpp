#pragma once

#include <memory>
#include <vector>

#include "runtime/device_state.hpp"
#include "runtime/settings.hpp"

namespace clquilt::detail {

using DeviceSet = std::vector<std::unique_ptr<DeviceState>>;

// Opens the devices that the selector names, in its order.
DeviceSet open_devices(const Settings& settings);

// The device whose driver should pin host memory: one that has not failed, behind a link if there is one.
DeviceState& pinning_device(const DeviceSet& devices);

}  // namespace clquilt::detail

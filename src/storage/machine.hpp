#pragma once

#include <deque>

#include "runtime/device_set.hpp"
#include "runtime/user_objects.hpp"
#include "storage/replicas.hpp"
#include "storage/transfers.hpp"

namespace clquilt::detail {

// A context's devices, with the means to move data between them.
struct Machine {
  explicit Machine(const Settings& settings)
      : devices(open_devices(settings)), transfers(devices, settings.route) {
    for (const auto& device : devices) replicas.emplace_back(device->pool);
  }

  DeviceSet devices;
  Transfers transfers;
  std::deque<Replicas> replicas;  // one for each device
  UserBuffers user_buffers;
  // Bytes of matrices that only pending calls keep alive: dropped by the user, or left behind by a migration.
  std::atomic<std::int64_t> abandoned{0};
};

}  // namespace clquilt::detail

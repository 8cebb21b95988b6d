#include "execute/engine.hpp"

#include "execute/progress.hpp"
#include "tuning/store.hpp"

namespace clquilt::detail {

Engine::Engine(const Settings& settings)
    : machine(settings),
      tuning(load_tuning(machine.devices)),
      default_stream(std::make_shared<StreamState>()),
      scheduler(machine.devices),
      exit_hook_([this] { scheduler.wait(nullptr); }) {
  default_stream->math = settings.math;
  for (const auto& device : machine.devices) {
    kernels.emplace_back(*device, machine.transfers, settings, tuning);
    default_stream->devices.push_back(device->index());
    StreamState& own = *device_streams.emplace_back(std::make_shared<StreamState>());
    own.devices = {device->index()};
    own.math = settings.math;
  }
}

std::vector<std::size_t> Engine::usable(const std::vector<std::size_t>& devices, ElementType type,
                                        std::string_view routine) const {
  std::vector<std::size_t> working;
  std::vector<std::size_t> dropped;
  for (const std::size_t index : devices) {
    if (device(index).properties.supports(type)) (device(index).dropped ? dropped : working).push_back(index);
  }
  if (!working.empty()) return working;
  if (!dropped.empty()) return dropped;
  std::string names;
  for (const std::size_t index : devices) names += (names.empty() ? "" : ", ") + device(index).name.text;
  fail(ErrorKind::no_device, "{}: no device of the stream supports {}; it has {}", routine, name_of(type),
       names);
}

DeviceState& Engine::home_device(const Storage& storage, const Window& window) const {
  DeviceState* home = storage.future_shards()->device_of(window);
  return home != nullptr ? *home : device(0);
}

std::shared_ptr<const Shards> Engine::allocate(const Home& home, const StorageShape& shape) {
  refuse_call_from_callback();  // an allocation may wait for calls
  check_capacity(machine.devices, home, shape);
  // A loop that makes temporaries, or migrates, must not fill memory with what it has already let go.
  std::int64_t slack = std::int64_t{64} << 20;
  for (const auto& device : machine.devices) slack = std::min(slack, device->pool.limit() / 8);
  scheduler.release_abandoned([&] { return machine.abandoned <= slack; });
  // Pending tasks have sized their workspace by the room that there was.
  for (const std::size_t index : home.devices) {
    const MemoryPool& pool = device(index).pool;
    const std::int64_t share = shape.rows * shape.cols * size_of(shape.type) / std::ssize(home.devices);
    if (2 * (pool.stored() + share) > pool.limit())
      scheduler.await_workspace(device(index), (pool.limit() - pool.stored() - share) / 2);
  }

  std::shared_ptr<const Shards> shards;
  const auto attempt = [&] { shards = std::make_shared<Shards>(machine.devices, home, shape); };
  auto failure = failure_of(attempt);
  if (failure && failure->may_be_memory()) {
    scheduler.wait(nullptr);  // pending calls hold tiles
    failure = failure_of(attempt);
  }
  if (!failure) return shards;
  if (failure->device && failure->kind == ErrorKind::device_failure) device(*failure->device).drop(*failure);
  failure->raise();
}

}  // namespace clquilt::detail

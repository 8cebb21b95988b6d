#include "execute/engine.hpp"

#include "tuning/store.hpp"

namespace clquilt::detail {

Engine::Engine(const Settings& settings)
    : machine(settings),
      tuning(load_tuning(machine.devices)),
      default_stream(std::make_shared<StreamState>()),
      scheduler(machine.devices),
      exit_hook_([this] { scheduler.wait(nullptr); }) {
  for (const auto& device : machine.devices) {
    kernels.emplace_back(*device, machine.transfers, settings.portable_kernels, tuning);
    default_stream->devices.push_back(device->index());
    device_streams.emplace_back(std::make_shared<StreamState>())->devices = {device->index()};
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

}  // namespace clquilt::detail

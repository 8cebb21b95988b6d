#include "execute/handles.hpp"

namespace clquilt {

using detail::Internals;

Placement::Placement(const Device& device)
    : engine_(Internals::engine(device)), kind_(PlacementKind::device), devices_{device.index()} {}

std::vector<Device> Placement::devices() const {
  std::vector<Device> devices;
  devices.reserve(devices_.size());
  for (const std::size_t index : devices_) devices.push_back(Internals::make_device(engine_, index));
  return devices;
}

Placement spread(const std::vector<Device>& devices, SpreadOptions options) {
  if (devices.empty()) detail::reject("spread: the list of devices is empty");
  if (options.block < 0) detail::reject("spread: block is {}, but must be positive, or 0", options.block);
  const auto& engine = Internals::engine(devices.front());
  return Internals::make_placement(
      engine, {PlacementKind::spread, detail::device_numbers(*engine, devices, "spread"), options});
}

Placement spread(const Context& context, SpreadOptions options) {
  const detail::Engine& engine = *Internals::engine(context);
  std::vector<Device> devices;
  // Every device supports float.
  for (const std::size_t index :
       engine.usable(engine.default_stream->devices, detail::ElementType::float32, "spread")) {
    devices.push_back(context.device(index));
  }
  return spread(devices, options);
}

Placement pinned(const Context& context) {
  return Internals::make_placement(Internals::engine(context), {PlacementKind::pinned});
}

}  // namespace clquilt

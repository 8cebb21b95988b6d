// The context, its devices and statistics, and placements. Python names a device by its index.
#include <algorithm>

#include "bindings.hpp"

namespace clquilt::python {
namespace {

std::vector<std::size_t> indices_of(const std::vector<Device>& devices) {
  std::vector<std::size_t> indices(devices.size());
  std::ranges::transform(devices, indices.begin(), &Device::index);
  return indices;
}

void bind_reports(nb::module_& module) {
  nb::enum_<DeviceKind>(module, "DeviceKind")
      .value("gpu", DeviceKind::gpu)
      .value("cpu", DeviceKind::cpu)
      .value("other", DeviceKind::other);
  nb::class_<DeviceInfo>(module, "DeviceInfo")
      .def_ro("name", &DeviceInfo::name)
      .def_ro("platform", &DeviceInfo::platform)
      .def_ro("kind", &DeviceInfo::kind)
      .def_ro("memory", &DeviceInfo::memory)
      .def_ro("supports_double", &DeviceInfo::supports_double);
  nb::class_<DeviceStatistics>(module, "DeviceStatistics")
      .def_ro("launches", &DeviceStatistics::launches)
      .def_ro("flops", &DeviceStatistics::flops)
      .def_prop_ro("emulated_flops", [](const DeviceStatistics& device) { return device.emulation.emulated; })
      .def_ro("live_bytes", &DeviceStatistics::live_bytes)
      .def_ro("peak_bytes", &DeviceStatistics::peak_bytes)
      .def_ro("dropped", &DeviceStatistics::dropped);
  nb::class_<Statistics>(module, "Statistics")
      .def_ro("launches", &Statistics::launches)
      .def_ro("migrated_bytes", &Statistics::migrated_bytes)
      .def_ro("staged_bytes", &Statistics::staged_bytes)
      .def_ro("uploaded_bytes", &Statistics::uploaded_bytes)
      .def_ro("downloaded_bytes", &Statistics::downloaded_bytes)
      .def_ro("devices", &Statistics::devices);
}

void bind_homes(nb::module_& module) {
  nb::enum_<PlacementKind>(module, "PlacementKind")
      .value("device", PlacementKind::device)
      .value("spread", PlacementKind::spread)
      .value("pinned", PlacementKind::pinned);
  nb::class_<Home>(module, "Home")
      .def_prop_ro("kind", [](const Home& home) { return home.placement.kind(); })
      .def_prop_ro("devices", [](const Home& home) { return indices_of(home.placement.devices()); })
      .def_ro("column_major", &Home::column_major)
      .def("ordered", [](const Home& home, bool column_major) {
        return Home{home.placement, column_major};
      });
}

}  // namespace

std::vector<Device> devices_at(const Context& context, const std::vector<std::size_t>& indices) {
  std::vector<Device> devices;
  devices.reserve(indices.size());
  for (const std::size_t index : indices) devices.push_back(context.device(index));
  return devices;
}

void bind_devices(nb::module_& module) {
  bind_reports(module);
  bind_homes(module);
  nb::class_<Context>(module, "Context")
      .def("infos",
           [](const Context& context) {
             std::vector<DeviceInfo> infos;
             for (const Device& device : context.devices()) infos.push_back(device.info());
             return infos;
           })
      .def(
          "select",
          [](const Context& context, const std::string& selector) {
            return indices_of(detail::devices_matching(context, selector));
          },
          without_gil)
      .def("statistics", &Context::statistics, without_gil)
      .def("on_device", [](const Context& context, std::size_t index) { return Home{context.device(index)}; })
      .def("spread",
           [](const Context& context, const std::vector<std::size_t>& indices) {
             return Home{spread(devices_at(context, indices))};
           })
      .def("pinned", [](const Context& context) { return Home{pinned(context)}; });
  module.def(
      "context",
      []() -> const Context& {
        // Never destroyed, since that would wait for its calls. The library drains them at exit.
        static const auto* const context = new Context;
        return *context;
      },
      nb::rv_policy::reference, without_gil);
}

}  // namespace clquilt::python

#include "devices/command.hpp"

#include "common/json.hpp"

namespace bench {

ExitStatus run_devices(const Options& options) {
  const std::vector<clquilt::DeviceInfo> devices = clquilt::available_devices();
  if (options.json) {
    print_json({{"devices", array_of(devices, device_json)}});
    return exit_success;
  }
  for (std::size_t index = 0; index < devices.size(); ++index) {
    const clquilt::DeviceInfo& device = devices[index];
    fmt::print("{}: {}\n   {}; {}; {}\n   {} of memory, {} in one buffer, {}\n", index, device_text(device),
               device.vendor, device.platform, device.version, bytes_text(static_cast<double>(device.memory)),
               bytes_text(static_cast<double>(device.max_allocation)),
               device.supports_double ? "double precision" : "no double precision");
  }
  return exit_success;
}

}  // namespace bench

#include "common/printing.hpp"

#include <fmt/core.h>

namespace bench {

std::string duration_text(double seconds) {
  if (seconds >= 1) return fmt::format("{:.3f} s", seconds);
  if (seconds >= 1e-3) return fmt::format("{:.2f} ms", seconds * 1e3);
  return fmt::format("{:.1f} us", seconds * 1e6);
}

std::string bytes_text(double bytes) {
  if (bytes >= 0x1p30) return fmt::format("{:.2f} GiB", bytes / 0x1p30);
  if (bytes >= 0x1p20) return fmt::format("{:.1f} MiB", bytes / 0x1p20);
  if (bytes >= 0x1p10) return fmt::format("{:.1f} KiB", bytes / 0x1p10);
  return fmt::format("{:.0f} B", bytes);
}

std::string device_text(const clquilt::DeviceInfo& device) {
  return fmt::format("{} ({}, {} compute unit{})", device.name, name_of(device.kind, kind_names),
                     device.compute_units, device.compute_units == 1 ? "" : "s");
}

std::string check_text(const CheckResult& checked) { return checked.fault.empty() ? "ok" : "WRONG"; }

void print_fault(const std::string& source, const CheckResult& checked) {
  if (checked.fault.empty()) return;
  fmt::print(stderr, "clquilt-bench: wrong result from {}: {}\n", source, checked.fault);
}

}  // namespace bench

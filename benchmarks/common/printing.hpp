// The pieces of text that several commands print.
#pragma once

#include "common/product_check.hpp"

#include <clquilt/device.hpp>

#include <array>
#include <string>
#include <string_view>

namespace bench {

inline constexpr std::array<std::string_view, 3> kind_names{"gpu", "cpu", "other"};

/// `names` are in the order of the enumeration.
template <class Enumeration, std::size_t Count>
std::string_view name_of(Enumeration value, const std::array<std::string_view, Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

std::string duration_text(double seconds);
std::string bytes_text(double bytes);
std::string device_text(const clquilt::DeviceInfo& device);
/// "ok" or "WRONG".
std::string check_text(const CheckResult& checked);

/// Prints the fault, if there is one, on standard error.
void print_fault(const std::string& source, const CheckResult& checked);

}  // namespace bench

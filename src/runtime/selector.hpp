// The selector language, as a pure function. docs/devices.md describes it.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "runtime/discovery.hpp"

namespace clquilt::detail {

struct Selected {
  std::size_t index = 0;  // among the found devices
  int parts = 1;          // sub-devices to cut it into

  bool operator==(const Selected&) const = default;
};

// Never empty: throws an Error that lists the devices instead. An index repeats if the selector repeats it.
std::vector<Selected> select_devices(std::string_view selector, std::span<const FoundDevice> found);

}  // namespace clquilt::detail

// The pieces of JSON that several commands print.
#pragma once

#include "common/printing.hpp"
#include "common/stopwatch.hpp"

#include <fmt/core.h>
#include <nlohmann/json.hpp>

namespace bench {

using Json = nlohmann::ordered_json;

// File names and drivers' strings need not be UTF-8. Bytes that are not become U+FFFD.
inline void print_json(const Json& document) {
  fmt::print("{}\n", document.dump(2, ' ', false, Json::error_handler_t::replace));
}

inline Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

template <class Item, class Convert>
Json array_of(const std::vector<Item>& items, const Convert& convert) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(convert(item));
  return array;
}

inline Json device_json(const clquilt::DeviceInfo& device) {
  return {{"name", device.name},
          {"vendor", device.vendor},
          {"platform", device.platform},
          {"version", device.version},
          {"kind", name_of(device.kind, kind_names)},
          {"compute_units", device.compute_units},
          {"memory_bytes", device.memory},
          {"max_allocation_bytes", device.max_allocation},
          {"supports_double", device.supports_double}};
}

inline Json timings_json(const Timings& timings) {
  return {{"median_seconds", timings.median()},
          {"min_seconds", timings.quantile(0)},
          {"max_seconds", timings.quantile(1)},
          {"spread", timings.spread()}};
}

inline Json check_json(const CheckResult& checked) {
  return {{"relative_error", checked.relative_error},
          {"correct", checked.fault.empty()},
          {"fault", text_or_null(checked.fault)}};
}

}  // namespace bench

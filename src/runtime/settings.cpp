#include "runtime/settings.hpp"

#include <charconv>
#include <cmath>
#include <initializer_list>
#include <utility>

#include "runtime/failure.hpp"
#include "runtime/text.hpp"

namespace clquilt::detail {
namespace {

// The first choice is the default.
template <class Value>
Value choice_variable(const char* name, std::initializer_list<std::pair<std::string_view, Value>> choices) {
  const auto text = environment(name);
  if (!text) return choices.begin()->second;
  std::string words;
  for (const auto& [word, value] : choices) {
    if (word == normalized(*text)) return value;
    words += fmt::format("{}{}", words.empty() ? "" : ", ", word);
  }
  reject("{} is \"{}\", but must be one of: {}", name, *text, words);
}

// Bytes in a unit: K, M, G and T and their KiB forms are powers of 1024, and the KB forms powers of 1000.
std::optional<double> unit_size(const std::string& unit) {
  if (unit.empty() || unit == "b") return 1;
  const std::size_t power = std::string_view("kmgt").find(unit.front());
  const std::string rest = unit.substr(1);
  if (power == std::string_view::npos || !(rest.empty() || rest == "i" || rest == "ib" || rest == "b")) {
    return std::nullopt;
  }
  return std::pow(rest == "b" ? 1000.0 : 1024.0, static_cast<double>(power + 1));
}

std::int64_t bytes_variable(const char* name) {
  const auto given = environment(name);
  if (!given) return 0;
  const std::string text = normalized(*given);
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const double bytes = number * unit_size(normalized(end)).value_or(NAN);
  if (error != std::errc() || !(bytes == 0 || (bytes >= 1 && bytes < 0x1p63))) {
    reject("{} is \"{}\", but must be a size such as 4GiB, 512M or 1000000", name, *given);
  }
  return static_cast<std::int64_t>(bytes);
}

Route route_variable() {
  return choice_variable<Route>("CLQUILT_ROUTE", {{"automatic", Route::automatic},
                                                  {"auto", Route::automatic},
                                                  {"migrate", Route::migrate},
                                                  {"staged", Route::staged}});
}

bool switch_variable(const char* name) {
  return choice_variable<bool>(name, {{"0", false},
                                      {"1", true},
                                      {"false", false},
                                      {"true", true},
                                      {"off", false},
                                      {"on", true},
                                      {"no", false},
                                      {"yes", true}});
}

}  // namespace

Settings resolve_settings(const ContextOptions& options) {
  if (options.memory_limit.value_or(0) < 0) {
    reject("Context: memory_limit is {}, but must be a number of bytes, or 0", *options.memory_limit);
  }
  // A variable that an option overrides is not even parsed.
  return {
      .selector = options.devices.empty() ? environment("CLQUILT_DEVICES").value_or("") : options.devices,
      .route = options.route ? *options.route : route_variable(),
      .memory_limit = options.memory_limit ? *options.memory_limit : bytes_variable("CLQUILT_MEMORY_LIMIT"),
      .isolate = options.isolate ? *options.isolate : switch_variable("CLQUILT_ISOLATE"),
      .portable_kernels = choice_variable<bool>("CLQUILT_KERNELS",
                                                {{"automatic", false}, {"auto", false}, {"portable", true}}),
  };
}

}  // namespace clquilt::detail

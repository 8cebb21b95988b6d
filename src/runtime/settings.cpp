#include "runtime/settings.hpp"

#include <initializer_list>
#include <utility>

#include "core/failure.hpp"
#include "core/text.hpp"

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

std::int64_t bytes_variable(const char* name) {
  const auto given = environment(name);
  if (!given) return 0;
  const auto bytes = parse_bytes(*given);
  if (!bytes) reject("{} is \"{}\", but must be a size such as 4GiB, 512M or 1000000", name, *given);
  return *bytes;
}

Route route_variable() {
  return choice_variable<Route>("CLQUILT_ROUTE", {{"automatic", Route::automatic},
                                                  {"auto", Route::automatic},
                                                  {"migrate", Route::migrate},
                                                  {"staged", Route::staged}});
}

Math math_variable() {
  return choice_variable<Math>("CLQUILT_MATH",
                               {{"full", Math::full}, {"tf32", Math::tf32}, {"emulated", Math::emulated}});
}

std::optional<bool> switch_variable(const char* name) {
  if (!environment(name)) return std::nullopt;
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

// It is the Context that reports a wrong value.
Math default_math() {
  Math math = Math::full;
  failure_of([&] { math = math_variable(); });
  return math;
}

Settings resolve_settings(const ContextOptions& options) {
  if (options.memory_limit.value_or(0) < 0) {
    reject("Context: memory_limit is {}, but must be a number of bytes, or 0", *options.memory_limit);
  }
  // A variable that an option overrides is not even parsed.
  return {
      .selector = options.devices.empty() ? environment("CLQUILT_DEVICES").value_or("") : options.devices,
      .route = options.route ? *options.route : route_variable(),
      .memory_limit = options.memory_limit ? *options.memory_limit : bytes_variable("CLQUILT_MEMORY_LIMIT"),
      .isolate = options.isolate ? options.isolate : switch_variable("CLQUILT_ISOLATE"),
      .portable_kernels = choice_variable<bool>("CLQUILT_KERNELS",
                                                {{"automatic", false}, {"auto", false}, {"portable", true}}),
      .math = math_variable(),
      .always_emulates =
          choice_variable<bool>("CLQUILT_EMULATE", {{"automatic", false}, {"auto", false}, {"always", true}}),
  };
}

}  // namespace clquilt::detail

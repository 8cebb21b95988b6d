// Lines on the standard error stream, as CLQUILT_LOG allows.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

namespace clquilt::detail {

enum class LogLevel { off, warning, info, debug };

bool logs(LogLevel level);
void write_log(LogLevel level, std::string_view message);
// Seconds since the library was loaded. The log and the trace share this clock.
double elapsed_seconds();

template <class... Arguments>
void log(LogLevel level, fmt::format_string<Arguments...> format, Arguments&&... arguments) {
  if (logs(level)) write_log(level, fmt::format(format, std::forward<Arguments>(arguments)...));
}

}  // namespace clquilt::detail

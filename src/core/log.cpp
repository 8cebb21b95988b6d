#include "core/log.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>

#include "core/text.hpp"

namespace clquilt::detail {
namespace {

constexpr std::array<std::string_view, 4> level_names{"off", "warning", "info", "debug"};

LogLevel level_variable() {
  const std::string text = environment("CLQUILT_LOG").value_or("warning");
  const auto* found = std::ranges::find(level_names, normalized(text));
  if (found != level_names.end()) return static_cast<LogLevel>(found - level_names.begin());
  write_log(LogLevel::warning,
            fmt::format("CLQUILT_LOG is \"{}\", but must be one of: off, warning, info, debug", text));
  return LogLevel::warning;
}

// The drop-in has its own copy of this file. Starting both clocks at load makes its times match the
// library's.
[[maybe_unused]] const double seconds_at_load = elapsed_seconds();

}  // namespace

bool logs(LogLevel level) {
  static const LogLevel threshold = level_variable();
  return level <= threshold;
}

void write_log(LogLevel level, std::string_view message) {
  if (message.ends_with('\n')) message.remove_suffix(1);
  const std::string line = fmt::format("[clquilt {:.6f} {}] {}\n", elapsed_seconds(),
                                       level_names[static_cast<std::size_t>(level)], message);
  std::fputs(line.c_str(), stderr);  // one call, so that threads do not mix their lines
}

double elapsed_seconds() {
  static const auto start = std::chrono::steady_clock::now();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace clquilt::detail

#pragma once

#include <fmt/core.h>
#include <unistd.h>
#include <clquilt/stream.hpp>

#include <cstdio>

namespace bench {

inline bool can_show_progress() { return isatty(STDERR_FILENO) != 0; }

/// Redraws a bar on the standard error stream, and wipes it at the end.
inline void show_progress(const clquilt::Progress& progress) {
  constexpr int width = 40;
  const std::string done(static_cast<std::size_t>(progress.fraction * width), '#');
  const std::string line =
      fmt::format("  {} [{:.<{}}] {:3.0f}%", progress.routine, done, width, 100 * progress.fraction);
  fmt::print(stderr, "\r{}\r", progress.fraction < 1 ? line : std::string(line.size(), ' '));
}

}  // namespace bench

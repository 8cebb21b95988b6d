#pragma once

#include <clquilt/stream.hpp>
#include <mutex>
#include <optional>
#include <vector>

#include "core/failure.hpp"

namespace clquilt::detail {

// A stream's options, with devices as numbers so that a job never owns its context.
struct StreamState {
  std::vector<std::size_t> devices;
  Split split = Split::automatic;
  std::int64_t tile = 0;
  Math math = Math::full;
  bool reproducible = false;
  // The user's handles own the callback, since it may hold handles itself. They outlive the stream's jobs.
  const decltype(StreamOptions::progress)* progress = nullptr;
  std::mutex progress_mutex{};
  // The first failure that no wait has thrown yet. The scheduler's lock guards it.
  std::optional<Failure> unreported{};
};

}  // namespace clquilt::detail

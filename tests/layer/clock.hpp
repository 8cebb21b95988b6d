// Happens-before between commands, as vector clocks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

namespace strict::layer {

/// The progress of one queue, whose commands count from 1. A user event is a timeline of one command.
struct Timeline {
  std::uint64_t flushed = 0;
  /// The application has seen these end, if only by polling, so losing the context cannot fail them.
  std::uint64_t observed = 0;
  /// The host has waited for these. The layer cannot see how the application's threads order themselves,
  /// so a wait on one thread counts for all.
  std::uint64_t synchronised = 0;
  bool user_event = false;
};

struct Point {
  std::shared_ptr<Timeline> timeline = std::make_shared<Timeline>();
  std::uint64_t command = 0;

  bool flushed() const { return command <= timeline->flushed; }
  bool observed() const { return command <= timeline->observed; }
  bool synchronised() const { return command <= timeline->synchronised; }
  void advance(std::uint64_t Timeline::*mark) const {
    (*timeline).*mark = std::max((*timeline).*mark, command);
  }
};

/// The latest command of each timeline. Those that the host has waited for are dropped, as they precede
/// everything to come: this keeps memory flat.
class Clock {
 public:
  void add(const Point& point) {
    const auto known = std::find_if(points_.begin(), points_.end(),
                                    [&](const Point& other) { return other.timeline == point.timeline; });
    if (known == points_.end()) {
      points_.push_back(point);
    } else {
      known->command = std::max(known->command, point.command);
    }
    std::erase_if(points_, [](const Point& other) { return other.synchronised(); });
  }

  bool covers(const Point& point) const {
    return point.synchronised() || std::any_of(points_.begin(), points_.end(), [&](const Point& other) {
             return other.timeline == point.timeline && other.command >= point.command;
           });
  }

  /// Whether it waits for a user event that is not set yet, so that its place in time is still open.
  bool undecided() const {
    return std::any_of(points_.begin(), points_.end(), [](const Point& point) {
      return point.timeline->user_event && !point.synchronised();
    });
  }

  const std::vector<Point>& points() const { return points_; }

 private:
  std::vector<Point> points_;
};

}  // namespace strict::layer

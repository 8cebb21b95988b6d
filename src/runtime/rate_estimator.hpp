// How fast a device has really been, by the host's clock.
#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <optional>

#include "core/element.hpp"

namespace clquilt::detail {

// Every time is in seconds on one clock.
class RateEstimator {
 public:
  // Noise does not explain rates that differ by this factor.
  static constexpr double far_off = 1.6;

  // A launch on the compute queue.
  struct Ticket {
    ElementType type;
    double flops;  // at the device's full rate, or 0 if the launch says nothing about that
    double queued_at;
    std::uint64_t number;
  };

  // A GPU's first launches also wait for their buffers, so it takes longer to show its rate.
  explicit RateEstimator(bool is_behind_bus = false) : least_measured_seconds_(is_behind_bus ? 0.1 : 0.005) {}

  Ticket queued(ElementType type, double flops, double now);
  // A wait for the launch lasted from `since` until `now`. Unless it blocked, the launch may have ended
  // earlier, which can only prove the present figure too low.
  void awaited(const Ticket& ticket, double since, double now);
  // Nothing until enough was measured, and again once that is old: a device that was left out gets a new
  // chance.
  std::optional<double> flops_per_second(ElementType type, double now) const;
  // The rate that recent launches have proved, from their queuing to the end of their wait, or 0. It is all
  // that is known of a device whose launches end before a busy host waits for them.
  double least_flops_per_second(ElementType type, double now) const;

  void moved(std::int64_t bytes, double seconds);
  // The best so far, since a transfer may also have waited for other commands.
  std::optional<double> link_bytes_per_second() const;

 private:
  // Sums in which older launches count less.
  struct Record {
    double flops = 0;
    double seconds = 0;
    double updated_at = 0;
    bool is_enough = false;
  };

  struct Floor {
    double flops_per_second = 0;
    double proved_at = 0;
  };

  double least_measured_seconds_;
  mutable std::mutex mutex_;
  std::uint64_t tickets_ = 0;
  std::uint64_t last_ended_ = 0;
  double last_end_ = 0;
  bool last_end_is_exact_ = false;
  std::array<Record, element_type_count> records_;
  std::array<Floor, element_type_count> floors_;
  double best_link_rate_ = 0;
  std::int64_t transfers_ = 0;
};

}  // namespace clquilt::detail

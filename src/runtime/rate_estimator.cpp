#include "runtime/rate_estimator.hpp"

#include <algorithm>
#include <cmath>

namespace clquilt::detail {
namespace {

// A shorter wait, in seconds or as a part of the launch, may have begun after the launch had ended.
constexpr double least_blocking_wait = 50e-6;
constexpr double least_blocking_part = 0.05;
// Seconds of kernels after which an older launch counts for a third. Noise is averaged, but a launch that is
// far off the average is believed sooner.
constexpr double long_memory = 2;
constexpr double short_memory = 0.05;
constexpr double expiry_seconds = 60;
constexpr std::int64_t least_timed_bytes = std::int64_t{1} << 20;
constexpr std::int64_t least_transfers = 3;

}  // namespace

RateEstimator::Ticket RateEstimator::queued(ElementType type, double flops, double now) {
  const std::lock_guard lock(mutex_);
  return {type, flops, now, ++tickets_};
}

void RateEstimator::awaited(const Ticket& ticket, double since, double now) {
  const std::lock_guard lock(mutex_);
  const double proved_rate = now > ticket.queued_at ? ticket.flops / (now - ticket.queued_at) : 0;
  Floor& floor = floors_[static_cast<std::size_t>(ticket.type)];
  if (proved_rate >= floor.flops_per_second || now - floor.proved_at > expiry_seconds)
    floor = {proved_rate, now};

  if (ticket.number < last_ended_) return;
  // It started when it was queued or when the launch before it ended, whichever was later.
  const bool start_is_known =
      ticket.number == last_ended_ + 1 && (last_end_is_exact_ || last_end_ <= ticket.queued_at);
  const double seconds = now - std::max(ticket.queued_at, last_end_);
  last_ended_ = ticket.number;
  last_end_ = now;
  last_end_is_exact_ = now - since >= std::max(least_blocking_wait, least_blocking_part * seconds);
  if (ticket.flops == 0 || seconds <= 0) return;

  Record& record = records_[static_cast<std::size_t>(ticket.type)];
  if (!start_is_known || !last_end_is_exact_) {
    // A plan for too low a rate may starve the device, and then no launch would be timed to correct it.
    if (proved_rate * record.seconds > far_off * record.flops) record = {};
    return;
  }
  const double change = ticket.flops * record.seconds / (seconds * std::max(record.flops, 1.0));
  const double memory = change < far_off && change > 1 / far_off ? long_memory : short_memory;
  const double weight = now - record.updated_at > expiry_seconds ? 0 : std::exp(-seconds / memory);
  record = {record.flops * weight + ticket.flops, record.seconds * weight + seconds, now,
            record.is_enough && weight > 0};
  record.is_enough |= record.seconds >= least_measured_seconds_;
}

std::optional<double> RateEstimator::flops_per_second(ElementType type, double now) const {
  const std::lock_guard lock(mutex_);
  const Record& record = records_[static_cast<std::size_t>(type)];
  if (!record.is_enough || now - record.updated_at > expiry_seconds) return std::nullopt;
  return record.flops / record.seconds;
}

double RateEstimator::least_flops_per_second(ElementType type, double now) const {
  const std::lock_guard lock(mutex_);
  const Floor& floor = floors_[static_cast<std::size_t>(type)];
  return now - floor.proved_at > expiry_seconds ? 0 : floor.flops_per_second;
}

void RateEstimator::moved(std::int64_t bytes, double seconds) {
  if (bytes < least_timed_bytes || seconds <= 0) return;
  const std::lock_guard lock(mutex_);
  best_link_rate_ = std::max(best_link_rate_, static_cast<double>(bytes) / seconds);
  ++transfers_;
}

std::optional<double> RateEstimator::link_bytes_per_second() const {
  const std::lock_guard lock(mutex_);
  return transfers_ < least_transfers ? std::nullopt : std::optional(best_link_rate_);
}

}  // namespace clquilt::detail

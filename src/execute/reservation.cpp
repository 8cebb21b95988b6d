// The scheduler's part that keeps the steps of one call together.
#include <algorithm>

#include "execute/scheduler.hpp"

namespace clquilt::detail {

Reservation::Reservation(Scheduler& scheduler, std::string_view routine, std::vector<Access> accesses)
    : scheduler_(scheduler), accesses_(std::move(accesses)) {
  Scheduler::Lock lock(scheduler_.mutex_);
  scheduler_.changed_.wait(lock, [&] { return !scheduler_.is_reserved(accesses_, nullptr); });
  // A view that another thread maps from now on waits for the call, so its jobs need no check of their own.
  Scheduler::check_unmapped(routine, accesses_);
  scheduler_.reservations_.push_back(this);
}

Reservation::~Reservation() {
  const Scheduler::Lock lock(scheduler_.mutex_);
  scheduler_.release(this);
}

void Scheduler::release(const Reservation* reservation) {
  if (std::erase(reservations_, reservation) > 0) changed_.notify_all();
}

void Scheduler::check_unmapped(std::string_view routine, const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (access.is_for_mapping) continue;
    for (const Window& window : access.used()) access.storage->check_unmapped(window, routine, access.name);
  }
}

bool Scheduler::is_reserved(const std::vector<Access>& accesses, const Reservation* own) const {
  const auto conflicts = [&](const Access& held) {
    return std::ranges::any_of(accesses, [&](const Access& wanted) {
      return held.storage == wanted.storage && (held.writes() || wanted.writes()) &&
             overlaps(held.storage->footprint_of(held.window), wanted.storage->footprint_of(wanted.window));
    });
  };
  return std::ranges::any_of(reservations_, [&](const Reservation* reservation) {
    return reservation != own && std::ranges::any_of(reservation->accesses_, conflicts);
  });
}

}  // namespace clquilt::detail

// The scheduler's part that keeps the steps of one call together.
#include <algorithm>

#include "execute/scheduler.hpp"

namespace clquilt::detail {

Scheduler::Reservation::Reservation(Scheduler& scheduler, std::string_view routine,
                                    const std::vector<Access>& accesses)
    : scheduler_(scheduler), accesses_(accesses) {
  Lock lock(scheduler_.mutex_);
  scheduler_.changed_.wait(lock, [&] { return !scheduler_.is_reserved(accesses_); });
  scheduler_.check_unmapped(routine, accesses_);
  scheduler_.reservations_.push_back(this);
}

Scheduler::Reservation::~Reservation() {
  const Lock lock(scheduler_.mutex_);
  std::erase(scheduler_.reservations_, this);
  scheduler_.changed_.notify_all();
}

// A view that another thread maps during a reservation waits for it, so the steps need no check of their own.
void Scheduler::check_unmapped(std::string_view routine, const std::vector<Access>& accesses) const {
  if (std::ranges::count(reservations_, std::this_thread::get_id(), &Reservation::thread_) > 0) return;
  for (const Access& access : accesses) {
    if (access.is_for_mapping) continue;
    for (const Window& window : access.used()) access.storage->check_unmapped(window, routine, access.name);
  }
}

bool Scheduler::is_reserved(const std::vector<Access>& accesses) const {
  const auto conflicts = [&](const Access& held) {
    return std::ranges::any_of(accesses, [&](const Access& wanted) {
      return held.storage == wanted.storage && (held.writes() || wanted.writes()) &&
             overlaps(held.storage->footprint_of(held.window), wanted.storage->footprint_of(wanted.window));
    });
  };
  return std::ranges::any_of(reservations_, [&](const Reservation* reservation) {
    return reservation->thread_ != std::this_thread::get_id() &&
           std::ranges::any_of(reservation->accesses_, conflicts);
  });
}

}  // namespace clquilt::detail

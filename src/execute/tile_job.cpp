#include "execute/tile_job.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace clquilt::detail {
namespace {

// Taking a tile over has to end the product this much sooner.
constexpr double least_gain_seconds = 0.02;

}  // namespace

void TileJob::start(Done done) {
  Assignment work{};
  if (auto failure = failure_of([&] { work = assignment(); })) return done(std::move(failure));

  const std::lock_guard lock(mutex_);
  done_ = std::move(done);
  may_cut_k_ = work.may_cut_k;
  adapts_ = work.adapts;
  const std::vector<Share>& shares = work.plan->shares;
  meeting_ends_ =
      std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::microseconds>(
                                             std::chrono::duration<double>(work.plan->seconds / 2));
  for (const std::size_t index : work.usable) {
    Crew& crew = crews_.emplace_back();
    crew.device = devices_[index].get();
    const auto share = std::ranges::find(shares, index, &Share::device);
    if (share == shares.end()) continue;
    crew.cursor = TileCursor(*share, static_cast<std::size_t>(share - shares.begin()));
    for (const Box& region : share->regions) crew.unclaimed += region.volume();
    crew.has_share = true;
    crew.max_lanes = share->walk.tiles_in_flight;
    crew.lends = share->lends && crew.device->properties.info.kind == DeviceKind::cpu;
    crew.awaits_first_inputs = true;
    add_lanes(crew, share->tile_count() + (share->walk.tapers ? taper_cuts : 0));
  }
}

std::vector<const DeviceState*> TileJob::busy_devices() const {
  const std::lock_guard lock(mutex_);
  std::vector<const DeviceState*> busy;
  for (const Crew& crew : crews_) {
    if (crew.lanes > 0) busy.push_back(crew.device);
  }
  return busy.empty() ? Job::busy_devices() : busy;
}

void TileJob::add_lanes(Crew& crew, double count) {
  for (; crew.lanes < std::min<double>(count, crew.max_lanes); ++crew.lanes) {
    crew.device->workers.post(client(), [this, &crew, self = shared_from_this()] { lane(crew); });
  }
}

void TileJob::lane(Crew& crew) {
  while (true) {
    std::unique_lock feeding(crew.feed);
    std::unique_lock lock(mutex_);
    if (const std::optional<TileTask> task = claim(crew)) {
      crew.under_way += task->box.volume();
      lock.unlock();
      work_on(crew, *task, feeding);
      lock.lock();
      crew.under_way -= task->box.volume();
      // This tile may have shown the device to be late, after the others had gone.
      for (Crew& other : crews_) {
        if (adapts_ && !crew.cursor.done() && other.has_share && !other.failed) add_lanes(other, 1);
      }
      continue;
    }
    feeding.unlock();
    --crew.lanes;
    if (std::ranges::any_of(crews_, [](const Crew& other) { return other.lanes > 0; })) return;
    lock.unlock();
    return done_(fatal_ ? std::move(fatal_) : failure_of([&] { finish(); }));
  }
}

std::optional<TileTask> TileJob::claim(Crew& crew) {
  const auto take = [](Crew& from) -> std::optional<TileTask> {
    if (from.returned.empty()) return from.cursor.done() ? std::nullopt : std::optional(from.next_tile());
    const TileTask task = from.returned.back();
    from.returned.pop_back();
    return task;
  };
  if (fatal_ || crew.failed) return std::nullopt;
  std::optional<TileTask> task = take(crew);
  for (Crew& other : crews_) {
    if (!task && other.failed) task = take(other);
  }
  return task || !adapts_ || !crew.has_share ? task : take_over(crew);
}

std::optional<TileTask> TileJob::take_over(Crew& crew) {
  Crew* latest = nullptr;
  double best_gain = least_gain_seconds;
  for (Crew& other : crews_) {
    if (other.cursor.done() || other.under_way == 0) continue;
    const TileTask task = TileCursor(other.cursor).next();
    const double their_pace = element_seconds(*other.device, task.share);
    const double their_end = (other.unclaimed + other.under_way / 2) * their_pace;
    const double our_end =
        (crew.under_way / 2 + task.box.volume()) * element_seconds(*crew.device, task.share) +
        transfer_seconds(*crew.device, task);
    const double gain = std::min(their_end - our_end, task.box.volume() * their_pace);
    if (gain <= best_gain) continue;
    best_gain = gain;
    latest = &other;
  }
  if (latest == nullptr) return std::nullopt;
  log(LogLevel::debug, "{} #{}: {} takes over a tile from {}", routine(), number(), crew.device->name.text,
      latest->device->name.text);
  add_lanes(crew, crew.max_lanes);
  return latest->next_tile();
}

void TileJob::work_on(Crew& crew, TileTask task, std::unique_lock<std::mutex>& feeding) {
  DeviceState& device = *crew.device;
  const auto note = [&](std::string_view event) {
    log(LogLevel::debug, "{} #{}: the tile of rows [{}, {}) and columns [{}, {}) {} on {}", routine(),
        number(), task.box.rows.begin, task.box.rows.end, task.box.cols.begin, task.box.cols.end, event,
        device.name.text);
  };
  const auto stop_feeding = [&] {
    if (feeding) feeding.unlock();
  };
  Attempt attempt{device, task, crews_.size() > 1, [&] { meet_at_start(crew); }, stop_feeding};
  note("starts");
  const auto may_repeat = [&] {
    stop_feeding();
    note("runs out of memory");
    return attempt.repeatable;
  };
  const std::optional<Failure> failure = try_in_memory_turn(
      devices_, device, [&] { run(attempt); }, may_repeat);
  note(failure ? "fails" : "ends");
  if (failure) recover(crew, task, attempt.repeatable, *failure);
}

// A transfer out of a CPU can be stuck behind its kernels, so a lender lets the others fetch
// their first inputs before it starts. It does not wait for long, in case one of them is stuck.
void TileJob::meet_at_start(Crew& crew) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(crew.awaits_first_inputs, false)) return;
  inputs_arrived_.notify_all();
  if (!crew.lends) return;
  inputs_arrived_.wait_until(lock, meeting_ends_,
                             [&] { return std::ranges::none_of(crews_, &Crew::awaits_first_inputs); });
}

void TileJob::recover(Crew& crew, const TileTask& task, bool repeatable, const Failure& failure) {
  const std::lock_guard lock(mutex_);
  crew.awaits_first_inputs = false;
  inputs_arrived_.notify_all();
  if (fatal_) return;

  const bool is_own = failure.device == crew.device->index();
  const bool may_shrink = failure.kind == ErrorKind::out_of_memory || (failure.may_be_memory() && is_own);
  if (repeatable && may_shrink && !crew.failed) {
    const std::vector<TileTask> smaller = shrink(task, may_cut_k_);
    crew.returned.insert(crew.returned.end(), smaller.rbegin(), smaller.rend());
    if (!smaller.empty()) return;
  }

  // If the home of an operand failed, another device would fare no better.
  crew.failed = true;
  if (!repeatable || !is_own || std::ranges::all_of(crews_, &Crew::failed)) {
    fatal_ = failure;
    return;
  }
  if (failure.kind == ErrorKind::device_failure) crew.device->drop(failure);
  crew.returned.push_back(task);
  for (Crew& other : crews_) {
    if (!other.failed) add_lanes(other, other.max_lanes);
  }
}

}  // namespace clquilt::detail

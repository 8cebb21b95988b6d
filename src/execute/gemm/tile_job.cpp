#include "execute/gemm/tile_job.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace clquilt::detail {
namespace {

// Taking a tile over has to end the product this much sooner.
constexpr double least_gain_seconds = 0.02;

}  // namespace

void TileJob::start(Done done) {
  Assignment assigned{};
  if (auto failure = failure_of([&] { assigned = assignment(); })) return done(std::move(failure));

  const std::lock_guard lock(mutex_);
  done_ = std::move(done);
  may_cut_k_ = assigned.may_cut_k;
  adapts_ = assigned.adapts;
  usable_ = assigned.usable;
  const std::vector<Share>& shares = assigned.plan->shares;
  start_deadline_ =
      std::chrono::steady_clock::now() + std::chrono::duration_cast<std::chrono::microseconds>(
                                             std::chrono::duration<double>(assigned.plan->seconds / 2));
  for (const std::size_t index : assigned.usable) {
    DeviceWork& work = work_.emplace_back();
    work.device = machine_.devices[index].get();
    const auto share = std::ranges::find(shares, index, &Share::device);
    if (share == shares.end()) continue;
    work.cursor = TileCursor(*share, static_cast<std::size_t>(share - shares.begin()));
    for (const Box& region : share->regions) work.unclaimed += region.volume();
    work.has_share = true;
    work.max_workers = share->walk.tiles_in_flight;
    work.holds_inputs = share->holds_inputs && work.device->properties.info.kind == DeviceKind::cpu;
    work.awaits_first_inputs = true;
    add_workers(work, share->tile_count() + (share->walk.tapers ? taper_cuts : 0));
  }
}

std::vector<const DeviceState*> TileJob::busy_devices() const {
  const std::lock_guard lock(mutex_);
  std::vector<const DeviceState*> busy;
  for (const DeviceWork& work : work_) {
    if (work.workers > 0) busy.push_back(work.device);
  }
  return busy.empty() ? Job::busy_devices() : busy;
}

void TileJob::add_workers(DeviceWork& work, double count) {
  for (; work.workers < std::min<double>(count, work.max_workers); ++work.workers) {
    work.device->workers.post(client(), [this, &work, self = shared_from_this()] { serve(work); });
  }
}

void TileJob::serve(DeviceWork& work) {
  while (true) {
    std::unique_lock enqueuing(work.enqueue_mutex);
    std::unique_lock lock(mutex_);
    if (const std::optional<TileTask> task = claim(work)) {
      work.under_way += task->box.volume();
      lock.unlock();
      work_on(work, *task, enqueuing);
      lock.lock();
      work.under_way -= task->box.volume();
      // This tile may have shown the device to be late, after the others had gone.
      for (DeviceWork& other : work_) {
        if (adapts_ && !work.cursor.done() && other.has_share && !other.failed) add_workers(other, 1);
      }
      continue;
    }
    enqueuing.unlock();
    --work.workers;
    if (std::ranges::any_of(work_, [](const DeviceWork& other) { return other.workers > 0; })) return;
    lock.unlock();
    return done_(fatal_ ? std::move(fatal_) : failure_of([&] { finish(); }));
  }
}

std::optional<TileTask> TileJob::claim(DeviceWork& work) {
  const auto take = [](DeviceWork& from) -> std::optional<TileTask> {
    if (from.returned.empty()) return from.cursor.done() ? std::nullopt : std::optional(from.next_tile());
    const TileTask task = from.returned.back();
    from.returned.pop_back();
    return task;
  };
  if (fatal_ || work.failed) return std::nullopt;
  std::optional<TileTask> task = take(work);
  for (DeviceWork& other : work_) {
    if (!task && other.failed) task = take(other);
  }
  return task || !adapts_ || !work.has_share ? task : take_over(work);
}

std::optional<TileTask> TileJob::take_over(DeviceWork& work) {
  DeviceWork* latest = nullptr;
  double best_gain = least_gain_seconds;
  for (DeviceWork& other : work_) {
    if (other.cursor.done() || other.under_way == 0) continue;
    const TileTask task = TileCursor(other.cursor).next();
    const double their_seconds = element_seconds(*other.device, task.share);
    const double their_end = (other.unclaimed + other.under_way / 2) * their_seconds;
    const double our_end =
        (work.under_way / 2 + task.box.volume()) * element_seconds(*work.device, task.share) +
        transfer_seconds(*work.device, task);
    const double gain = std::min(their_end - our_end, task.box.volume() * their_seconds);
    if (gain <= best_gain) continue;
    best_gain = gain;
    latest = &other;
  }
  if (latest == nullptr) return std::nullopt;
  log(LogLevel::debug, "{} #{}: {} takes over a tile from {}", routine(), number(), work.device->name.text,
      latest->device->name.text);
  add_workers(work, work.max_workers);
  return latest->next_tile();
}

void TileJob::work_on(DeviceWork& work, TileTask task, std::unique_lock<std::mutex>& enqueuing) {
  DeviceState& device = *work.device;
  const auto note = [&](std::string_view event) {
    log(LogLevel::debug, "{} #{}: the tile of rows [{}, {}) and columns [{}, {}) {} on {}", routine(),
        number(), task.box.rows.begin, task.box.rows.end, task.box.cols.begin, task.box.cols.end, event,
        device.name.text);
  };
  const auto stop_enqueuing = [&] {
    if (enqueuing) enqueuing.unlock();
  };
  TileAttempt attempt{{machine_, device, usable_}, task, [&] { await_first_inputs(work); }, stop_enqueuing};
  note("starts");
  const std::optional<Failure> failure = attempt.run([&] { run(attempt); });
  note(failure ? "fails" : "ends");
  if (failure) recover(work, attempt, *failure);
}

// A transfer out of a CPU can be stuck behind its kernels. So a CPU that holds inputs delays its first kernel
// until the other devices have copied theirs. It does not wait for long, in case one of them is stuck.
void TileJob::await_first_inputs(DeviceWork& work) {
  std::unique_lock lock(mutex_);
  if (!std::exchange(work.awaits_first_inputs, false)) return;
  inputs_arrived_.notify_all();
  if (!work.holds_inputs) return;
  inputs_arrived_.wait_until(lock, start_deadline_,
                             [&] { return std::ranges::none_of(work_, &DeviceWork::awaits_first_inputs); });
}

void TileJob::recover(DeviceWork& work, const TileAttempt& attempt, const Failure& failure) {
  const TileTask& task = attempt.task;
  const std::lock_guard lock(mutex_);
  work.awaits_first_inputs = false;
  inputs_arrived_.notify_all();
  if (fatal_) return;

  const bool is_own = failure.device == work.device->index();
  const bool may_shrink = failure.kind == ErrorKind::out_of_memory || (failure.may_be_memory() && is_own);
  if (attempt.repeatable && may_shrink && !work.failed) {
    const std::vector<TileTask> smaller = shrink(task, may_cut_k_);
    work.returned.insert(work.returned.end(), smaller.rbegin(), smaller.rend());
    if (!smaller.empty()) return;
  }

  work.failed = true;
  if (std::ranges::all_of(work_, &DeviceWork::failed) || !attempt.fails_over(failure)) {
    fatal_ = failure;
    return;
  }

  work.returned.push_back(task);
  for (DeviceWork& other : work_) {
    if (!other.failed) add_workers(other, other.max_workers);
  }
}

}  // namespace clquilt::detail

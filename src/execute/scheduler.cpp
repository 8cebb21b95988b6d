#include "execute/scheduler.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "execute/progress.hpp"
#include "runtime/process.hpp"
#include "runtime/trace.hpp"

namespace clquilt::detail {
namespace {

// With more submitted jobs than this on a device, callers retire those that have ended. A worker that waited
// for each of them would contend with the caller for the driver.
constexpr std::size_t max_unpolled = 32;
// With more than this, one of the device's workers starts to retire them.
constexpr std::size_t max_unwatched = 128;

// Lets go of a lock for a scope.
class Unlocked {
 public:
  explicit Unlocked(std::unique_lock<std::mutex>& lock) : lock_(lock) { lock_.unlock(); }
  ~Unlocked() { lock_.lock(); }

 private:
  std::unique_lock<std::mutex>& lock_;
};

void drop_stale_replicas(const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (access.writes()) access.storage->drop_replicas(access.window);
  }
}

void materialize(const DeviceSet& devices, const Access& access) {
  retry_with_caches_freed(
      devices, [&] { access.storage->shards()->materialize(access.window, access.overwrites_window()); });
}

void materialize_overwritten(const DeviceSet& devices, const std::vector<Access>& accesses) {
  for (const Access& access : accesses) {
    if (access.overwrites_window()) materialize(devices, access);
  }
}

}  // namespace

Scheduler::~Scheduler() {
  wait(nullptr);
  for (const auto& device : devices_) device->workers.stop();
}

Scheduler::Wait Scheduler::least_wait(const Storage& storage) {
  // Exit has drained the context once, and will not again.
  if (is_exiting() || storage.is_borrowed()) return Wait::until_ended;
  return storage.is_wrapped() ? Wait::until_enqueued : Wait::not_at_all;
}

void Scheduler::start(const std::shared_ptr<Job>& job, std::shared_ptr<StreamState> stream) {
  job->stream_ = std::move(stream);
  Lock lock(mutex_);
  admit(lock, job);
  // An enqueue can run the whole kernel on a CPU, but never on a GPU.
  const bool launches_here =
      job->short_path_ == Job::ShortPath::instant || job->short_path_ == Job::ShortPath::quick ||
      (job->short_path_ == Job::ShortPath::lengthy && job->lead_.properties.info.kind == DeviceKind::gpu);
  if (launches_here && job->blockers_ == 1 && !might_wait_for_buffer(*job)) {
    job->state_ = Job::State::running;
    if (take_short_path(lock, job)) return retire_ended(lock, job->lead_);
  }
  if (!job->is_awaited && job->lead_.properties.driver == Driver::pocl) {
    const Unlocked unlocked(lock);
    failure_of([&] { job->precompile_kernels(); });  // the job meets any failure again, and reports it
  }
  unblock(job);
}

void Scheduler::submit(const std::shared_ptr<Job>& job, std::shared_ptr<StreamState> stream, Wait wait,
                       std::span<const std::shared_ptr<Job>> earlier) {
  for (const Access& access : job->accesses_) wait = std::max(wait, least_wait(*access.storage));
  if (wait == Wait::not_at_all) return start(job, std::move(stream));

  job->stream_ = std::move(stream);
  job->is_awaited = job->starts_on_caller_ = true;
  Lock lock(mutex_);
  admit(lock, job);
  release(job->reservation);
  unblock(job);
  changed_.wait(lock, [&] { return job->state_ == Job::State::running; });
  begin(lock, job);
  std::optional<Failure> failure = collect(lock, *job, wait);
  for (auto step = earlier.rbegin(); step != earlier.rend(); ++step) {
    if (auto cause = collect(lock, **step, wait)) failure = std::move(cause);
  }
  if (failure) failure->raise();
}

std::optional<Failure> Scheduler::collect(Lock& lock, Job& job, Wait wait) {
  changed_.wait(lock, [&] { return job.state_ >= Job::State::submitted; });
  const auto may_be_invalid = [](const Access& access) {
    return access.storage->damage_in(access.window) != nullptr;
  };
  if (wait == Wait::until_enqueued && job.state_ == Job::State::submitted &&
      std::ranges::none_of(job.accesses_, may_be_invalid)) {
    job.is_awaited = false;
    return std::nullopt;
  }
  await(lock, job, {});
  return job.failure_;
}

std::string Scheduler::wait(const StreamState* stream, Deadline deadline) {
  Lock lock(mutex_);
  const std::uint64_t last = submitted_;
  const auto is_own = [&](const Job& job) { return stream == nullptr || job.stream_.get() == stream; };
  return await_each(lock, is_own, deadline) ? "" : describe_pending(stream, last);
}

void Scheduler::release_abandoned(const std::function<bool()>& is_enough) {
  if (is_enough()) return;
  Lock lock(mutex_);
  const auto frees_memory = [](const Access& access) {
    return access.mode == Mode::move || access.storage->is_abandoned();
  };
  await_each(lock,
             [&](const Job& job) { return !is_enough() && std::ranges::any_of(job.accesses_, frees_memory); },
             {});
}

void Scheduler::await_workspace(const DeviceState& device, std::int64_t room) {
  Lock lock(mutex_);
  const auto needs_more = [&](const Job& job) {
    return &job.lead_ == &device && job.workspace_bytes_ > std::max<std::int64_t>(room, 0);
  };
  await_each(lock, needs_more, {});
}

void Scheduler::report(StreamState& stream) {
  const Lock lock(mutex_);
  if (const auto failure = std::exchange(stream.unreported, {})) failure->raise();
}

// Leaves the job with one blocker of its own, which the caller takes away.
void Scheduler::admit(Lock& lock, const std::shared_ptr<Job>& job) {
  refuse_call_from_callback();
  while (pending_.size() >= max_pending || is_reserved(job->accesses_, job->reservation)) {
    for (const auto& device : devices_) watch(*device);
    changed_.wait(lock);
  }
  if (job->reservation == nullptr) check_unmapped(job->routine_, job->accesses_);
  job->number_ = ++submitted_;
  job->blockers_ = 1;
  const auto in_place = [&](const Access& access) {
    return access.storage->stays_in_place(access.window, job->lead_, access.overwrites_window());
  };
  if (job->short_path_ != Job::ShortPath::none && !std::ranges::all_of(job->accesses_, in_place)) {
    job->short_path_ = Job::ShortPath::none;
  }
  pending_.emplace_hint(pending_.end(), job->number_, job);
  link(*job);
  log(LogLevel::debug, "{} #{} is queued, behind {} other calls", job->routine_, job->number_,
      job->blockers_ - 1);
}

void Scheduler::link(Job& job) {
  const auto depend = [&](Job& earlier) {
    if (earlier.state_ == Job::State::submitted) {
      // The in-order queue keeps two short-path jobs in order. Anything else needs to hear of the end.
      if (job.short_path_ != Job::ShortPath::none && &job.lead_ == &earlier.lead_) return;
      watch(earlier.lead_);
    }
    if (!earlier.successors_.empty() && earlier.successors_.back().get() == &job) return;
    earlier.successors_.push_back(job.shared_from_this());
    ++job.blockers_;
  };
  if (const auto earlier = std::exchange(job.predecessor, nullptr);
      earlier && earlier->state_ < Job::State::ending)
    depend(*earlier);
  for (const Access& access : job.accesses_) {
    access.storage->hazards.find(access.storage->footprint_of(access.window), access.writes(), depend);
  }
  for (const Access& access : job.accesses_) {
    access.storage->hazards.add(job, access.storage->footprint_of(access.window), access.writes());
    if (access.writes()) ++access.storage->version;
  }
}

// Transfers on other queues take turns with a kernel even in another part of its buffer.
bool Scheduler::might_wait_for_buffer(const Job& job) {
  bool found = false;
  for (const Access& access : job.accesses_) {
    access.storage->hazards.find(
        access.storage->footprint_of(access.storage->everything()), access.writes(),
        [&](const Job& other) { found |= other.short_path_ == Job::ShortPath::none; });
  }
  return found;
}

void Scheduler::unblock(const std::shared_ptr<Job>& job) {
  if (--job->blockers_ > 0) return;
  job->state_ = Job::State::running;
  if (job->starts_on_caller_) {
    changed_.notify_all();
    return;
  }
  job->lead_.workers.post(job->client(), [this, job] {
    Lock lock(mutex_);
    begin(lock, job);
  });
}

void Scheduler::begin(Lock& lock, const std::shared_ptr<Job>& job) {
  if (job->short_path_ != Job::ShortPath::none && take_short_path(lock, job)) return;
  std::optional<Failure> failure = inherit_damage(*job);
  if (!failure) {
    const Unlocked unlocked(lock);
    log(LogLevel::debug, "{} #{} starts", job->routine_, job->number_);
    failure = failure_of([&] {
      drop_stale_replicas(job->accesses_);
      for (const Access& access : job->accesses_) {
        if (access.mode == Mode::move) continue;
        if (access.storage->is_wrapped())
          access.storage->shards()->device_of(access.window)->compute.finish();
        if (!access.overwrites_window()) materialize(devices_, access);
      }
      // These come last, since an output that is also an input needs its zeros.
      materialize_overwritten(devices_, job->accesses_);
    });
    if (!failure) {
      return job->start([this, &ended = *job](std::optional<Failure> outcome) {
        Lock relock(mutex_);
        end(relock, ended.shared_from_this(), std::move(outcome));
      });
    }
  }
  end(lock, job, std::move(failure));
}

// False if it failed but left its output fit for another try, which the general path will make.
bool Scheduler::take_short_path(Lock& lock, const std::shared_ptr<Job>& job) {
  DeviceState& device = job->lead_;
  DeviceLauncher launcher(device, job->commands_, job->tracking());
  std::optional<Failure> failure;
  {
    const Unlocked unlocked(lock);
    log(LogLevel::debug, "{} #{} starts, in place on {}", job->routine_, job->number_, device.name.text);
    failure = failure_of([&] {
      drop_stale_replicas(job->accesses_);
      materialize_overwritten(devices_, job->accesses_);
      job->launch(launcher);
    });
    if (failure) failure_of([&] { job->commands_.wait(); });
  }
  if (!failure) {
    mark_submitted(job);
    return true;
  }

  // The job was let past earlier ones on this queue. Whatever happens next comes after their outcome.
  if (const auto& earlier = short_jobs_[device.index()].jobs; !earlier.empty()) {
    const std::shared_ptr<Job> newest = earlier.back();
    await(lock, *newest, {});
  }
  job->short_path_ = Job::ShortPath::none;
  const bool lost_old_values =
      launcher.writes() > 0 &&
      std::ranges::any_of(job->accesses_, [](const Access& access) { return access.mode == Mode::update; });
  if (lost_old_values) end(lock, job, std::move(failure));
  return lost_old_values;
}

void Scheduler::mark_submitted(const std::shared_ptr<Job>& job) {
  job->state_ = Job::State::submitted;
  auto& jobs = short_jobs_[job->lead_.index()].jobs;
  jobs.push_back(job);
  std::erase_if(job->successors_, [&](const std::shared_ptr<Job>& later) {
    const bool follows_on_queue = later->short_path_ != Job::ShortPath::none && &later->lead_ == &job->lead_;
    if (follows_on_queue) unblock(later);
    return follows_on_queue;
  });
  if (!job->successors_.empty() || job->short_path_ == Job::ShortPath::lengthy ||
      jobs.size() > max_unwatched || pending_.size() >= max_pending || is_tracing() ||
      logs(LogLevel::debug)) {
    watch(job->lead_);
  }
  changed_.notify_all();
}

void Scheduler::watch(DeviceState& device) {
  ShortPathJobs& short_jobs = short_jobs_[device.index()];
  if (short_jobs.jobs.empty() || std::exchange(short_jobs.watched, true)) return;
  device.workers.post(reinterpret_cast<Workers::Client>(this), [this, &device, &short_jobs] {
    Lock lock(mutex_);
    while (!short_jobs.jobs.empty()) retire_oldest(lock, device);
    short_jobs.watched = false;
  });
}

void Scheduler::retire_ended(Lock& lock, DeviceState& device) {
  const ShortPathJobs& short_jobs = short_jobs_[device.index()];
  if (short_jobs.watched || short_jobs.jobs.size() <= max_unpolled) return;
  while (!short_jobs.jobs.empty() && short_jobs.jobs.front()->commands_.have_ended())
    retire_oldest(lock, device);
}

// Any number of threads may do this at once. The first to wake ends the job.
void Scheduler::retire_oldest(Lock& lock, DeviceState& device) {
  auto& jobs = short_jobs_[device.index()].jobs;
  const std::shared_ptr<Job> job = jobs.front();
  std::optional<Failure> failure;
  double since = 0;
  {
    const Unlocked unlocked(lock);
    if (job->ticket_) since = elapsed_seconds();
    failure = failure_of([&] { job->commands_.wait(); });
  }
  if (job->state_ != Job::State::submitted) return;
  if (job->ticket_ && !failure) device.rates.awaited(*job->ticket_, since, elapsed_seconds());
  jobs.pop_front();
  // It ran behind its predecessors before their outcome was known.
  if (auto inherited = inherit_damage(*job)) failure = std::move(inherited);
  end(lock, job, std::move(failure));
}

void Scheduler::end(Lock& lock, const std::shared_ptr<Job>& job, std::optional<Failure> failure) {
  job->state_ = Job::State::ending;
  record_outcome(*job, std::move(failure));
  for (const Access& access : job->accesses_) access.storage->hazards.remove(*job);
  for (const auto& later : std::exchange(job->successors_, {})) unblock(later);

  // This may free storage, which waiters expect to be done and which must not hold up other threads.
  std::vector<Access> accesses = std::exchange(job->accesses_, {});
  {
    const Unlocked unlocked(lock);
    accesses.clear();
  }
  job->state_ = Job::State::retired;
  pending_.erase(job->number_);
  changed_.notify_all();
}

// Of the jobs that are pending now, oldest first. False if the deadline passed.
template <class Wanted>
bool Scheduler::await_each(Lock& lock, Wanted is_wanted, Deadline deadline) {
  const std::uint64_t last = submitted_;
  for (auto next = pending_.begin(); next != pending_.end() && next->first <= last;) {
    const std::shared_ptr<Job> job = next->second;
    if (is_wanted(*job) && !await(lock, *job, deadline)) return false;
    next = pending_.upper_bound(job->number_);
  }
  return true;
}

bool Scheduler::await(Lock& lock, const Job& job, Deadline deadline) {
  while (job.state_ != Job::State::retired) {
    const bool submitted = job.state_ == Job::State::submitted;
    if (deadline) {
      if (submitted) watch(job.lead_);
      if (changed_.wait_until(lock, *deadline) == std::cv_status::timeout) break;
    } else if (submitted) {
      retire_oldest(lock, job.lead_);  // waiting on the event here saves a hop between threads
    } else {
      changed_.wait(lock);
    }
  }
  return job.state_ == Job::State::retired;
}

}  // namespace clquilt::detail

#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>

#include "execute/job.hpp"

namespace clquilt::detail {

// Runs a context's jobs as if in the order of their submission, and carries failures to their outputs.
class Scheduler {
 public:
  // A call blocks while this many are unfinished.
  static constexpr std::size_t max_pending = 1024;

  using Deadline = std::optional<std::chrono::steady_clock::time_point>;

  explicit Scheduler(const DeviceSet& devices) : devices_(devices), short_jobs_(devices.size()) {}
  ~Scheduler();

  // How far a call's jobs must have come before it returns.
  enum class Wait { not_at_all, until_enqueued, until_ended };
  // Wrapped buffers need their jobs on the queue, and borrowed memory needs them ended.
  static Wait least_wait(const Storage& storage);

  // These throw, with nothing queued, if the job would touch a mapped view.

  // Returns at once.
  void start(const std::shared_ptr<Job>& job, std::shared_ptr<StreamState> stream);
  // Starts a call's last job, and ends its reservation. If the caller has to wait, it runs that job itself,
  // waits for the `earlier` ones too, and throws their first failure.
  void submit(const std::shared_ptr<Job>& job, std::shared_ptr<StreamState> stream,
              Wait wait = Wait::not_at_all, std::span<const std::shared_ptr<Job>> earlier = {});

  // Waits for the jobs submitted so far, to one stream or with null to any. Returns an empty text, or after
  // the deadline a line for each job still pending.
  std::string wait(const StreamState* stream, Deadline deadline = {});
  // Waits for the jobs that keep abandoned memory alive, oldest first, until `is_enough` holds.
  void release_abandoned(const std::function<bool()>& is_enough);
  // Waits for the jobs that need more than `room` bytes of workspace on the device.
  void await_workspace(const DeviceState& device, std::int64_t room);
  // Throws the stream's unreported failure, if it has one.
  void report(StreamState& stream);

 private:
  friend Reservation;

  using Lock = std::unique_lock<std::mutex>;

  // One device's submitted jobs, oldest first.
  struct ShortPathJobs {
    std::deque<std::shared_ptr<Job>> jobs;
    bool watched = false;
  };

  // These are called with the lock held, and those that take it may let go of it for a while.
  std::optional<Failure> collect(Lock& lock, Job& job, Wait wait);
  void admit(Lock& lock, const std::shared_ptr<Job>& job);
  void link(Job& job);
  static bool might_wait_for_buffer(const Job& job);
  void unblock(const std::shared_ptr<Job>& job);
  void begin(Lock& lock, const std::shared_ptr<Job>& job);
  bool take_short_path(Lock& lock, const std::shared_ptr<Job>& job);
  void mark_submitted(const std::shared_ptr<Job>& job);
  void watch(DeviceState& device);
  void retire_ended(Lock& lock, DeviceState& device);
  void retire_oldest(Lock& lock, DeviceState& device);
  void end(Lock& lock, const std::shared_ptr<Job>& job, std::optional<Failure> failure);
  bool await(Lock& lock, const Job& job, Deadline deadline);
  template <class Wanted>
  bool await_each(Lock& lock, Wanted is_wanted, Deadline deadline);

  // In reservation.cpp.
  bool is_reserved(const std::vector<Access>& accesses, const Reservation* own) const;
  void release(const Reservation* reservation);
  static void check_unmapped(std::string_view routine, const std::vector<Access>& accesses);

  // In outcome.cpp.
  static std::optional<Failure> inherit_damage(Job& job);
  void record_outcome(Job& job, std::optional<Failure> failure);
  std::string describe_pending(const StreamState* stream, std::uint64_t last) const;

  const DeviceSet& devices_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::uint64_t submitted_ = 0;
  std::map<std::uint64_t, std::shared_ptr<Job>> pending_;
  std::vector<ShortPathJobs> short_jobs_;
  std::vector<const Reservation*> reservations_;
};

// Keeps the jobs of one call together: while it lasts, other calls' jobs that conflict with its accesses wait
// to be admitted.
class Reservation {
 public:
  // Throws if an access touches a mapped view.
  Reservation(Scheduler& scheduler, std::string_view routine, std::vector<Access> accesses);
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation();

 private:
  friend Scheduler;

  Scheduler& scheduler_;
  std::vector<Access> accesses_;
};

}  // namespace clquilt::detail

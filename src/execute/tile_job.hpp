#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "execute/job.hpp"
#include "plan/planner.hpp"

namespace clquilt::detail {

// Runs a plan's tiles on their devices.
//
// Each device gets a few lanes. A lane is a worker thread that takes a tile through fetching, launching,
// waiting and committing, as plain blocking code. One lane of a device feeds it at a time, and the next
// starts when the last kernel is enqueued, so transfers in both directions overlap the kernels.
//
// A tile that runs out of memory is tried again alone, and then in halves. When a device fails, the others
// take its tiles, and when it falls behind, those that it has not started.
class TileJob : public Job {
 protected:
  // One try at one tile.
  struct Attempt {
    DeviceState& device;
    TileTask& task;
    bool has_stand_in;  // another device could redo the tile
    // Call before the first launch, with its inputs on the device.
    std::function<void()> on_first_inputs;
    // Call after the last launch.
    std::function<void()> on_fed;
    // Whether `task`, as it stands, may run again if this try throws.
    bool repeatable = true;
  };

  TileJob(std::string_view routine, std::vector<Access> accesses, DeviceState& lead, const DeviceSet& devices)
      : Job(routine, std::move(accesses), lead), devices_(devices) {}

  struct Assignment {
    const GemmPlan* plan;             // which lives as long as the job
    std::vector<std::size_t> usable;  // the plan's devices, and those that may stand in for them
    bool may_cut_k;
    bool adapts;  // a device that is early may take tiles from one that is late
  };
  virtual Assignment assignment() = 0;
  virtual void run(Attempt& attempt) = 0;
  // After the last tile, if all went well.
  virtual void finish() = 0;

  // At the device's present rates: for one element of a share's output, and to move all that a tile needs.
  virtual double element_seconds(const DeviceState& device, std::size_t share) const = 0;
  virtual double transfer_seconds(const DeviceState& device, const TileTask& task) const = 0;

 private:
  struct Crew {
    DeviceState* device = nullptr;
    TileCursor cursor;
    std::deque<TileTask> returned;  // halves of tiles, and tiles that a failed try gave back
    std::mutex feed;
    double unclaimed = 0;  // elements of the output that the cursor has not given out
    double under_way = 0;  // and those that its lanes work on
    int lanes = 0;
    int max_lanes = 2;
    bool has_share = false;
    bool lends = false;
    bool awaits_first_inputs = false;
    bool failed = false;

    TileTask next_tile() {
      const TileTask task = cursor.next();
      unclaimed -= task.box.volume();
      return task;
    }
  };

  void start(Done done) final;
  std::vector<const DeviceState*> busy_devices() const final;

  void add_lanes(Crew& crew, double count);
  void lane(Crew& crew);
  std::optional<TileTask> claim(Crew& crew);
  std::optional<TileTask> take_over(Crew& crew);
  void work_on(Crew& crew, TileTask task, std::unique_lock<std::mutex>& feeding);
  void meet_at_start(Crew& crew);
  void recover(Crew& crew, const TileTask& task, bool repeatable, const Failure& failure);

  const DeviceSet& devices_;
  mutable std::mutex mutex_;
  std::condition_variable inputs_arrived_;
  std::deque<Crew> crews_;
  std::chrono::steady_clock::time_point meeting_ends_;
  bool may_cut_k_ = true;
  bool adapts_ = false;
  std::optional<Failure> fatal_;
  Done done_;
};

}  // namespace clquilt::detail

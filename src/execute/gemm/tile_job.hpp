#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "execute/staging.hpp"
#include "plan/planner.hpp"

namespace clquilt::detail {

// Runs a plan's tiles on their devices.
//
// Each device gets a few worker threads. A worker takes a tile through fetching, launching, waiting and
// writing back, as plain blocking code. One worker of a device enqueues at a time, and the next starts when
// the last kernel is enqueued, so transfers in both directions overlap the kernels.
//
// A tile that runs out of memory is tried again alone, and then in halves. When a device fails, the others
// take its tiles, and when it falls behind, those that it has not started.
class TileJob : public Job {
 protected:
  // If it throws, `repeatable` is about `task` as it then stands.
  struct TileAttempt : Attempt {
    TileTask& task;
    // Call before the first launch, with its inputs on the device.
    std::function<void()> on_first_inputs;
    // Call after the last launch.
    std::function<void()> on_enqueued;
  };

  TileJob(std::string_view routine, std::vector<Access> accesses, DeviceState& lead, Machine& machine)
      : Job(routine, std::move(accesses), lead), machine_(machine) {}

  struct Assignment {
    const GemmPlan* plan;             // which lives as long as the job
    std::vector<std::size_t> usable;  // the plan's devices, and those that may stand in for them
    bool may_cut_k;
    bool adapts;  // a device that is early may take tiles from one that is late
  };
  virtual Assignment assignment() = 0;
  virtual void run(TileAttempt& attempt) = 0;
  // After the last tile, if all went well.
  virtual void finish() = 0;

  // At the device's present rates: for one element of a share's output, and to move all that a tile needs.
  virtual double element_seconds(const DeviceState& device, std::size_t share) const = 0;
  virtual double transfer_seconds(const DeviceState& device, const TileTask& task) const = 0;

 private:
  struct DeviceWork {
    DeviceState* device = nullptr;
    TileCursor cursor;
    std::deque<TileTask> returned;  // halves of tiles, and tiles that a failed try gave back
    std::mutex enqueue_mutex;
    double unclaimed = 0;  // elements of the output that the cursor has not given out
    double under_way = 0;  // and those that its workers are computing
    int workers = 0;
    int max_workers = 2;
    bool has_share = false;
    bool holds_inputs = false;  // a CPU from which other devices fetch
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

  void add_workers(DeviceWork& work, double count);
  void serve(DeviceWork& work);
  std::optional<TileTask> claim(DeviceWork& work);
  std::optional<TileTask> take_over(DeviceWork& work);
  void work_on(DeviceWork& work, TileTask task, std::unique_lock<std::mutex>& enqueuing);
  void await_first_inputs(DeviceWork& work);
  void recover(DeviceWork& work, const TileAttempt& attempt, const Failure& failure);

  Machine& machine_;
  std::vector<std::size_t> usable_;
  mutable std::mutex mutex_;
  std::condition_variable inputs_arrived_;
  std::deque<DeviceWork> work_;
  std::chrono::steady_clock::time_point start_deadline_;
  bool may_cut_k_ = true;
  bool adapts_ = false;
  std::optional<Failure> fatal_;
  Done done_;
};

}  // namespace clquilt::detail

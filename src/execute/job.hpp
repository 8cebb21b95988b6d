#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "execute/stream_state.hpp"
#include "storage/storage.hpp"

namespace clquilt::detail {

enum class Mode {
  read,
  update,     // reads and writes
  overwrite,  // writes every element and reads none
  claim,      // ordered as a write, and reads, but changes nothing yet
  move,       // ordered as a write, but the elements, valid or not, stay what they are
};

struct Access {
  std::shared_ptr<Storage> storage;
  Window window;  // never empty
  Mode mode;
  std::string_view name;  // the operand's, for messages

  // If only some of the window is really used, as by a batch with gaps, these are its parts.
  std::vector<Window> parts{};
  bool is_for_mapping = false;  // then the window being mapped is no obstacle

  bool writes() const { return mode != Mode::read; }
  bool overwrites_window() const { return mode == Mode::overwrite && parts.empty(); }
  std::span<const Window> used() const { return parts.empty() ? std::span(&window, 1) : parts; }
};

class Reservation;

// One step of a call, with the rectangles that it reads and writes. The scheduler starts it once the
// earlier jobs that conflict with it have ended.
class Job : public std::enable_shared_from_this<Job> {
 public:
  using Done = std::function<void(std::optional<Failure>)>;

  // The accesses keep their storages alive until the job ends, so subclasses need only point at them.
  Job(std::string_view routine, std::vector<Access> accesses, DeviceState& lead)
      : routine_(routine), accesses_(std::move(accesses)), lead_(lead) {}
  virtual ~Job() = default;

  const std::vector<Access>& accesses() const { return accesses_; }
  DeviceState& lead() const { return lead_; }

  // Set before the job is submitted.
  std::shared_ptr<Job> predecessor;    // comes first, even if the two share no element
  Reservation* reservation = nullptr;  // of its call, which therefore does not hold it back
  bool is_awaited = false;             // its call throws its failure, and the stream does not

 protected:
  // The general path. It may block, and must end in one call of `done`, from any thread.
  virtual void start(Done done) = 0;
  // The short path: enqueue kernels on the lead device, where every operand is in place, and return.
  virtual void launch(DeviceLauncher& /*launcher*/) {}
  // Has PoCL compile the job's kernels, before its call returns: see precompile() in device_state.hpp.
  virtual void precompile_kernels() {}
  // The devices that the job still waits for.
  virtual std::vector<const DeviceState*> busy_devices() const { return {&lead_}; }

  enum class ShortPath {
    none,
    instant,  // as quick, but so short that an event would cost as much as the work
    quick,    // launched by the caller, and its end is noticed when someone asks
    lengthy,  // its end is watched for, so that its operands are let go promptly
  };
  // For work of this modelled length. The scheduler takes it only if it finds the operands in place.
  void offer_short_path(double seconds) {
    short_path_ = seconds < 1e-3 ? ShortPath::quick : ShortPath::lengthy;
    if (seconds < 50e-6) short_path_ = ShortPath::instant;
  }

  Tracking tracking() const {
    return has_many_launches_ || short_path_ == ShortPath::instant ? lead_.cheapest_tracking()
                                                                   : Tracking::event;
  }

  // From `launch`: its wait is to tell the device's rate.
  void time_launch(const RateEstimator::Ticket& ticket) { ticket_ = ticket; }
  bool is_lengthy() const { return short_path_ == ShortPath::lengthy; }

  StreamState& stream() const { return *stream_; }
  std::string_view routine() const { return routine_; }
  std::uint64_t number() const { return number_; }
  // The job's tasks count against its stream's share of a device's workers.
  Workers::Client client() const { return reinterpret_cast<Workers::Client>(stream_.get()); }

  bool has_many_launches_ = false;
  std::int64_t workspace_bytes_ = 0;  // on the lead device, which the job cannot do without

 private:
  friend class Scheduler;

  enum class State {
    waiting,    // for earlier jobs
    running,    // on a thread
    submitted,  // all of it is on the lead device's compute queue
    ending,     // its outcome is recorded
    retired,    // and its operands are let go
  };

  std::string_view routine_;
  std::vector<Access> accesses_;
  DeviceState& lead_;
  ShortPath short_path_ = ShortPath::none;
  std::optional<RateEstimator::Ticket> ticket_;

  // The scheduler's lock guards the rest.
  std::uint64_t number_ = 0;
  State state_ = State::waiting;
  std::shared_ptr<StreamState> stream_;
  bool starts_on_caller_ = false;
  std::size_t blockers_ = 0;
  std::vector<std::shared_ptr<Job>> successors_;
  CommandList commands_;  // of the short path
  std::optional<Failure> failure_;
  std::shared_ptr<const Failure> inherited_;  // the first cause, if an input held no valid result
};

// A job that one thread does from start to end.
class SerialJob final : public Job {
 public:
  SerialJob(std::string_view routine, std::vector<Access> accesses, DeviceState& lead,
            std::function<void()> work)
      : Job(routine, std::move(accesses), lead), work_(std::move(work)) {}

 private:
  void start(Done done) override {
    auto failure = failure_of(work_);
    work_ = nullptr;
    done(std::move(failure));
  }

  std::function<void()> work_;
};

}  // namespace clquilt::detail

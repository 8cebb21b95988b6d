#pragma once

#include "execute/engine.hpp"
#include "execute/operand.hpp"
#include "execute/progress.hpp"

namespace clquilt::detail {

// Hands the steps of one call to the scheduler, so that other calls see them as one.
class StepQueue {
 public:
  // `operands` are all that the call reads and writes. With no flops, it reports no progress.
  StepQueue(Engine& owner, std::string_view name, const std::shared_ptr<StreamState>& state,
            std::span<const Use> operands, std::vector<std::size_t> devices, double flops);

  void add(std::shared_ptr<Job> job);
  // The job also follows the earlier ones that were added this way for its device. Otherwise a chain of short
  // steps would fall behind every long step that is ready.
  void add_in_order(std::shared_ptr<Job> job);
  // Waits for the steps so far, and throws their first failure. Only for a call that has an operand on the
  // host.
  void wait();
  // Waits as long as the operands need. If it does wait, it throws the first failure of a step.
  void finish();
  // Throws the failure. If a step has written to the outputs, it leaves them without a valid result.
  [[noreturn]] void abort(const Failure& failure);

  Engine& engine;
  const std::string_view routine;
  const std::shared_ptr<StreamState>& stream;
  const std::vector<std::size_t> usable;  // the devices that may compute
  const double total_flops;
  std::shared_ptr<ProgressMeter> progress;  // or null

 private:
  std::shared_ptr<Job> job_on_outputs(Mode mode, std::function<void()> work) const;
  void submit(const std::shared_ptr<Job>& last, Scheduler::Wait wait);

  std::span<const Use> operands_;
  Scheduler::Wait wait_ = Scheduler::Wait::not_at_all;
  // It is held back until the next arrives, since a call of one step needs no reservation.
  std::shared_ptr<Job> newest_;
  std::optional<Reservation> reservation_;
  std::vector<std::shared_ptr<Job>> awaited_;
  std::vector<std::shared_ptr<Job>> newest_by_device_;
  bool has_written_ = false;
};

}  // namespace clquilt::detail

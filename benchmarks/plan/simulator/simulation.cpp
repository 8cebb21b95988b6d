#include "plan/simulator/simulation.hpp"

#include <deque>
#include <limits>

namespace bench {
namespace {

// Each step needs some seconds of several resources, and those that run at once share a
// resource equally. A step goes at the speed of its slowest resource.
class Simulator {
 public:
  Simulator(const model::MachineModel& machine, const model::GemmModel& gemm, std::vector<Step>& steps)
      : machine_(machine),
        gemm_(gemm),
        steps_(steps),
        queues_(queue_count * machine.devices.size()),
        has_ended_(steps.size()) {
    for (std::size_t position = 0; position < steps.size(); ++position)
      queues_[queue_of(steps[position].device, steps[position].queue)].waiting.push_back(position);
  }

  double run() {
    double now = 0;
    while (true) {
      std::vector<double> users(queues_.size() + 3);
      for (QueueState& queue : queues_) {
        if (queue.needs.empty()) try_start(queue, now);
        for (const Need& need : queue.needs) ++users[need.resource];
      }
      double interval = std::numeric_limits<double>::infinity();
      for (QueueState& queue : queues_) {
        queue.duration = 0;
        for (const Need& need : queue.needs)
          queue.duration = std::max(queue.duration, need.seconds * users[need.resource]);
        if (!queue.needs.empty()) interval = std::min(interval, queue.left * queue.duration);
      }
      if (interval == std::numeric_limits<double>::infinity()) return now;
      now += interval;
      for (QueueState& queue : queues_) advance(queue, interval, now);
    }
  }

 private:
  static constexpr std::size_t queue_count = 3;

  struct Need {
    std::size_t
        resource;  // a queue's hardware; or after those the host's memory, then its staging in and out
    double seconds;
  };
  struct QueueState {
    std::deque<std::size_t> waiting;  // the first is running if it has needs
    std::vector<Need> needs;
    double left = 0;      // the part of it that is not done
    double duration = 0;  // of all of it, at its present speed
  };

  static std::size_t queue_of(std::size_t device, Queue queue) {
    return device * queue_count + static_cast<std::size_t>(queue);
  }

  Need link_need(std::size_t device, Queue queue, double bytes) const {
    const model::DeviceModel& link = machine_.devices[device];
    return {queue_of(link.hardware, link.is_cpu ? Queue::compute : queue),
            bytes / link.link_bytes_per_second + model::wait_seconds(false, bytes)};
  }

  std::vector<Need> needs_of(const Step& step) const {
    const model::DeviceModel& device = machine_.devices[step.device];
    if (step.queue == Queue::compute) {
      const model::TileShape shape{step.box.batch.size(), step.box.rows.size(), step.box.cols.size(),
                                   std::max<std::int64_t>(step.terms.size(), 1)};
      const double flops = step.box.volume() * static_cast<double>(step.terms.size()) * gemm_.flops_per_term;
      return {{queue_of(device.hardware, Queue::compute), launch_seconds(device, shape, flops)}};
    }
    const bool is_inbound = step.queue == Queue::inbound;
    const bool cuts_columns = step.box.rows.size() < (step.operand == 'b' ? gemm_.k : gemm_.m);
    const double overhead =
        cuts_columns && !device.is_cpu && !step.is_pageable
            ? model::short_run_overhead(step.box.rows.size() *
                                        (step.operand == 'c' ? gemm_.output_size : gemm_.input_size))
            : 1;
    std::vector<Need> needs{link_need(step.device, step.queue, step.bytes * overhead)};
    if (step.home)
      needs.push_back(link_need(*step.home, is_inbound ? Queue::outbound : Queue::inbound, step.bytes));
    const bool migrates = step.home && device.migration_group &&
                          device.migration_group == machine_.devices[*step.home].migration_group;
    if (!migrates)
      needs.push_back({queues_.size(), (step.home ? 2 : 1) * step.bytes / machine_.host_bytes_per_second});
    if (step.is_pageable && !device.is_cpu)
      needs.push_back({queues_.size() + (is_inbound ? 1 : 2), step.bytes / machine_.staging_bytes_per_second +
                                                                  model::wait_seconds(true, step.bytes)});
    return needs;
  }

  void try_start(QueueState& queue, double now) {
    if (queue.waiting.empty()) return;
    Step& step = steps_[queue.waiting.front()];
    if (!std::ranges::all_of(step.after, [&](std::size_t earlier) { return has_ended_[earlier]; })) return;
    step.start = now;
    queue.needs = needs_of(step);
    queue.left = 1;
  }

  void advance(QueueState& queue, double interval, double now) {
    if (queue.needs.empty()) return;
    queue.left -= interval / queue.duration;
    if (queue.left > 1e-9) return;
    steps_[queue.waiting.front()].end = now;
    has_ended_[queue.waiting.front()] = true;
    queue.waiting.pop_front();
    queue.needs.clear();
  }

  const model::MachineModel& machine_;
  const model::GemmModel& gemm_;
  std::vector<Step>& steps_;
  std::vector<QueueState> queues_;
  std::vector<bool> has_ended_;
};

std::vector<double> peaks_of(const Schedule& schedule, std::size_t devices) {
  std::vector<std::tuple<double, double, std::size_t>> changes;  // at one time, releases come first
  for (const BufferLifetime& buffer : schedule.buffers) {
    changes.emplace_back(schedule.steps[buffer.first].start, buffer.bytes, buffer.device);
    changes.emplace_back(schedule.steps[buffer.last].end, -buffer.bytes, buffer.device);
  }
  std::ranges::sort(changes);
  std::vector<double> live(devices);
  std::vector<double> peaks(devices);
  for (const auto& [time, bytes, device] : changes)
    peaks[device] = std::max(peaks[device], live[device] += bytes);
  return peaks;
}

}  // namespace

Simulation simulate(const model::MachineModel& machine, const model::GemmModel& gemm, model::GemmPlan plan) {
  Schedule schedule = list_steps(gemm, plan);
  double seconds = Simulator(machine, gemm, schedule.steps).run();
  if (plan.adds_partial_sums) seconds += adding_seconds(gemm, plan.shares.size());
  double bytes = 0;
  for (const Step& step : schedule.steps) bytes += step.bytes;
  std::vector<double> peaks = peaks_of(schedule, machine.devices.size());
  return {std::move(plan), std::move(schedule.steps), std::move(peaks), bytes, seconds};
}

double grid_bytes(const model::GemmModel& gemm, std::size_t devices) {
  double lines = std::numeric_limits<double>::infinity();  // of a and b, each k long
  for (std::size_t down = 1; down <= devices; ++down) {
    if (devices % down != 0) continue;
    const std::size_t across = devices / down;
    lines = std::min(lines, static_cast<double>(gemm.m) * static_cast<double>(across) +
                                static_cast<double>(gemm.n) * static_cast<double>(down));
  }
  return lines * static_cast<double>(gemm.k) * static_cast<double>(gemm.input_size) + gemm.output_bytes();
}

}  // namespace bench

#include "plan/simulator/steps.hpp"

#include "common/failure.hpp"

#include <cmath>
#include <map>
#include <tuple>

namespace bench {
namespace {

constexpr std::size_t max_steps = 2'000'000;

using Positions = std::vector<std::size_t>;

[[noreturn]] void refuse_large_plan() {
  fail(
      "the plan has more than {} launches and transfers, which is the most that can be simulated; "
      "use a larger --tile, more memory or a smaller product",
      max_steps);
}

double launch_count(const model::GemmPlan& plan) {
  double count = 0;
  for (const model::Share& share : plan.shares) {
    count += share.tile_count() *
             std::ceil(static_cast<double>(share.term_count()) / static_cast<double>(share.tile.depth));
  }
  return count;
}

// Follows the library's tile pipeline for one share.
class StepLister {
 public:
  StepLister(Schedule& schedule, const model::GemmModel& gemm, const model::Share& share, bool is_partial)
      : schedule_(schedule),
        gemm_(gemm),
        share_(share),
        output_(is_partial ? std::vector<model::Placed>{{gemm.output(), std::nullopt}} : gemm.c),
        reads_output_(gemm.reads_c && !is_partial) {}

  void run() {
    Positions tile_ends;
    for (model::TileCursor cursor(share_, 0); !cursor.done();) {
      // A new tile starts only when one of those in flight has been sent home.
      const auto in_flight = static_cast<std::size_t>(share_.walk.tiles_in_flight);
      if (tile_ends.size() >= in_flight) awaited_.push_back(tile_ends[tile_ends.size() - in_flight]);
      add_tile(cursor.next());
      tile_ends.push_back(schedule_.steps.size() - 1);
    }
  }

 private:
  // The operand, then where a panel of it starts: in k, in the batch, and along its other extent.
  using PanelStart = std::tuple<char, std::int64_t, std::int64_t, std::int64_t>;

  struct Replica {
    model::Box box;
    std::size_t buffer;
  };

  void add_tile(const model::TileTask& task) {
    const model::Box& box = task.box;
    const std::size_t first = schedule_.steps.size();
    if (reads_output_) transfer(Queue::inbound, 'c', output_, box);
    Positions kernels;
    std::int64_t term = 0;
    do {
      const model::Range terms = share_.panel_from(term, task.depth);
      if (kernels.size() >= model::panels_in_flight)
        awaited_.push_back(kernels[kernels.size() - model::panels_in_flight]);
      const auto a = fetch('a', gemm_.a, {box.batch, box.rows, terms}, share_.walk.keeps_a);
      const auto b = fetch('b', gemm_.b, {box.batch, terms, box.cols}, share_.walk.keeps_b);
      kernels.push_back(add({share_.device, Queue::compute, 'c', box, terms}));
      for (const auto& buffer : {a, b}) {
        if (buffer) schedule_.buffers[*buffer].last = kernels.back();
      }
      term = terms.end;
    } while (term < share_.terms.back().end);
    if (is_in_place(output_, box)) return;
    transfer(Queue::outbound, 'c', output_, box);
    schedule_.buffers.push_back({share_.device, box.volume() * static_cast<double>(gemm_.output_size), first,
                                 schedule_.steps.size() - 1});
  }

  bool is_in_place(const std::vector<model::Placed>& operand, const model::Box& box) const {
    return box.volume() == 0 || std::ranges::any_of(operand, [&](const model::Placed& piece) {
             return piece.device == share_.device && piece.box.intersect(box) == box;
           });
  }

  // Returns the buffer that holds the panel, unless that is in place.
  std::optional<std::size_t> fetch(char name, const std::vector<model::Placed>& operand,
                                   const model::Box& box, bool keeps) {
    if (is_in_place(operand, box)) return std::nullopt;
    const PanelStart start = name == 'a' ? PanelStart{name, box.cols.begin, box.batch.begin, box.rows.begin}
                                         : PanelStart{name, box.rows.begin, box.batch.begin, box.cols.begin};
    // Only the last replica that starts at or before the panel can contain it.
    if (const auto later = replicas_.upper_bound(start); later != replicas_.begin()) {
      const auto& [replica_start, replica] = *std::prev(later);
      if (std::get<char>(replica_start) == name && replica.box.intersect(box) == box) return replica.buffer;
    }
    const std::size_t buffer = schedule_.buffers.size();
    schedule_.buffers.push_back(
        {share_.device, box.volume() * static_cast<double>(gemm_.input_size), schedule_.steps.size(), 0});
    transfer(Queue::inbound, name, operand, box);
    if (keeps) replicas_[start] = {box, buffer};
    return buffer;
  }

  void transfer(Queue queue, char name, const std::vector<model::Placed>& operand, const model::Box& box) {
    const auto size = static_cast<double>(name == 'c' ? gemm_.output_size : gemm_.input_size);
    for (const model::Placed& piece : operand) {
      const model::Box part = piece.box.intersect(box);
      if (part.volume() == 0 || piece.device == share_.device) continue;
      add({share_.device, queue, name, part, {}, part.volume() * size, piece.device, piece.is_pageable});
    }
  }

  // One thread feeds a device and waits for each of its transfers. It waits for a kernel only when
  // too many panels or tiles are in flight.
  std::size_t add(Step step) {
    const std::size_t position = schedule_.steps.size();
    if (position == max_steps) refuse_large_plan();
    step.after = step.queue == Queue::outbound ? Positions{position - 1} : awaited_;
    if (step.queue == Queue::inbound) awaited_ = {position};
    if (step.queue == Queue::compute && awaited_.size() > 4) awaited_.erase(awaited_.begin() + 1);
    schedule_.steps.push_back(std::move(step));
    return position;
  }

  Schedule& schedule_;
  const model::GemmModel& gemm_;
  const model::Share& share_;
  std::vector<model::Placed> output_;
  bool reads_output_;
  Positions awaited_;  // what the feeding thread has waited for, with its latest transfer first
  std::map<PanelStart, Replica> replicas_;
};

}  // namespace

Schedule list_steps(const model::GemmModel& gemm, const model::GemmPlan& plan) {
  if (launch_count(plan) > max_steps) refuse_large_plan();
  Schedule schedule;
  for (const model::Share& share : plan.shares)
    StepLister(schedule, gemm, share, plan.adds_partial_sums).run();
  return schedule;
}

}  // namespace bench

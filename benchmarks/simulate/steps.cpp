#include "simulate/steps.hpp"

#include "failure.hpp"

namespace bench {
namespace {

constexpr std::size_t max_steps = 2'000'000;

using Positions = std::vector<std::size_t>;

// Mirrors the library's GemmJob for one share.
class ShareSpeller {
 public:
  ShareSpeller(Schedule& schedule, const model::GemmModel& gemm, const model::Share& share, bool is_partial)
      : schedule_(schedule),
        gemm_(gemm),
        share_(share),
        output_(is_partial ? std::vector<model::Placed>{{gemm.output(), std::nullopt}} : gemm.c),
        reads_output_(gemm.reads_c && !is_partial) {}

  void run() {
    Positions tile_ends;
    for (model::TileCursor cursor(share_, 0); !cursor.done();) {
      // A lane takes its next tile when its last is home.
      const auto lanes = static_cast<std::size_t>(share_.walk.tiles_in_flight);
      if (tile_ends.size() >= lanes) gate_.push_back(tile_ends[tile_ends.size() - lanes]);
      spell_tile(cursor.next());
      tile_ends.push_back(schedule_.steps.size() - 1);
    }
  }

 private:
  struct Copy {
    char operand;
    model::Box box;
    std::size_t buffer;
  };

  void spell_tile(const model::TileTask& task) {
    const model::Box& box = task.box;
    const std::size_t first = schedule_.steps.size();
    if (reads_output_) transfer(Lane::inbound, 'c', output_, box);
    Positions kernels;
    std::int64_t term = 0;
    do {
      const model::Range terms = share_.panel_from(term, task.depth);
      if (kernels.size() >= model::panels_in_flight)
        gate_.push_back(kernels[kernels.size() - model::panels_in_flight]);
      const auto a = fetch('a', gemm_.a, {box.batch, box.rows, terms}, share_.walk.keeps_a);
      const auto b = fetch('b', gemm_.b, {box.batch, terms, box.cols}, share_.walk.keeps_b);
      kernels.push_back(add({share_.device, Lane::compute, 'c', box, terms}));
      for (const auto& buffer : {a, b}) {
        if (buffer) schedule_.buffers[*buffer].last = kernels.back();
      }
      term = terms.end;
    } while (term < share_.terms.back().end);
    if (is_in_place(output_, box)) return;
    transfer(Lane::outbound, 'c', output_, box);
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
    const auto replica = std::ranges::find_if(
        replicas_, [&](const Copy& copy) { return copy.operand == name && copy.box.intersect(box) == box; });
    if (replica != replicas_.end()) return replica->buffer;
    const std::size_t buffer = schedule_.buffers.size();
    schedule_.buffers.push_back(
        {share_.device, box.volume() * static_cast<double>(gemm_.input_size), schedule_.steps.size(), 0});
    transfer(Lane::inbound, name, operand, box);
    if (keeps) replicas_.push_back({name, box, buffer});
    return buffer;
  }

  void transfer(Lane lane, char name, const std::vector<model::Placed>& operand, const model::Box& box) {
    const auto size = static_cast<double>(name == 'c' ? gemm_.output_size : gemm_.input_size);
    for (const model::Placed& piece : operand) {
      const model::Box part = piece.box.intersect(box);
      if (part.volume() == 0 || piece.device == share_.device) continue;
      add({share_.device, lane, name, part, {}, part.volume() * size, piece.device, piece.is_pageable});
    }
  }

  // One thread feeds a device and waits for each of its transfers. It waits for a kernel only through the
  // gate.
  std::size_t add(Step step) {
    const std::size_t position = schedule_.steps.size();
    if (position == max_steps)
      fail("the plan has more than {} steps, which is too many to simulate", max_steps);
    step.after = step.lane == Lane::outbound ? Positions{position - 1} : gate_;
    if (step.lane == Lane::inbound) gate_ = {position};
    if (step.lane == Lane::compute && gate_.size() > 4) gate_.erase(gate_.begin() + 1);
    schedule_.steps.push_back(std::move(step));
    return position;
  }

  Schedule& schedule_;
  const model::GemmModel& gemm_;
  const model::Share& share_;
  std::vector<model::Placed> output_;
  bool reads_output_;
  Positions gate_;  // what the feeding thread has waited for, with its latest transfer first
  std::vector<Copy> replicas_;
};

}  // namespace

Schedule spell_out(const model::GemmModel& gemm, const model::GemmPlan& plan) {
  Schedule schedule;
  for (const model::Share& share : plan.shares)
    ShareSpeller(schedule, gemm, share, plan.adds_partial_sums).run();
  return schedule;
}

}  // namespace bench

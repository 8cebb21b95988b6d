#include "blas/gemm_job.hpp"

#include <deque>

#include "blas/planning.hpp"
#include "core/log.hpp"

namespace clquilt::detail {
namespace {

// A tile that is committed safely waits in host memory, this much of it at a time.
constexpr std::int64_t max_commit_bytes = std::int64_t{64} << 20;
// A launch with a smaller extent says little about the device's rate.
constexpr std::int64_t least_timed_extent = 128;

// The first matrix of `part`, given the block of the window around it.
BatchedBlock batched(const Operand& operand, const Box& part, const Block& around) {
  return {around.part({{0, part.rows.size()}, {0, part.cols.size()}}),
          part.batch.size() > 1 ? operand.step.row * around.row_stride + operand.step.col * around.col_stride
                                : 0};
}

// One step along k: its inputs, which must stay until its kernels end.
struct Panel {
  HeldBlock a;
  HeldBlock b;
  CommandList kernels;
  std::optional<RateEstimator::Ticket> ticket;
  double flops = 0;
};

}  // namespace

GemmJob::GemmJob(Engine& engine, std::vector<Access> accesses, const CheckedProduct& product,
                 DeviceState& lead, PlanOptions options, GemmPlan plan)
    : TileJob(product.routine, std::move(accesses), lead, engine.machine.devices),
      engine_(engine),
      product_(product),
      options_(std::move(options)),
      plan_(std::move(plan)),
      progress_(product.routine, product.flops()) {
  if (!plan_.shares.empty() || !product.alpha_factor.is_known() || !product.beta_factor.is_known()) return;
  const TileShape shape{product.c.count, product.c.first.rows, product.c.first.cols,
                        std::max<std::int64_t>(product.k, 1)};
  offer_short_way(product.c.all().volume() * static_cast<double>(shape.depth) * flops_per_term(product.type) *
                  launch_overhead(lead.properties.info.kind == DeviceKind::cpu, shape) /
                  engine.kernels[lead.index()].flops_per_second(product.type));
}

void GemmJob::launch(DeviceLauncher& launcher) {
  const auto whole = [&](const Operand& operand) {
    return batched(operand, operand.all(),
                   *operand.storage->shards()->in_place(operand.around(operand.all()), lead()));
  };
  BlockProduct product{
      product_.alpha,    {}, {}, product_.beta, whole(product_.c), product_.c.count, product_.allow_tf32,
      product_.is_gemv()};
  if (product_.k > 0) {
    product.a = whole(product_.a);
    product.b = whole(product_.b);
  }
  engine_.kernels[lead().index()].launch(launcher, product);
  const Window& c = product_.c.first;
  if (is_lengthy()) time_launch(ticket_for(launcher, {product_.c.count, c.rows, c.cols, product_.k}));
}

TileJob::Assignment GemmJob::assignment() {
  if (!product_.alpha_factor.is_known()) product_.alpha = product_.alpha_factor.read(engine_.machine);
  if (!product_.beta_factor.is_known()) product_.beta = product_.beta_factor.read(engine_.machine);
  if (product_.alpha == 0.0 && std::exchange(product_.k, 0) > 0) plan_ = {};
  const GemmModel model = model_product(product_);
  if (plan_.shares.empty()) {
    plan_ = make_plan(model_machine(engine_, product_.type, Figures::frozen), model,
                      {{lead().index()}, false, options_.tile});
  }
  if (plan_.adds_partial_sums) partial_sums_ = std::make_unique<PartialSums>(product_, plan_.shares.size());
  return {&plan_, options_.devices, model.may_cut_k(), !stream().reproducible};
}

void GemmJob::run(Attempt& attempt) {
  if (partial_sums_) return sum_partially(attempt);
  const Box& box = attempt.task.box;
  const std::complex<double> beta = attempt.task.depth_done > 0 ? 1 : product_.beta;
  const Window window = product_.c.around(box);
  const auto shards = product_.c.storage->shards();
  if (const auto home = shards->in_place(window, attempt.device))
    return stream_panels(attempt, *home, true, beta);

  Transfers& transfers = engine_.machine.transfers;
  const std::vector<Piece> pieces = output_pieces(*shards, box);
  const HeldBlock tile = allocate_tile(attempt.device, product_.output, window);
  if (beta != 0.0) transfers.gather(pieces, tile.block);
  stream_panels(attempt, tile.block, false, beta);

  // With beta == 0, a second try simply overwrites whatever the first one left.
  if (beta != 0.0 && (attempt.has_stand_in || product_.unfinished != nullptr))
    return commit(attempt, *shards, tile.block);
  attempt.repeatable = beta == 0.0;
  transfers.scatter(tile.block, pieces);
  mark_finished(box);
}

void GemmJob::mark_finished(const Box& box) {
  if (product_.unfinished == nullptr) return;
  const std::lock_guard lock(unfinished_mutex_);
  std::vector<Window> rest;
  for (const Window& block : *product_.unfinished)
    std::ranges::copy(subtract(block, {box.rows, box.cols}), std::back_inserter(rest));
  *product_.unfinished = std::move(rest);
}

void GemmJob::finish() {
  if (partial_sums_) std::exchange(partial_sums_, nullptr)->add_into_output(engine_.machine.transfers);
  if (options_.reports_progress) progress_.finish(stream());
}

double GemmJob::element_seconds(const DeviceState& device, std::size_t share) const {
  const double rate = device.rates.flops_per_second(product_.type, elapsed_seconds())
                          .value_or(engine_.kernels[device.index()].flops_per_second(product_.type));
  return static_cast<double>(plan_.shares[share].term_count()) * flops_per_term(product_.type) / rate;
}

double GemmJob::transfer_seconds(const DeviceState& device, const TileTask& task) const {
  const Box& box = task.box;
  const Range terms{0, plan_.shares[task.share].term_count()};
  const double elements =
      Box{box.batch, box.rows, terms}.volume() + Box{box.batch, terms, box.cols}.volume() + 2 * box.volume();
  return elements * static_cast<double>(size_of(product_.output)) / link_rate(device, Figures::measured);
}

void GemmJob::sum_partially(Attempt& attempt) {
  const Box& box = attempt.task.box;
  const Block sum = (*partial_sums_)[attempt.task.share].part({box.rows, box.cols});
  const HeldBlock tile = allocate_tile(attempt.device, sum);
  stream_panels(attempt, tile.block, false, 0);
  engine_.machine.transfers.copy(tile.block, sum);
}

// Each slice that has reached its home leaves the task, so that another device can redo the rest.
void GemmJob::commit(Attempt& attempt, const Shards& shards, const Block& tile) {
  Box& rest = attempt.task.box;
  const Box whole = rest;
  const bool by_rows = tile.is_row_major() || tile.cols == 1;
  Range Box::*const axis = by_rows ? &Box::rows : &Box::cols;
  // The planner keeps a tile of several matrices small.
  const std::int64_t slices = whole.batch.size() > 1 ? 1 : ceil_div(tile.bytes(), max_commit_bytes);
  while ((rest.*axis).size() > 0) {
    Box slice = rest;
    slice.*axis = (rest.*axis).part(0, ceil_div((whole.*axis).size(), slices));
    const Block part =
        slices == 1
            ? tile
            : tile.part({slice.rows.shifted(-whole.rows.begin), slice.cols.shifted(-whole.cols.begin)});
    engine_.machine.transfers.commit(part, output_pieces(shards, slice), [&] { attempt.repeatable = false; });
    mark_finished(slice);
    (rest.*axis).begin = (slice.*axis).end;
    attempt.repeatable = true;
  }
}

RateEstimator::Ticket GemmJob::ticket_for(const DeviceLauncher& launcher, const TileShape& shape) const {
  const bool tells_rate =
      std::min({shape.rows, shape.cols, shape.depth}) >= least_timed_extent && !product_.allow_tf32;
  const double flops = Box{{0, shape.batch}, {0, shape.rows}, {0, shape.cols}}.volume() *
                       static_cast<double>(shape.depth) * flops_per_term(product_.type);
  const bool is_cpu = launcher.device().info.kind == DeviceKind::cpu;
  return launcher.state().rates.queued(product_.type, tells_rate ? flops * launch_overhead(is_cpu, shape) : 0,
                                       launcher.started_at());
}

void GemmJob::stream_panels(Attempt& attempt, const Block& c, bool in_place, std::complex<double> beta) {
  DeviceState& device = attempt.device;
  TileTask& task = attempt.task;
  const Box& box = task.box;
  const Share& share = plan_.shares[task.share];
  const auto fetch = [&](const Operand& operand, const Box& part, bool keeps, HeldBlock& held) {
    // A replica of a window with gaps could go stale unnoticed, if this very product writes into them.
    held = operand.storage->fetch(operand.around(part), device, keeps && !operand.has_gaps(part));
    return batched(operand, part, held.block);
  };
  const auto await = [&](Panel& panel) {
    const double since = elapsed_seconds();
    panel.kernels.wait();
    if (panel.ticket) device.rates.awaited(*panel.ticket, since, elapsed_seconds());
    panel.a = panel.b = {};
    if (options_.reports_progress) progress_.advance(stream(), panel.flops);
  };

  std::deque<Panel> panels;
  const std::int64_t first_term = task.depth_done;
  const std::int64_t last_term = share.terms.back().end;
  std::int64_t term = first_term;  // those before it have been launched
  bool sums_are_sound = true;      // no failure has touched c
  std::optional<Failure> failure = failure_of([&] {
    do {
      const Range depth = share.panel_from(term, task.depth);
      Panel& panel = panels.emplace_back();
      BlockProduct step{product_.alpha,
                        {},
                        {},
                        term == first_term ? beta : 1,
                        batched(product_.c, box, c),
                        box.batch.size(),
                        product_.allow_tf32,
                        product_.is_gemv()};
      if (depth.size() > 0) {
        step.a = fetch(product_.a, {box.batch, box.rows, depth}, share.walk.keeps_a, panel.a);
        step.b = fetch(product_.b, {box.batch, depth, box.cols}, share.walk.keeps_b, panel.b);
      }
      attempt.on_first_inputs();
      DeviceLauncher launcher(device, panel.kernels);
      if (auto refused = failure_of([&] { engine_.kernels[device.index()].launch(launcher, step); })) {
        sums_are_sound = !launcher.wrote_output();
        refused->raise();
      }
      term = depth.end;
      panel.ticket = ticket_for(launcher, {box.batch.size(), box.rows.size(), box.cols.size(), depth.size()});
      panel.flops = box.volume() * static_cast<double>(depth.size()) * flops_per_term(product_.type);
      // The next panels are fetched while this one is multiplied.
      if (panels.size() == panels_in_flight && term < last_term) {
        await(panels.front());
        panels.pop_front();
      }
    } while (term < last_term);
    attempt.on_fed();
  });
  for (Panel& panel : panels) {
    auto broken = failure_of([&] { await(panel); });
    sums_are_sound = sums_are_sound && !broken;
    if (!failure) failure = std::move(broken);
  }
  if (!failure) return;
  // In place, the old values of c are gone. The tile can only go on from where it stopped.
  if (in_place && beta != 0.0) {
    attempt.repeatable = sums_are_sound;
    task.depth_done = term;
  }
  failure->raise();
}

// In the indices of the window around the box, and without the gaps of a batch, which must not be written.
std::vector<Piece> GemmJob::output_pieces(const Shards& shards, const Box& box) const {
  const Operand& c = product_.c;
  if (!c.has_gaps(box)) return shards.pieces(c.around(box));
  std::vector<Piece> pieces;
  for (std::int64_t index = 0; index < box.batch.size(); ++index) {
    for (Piece piece : shards.pieces(c.around({box.batch.part(index, 1), box.rows, box.cols}))) {
      piece.part = {piece.part.rows.shifted(index * c.step.row), piece.part.cols.shifted(index * c.step.col)};
      pieces.push_back(piece);
    }
  }
  return pieces;
}

}  // namespace clquilt::detail

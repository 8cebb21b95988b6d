#include "blas/gemm_job.hpp"

#include <deque>

namespace clquilt::detail {
namespace {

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
};

}  // namespace

GemmJob::GemmJob(Engine& engine, std::vector<Access> accesses, const CheckedProduct& product,
                 DeviceState& lead, PlanOptions options, GemmPlan plan)
    : TileJob("gemm", std::move(accesses), lead, engine.machine.devices),
      engine_(engine),
      product_(product),
      options_(std::move(options)),
      plan_(std::move(plan)) {
  if (!plan_.shares.empty()) return;
  offer_short_way(product.flops() / engine.kernels[lead.index()].flops_per_second(product.type));
}

void GemmJob::launch(DeviceLauncher& launcher) {
  const auto whole = [&](const Operand& operand) {
    return batched(operand, operand.all(),
                   *operand.storage->shards()->in_place(operand.around(operand.all()), lead()));
  };
  BlockProduct product{product_.alpha,     {}, {}, product_.beta, whole(product_.c), product_.c.count,
                       product_.allow_tf32};
  if (product_.k > 0) {
    product.a = whole(product_.a);
    product.b = whole(product_.b);
  }
  engine_.kernels[lead().index()].launch(launcher, product);
}

TileJob::Assignment GemmJob::assignment() {
  const GemmModel model = model_product(product_);
  if (plan_.shares.empty()) {
    plan_ = make_plan(model_machine(engine_, product_.type), model, {{lead().index()}, false, options_.tile});
  }
  return {std::move(plan_), options_.devices, model.may_cut_k()};
}

void GemmJob::run(Attempt& attempt) {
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
  if (beta != 0.0 && attempt.has_stand_in) {
    transfers.commit(tile.block, pieces, [&] { attempt.repeatable = false; });
  } else {
    attempt.repeatable = beta == 0.0;
    transfers.scatter(tile.block, pieces);
  }
}

void GemmJob::stream_panels(Attempt& attempt, const Block& c, bool in_place, std::complex<double> beta) {
  DeviceState& device = attempt.device;
  TileTask& task = attempt.task;
  const Box& box = task.box;
  const auto fetch = [&](const Operand& operand, const Box& part, HeldBlock& held) {
    // A replica of a window with gaps could go stale unnoticed, if this very product writes into them.
    held = operand.storage->fetch(operand.around(part), device, !operand.has_gaps(part));
    return batched(operand, part, held.block);
  };

  std::deque<Panel> panels;
  const std::int64_t first_term = task.depth_done;
  std::int64_t term = first_term;  // those before it have been launched
  bool sums_are_sound = true;      // no failure has touched c
  std::optional<Failure> failure = failure_of([&] {
    do {
      const Range depth = Range{term, product_.k}.part(0, task.depth);
      Panel& panel = panels.emplace_back();
      BlockProduct step{product_.alpha,
                        {},
                        {},
                        term == first_term ? beta : 1,
                        batched(product_.c, box, c),
                        box.batch.size(),
                        product_.allow_tf32};
      if (depth.size() > 0) {
        step.a = fetch(product_.a, {box.batch, box.rows, depth}, panel.a);
        step.b = fetch(product_.b, {box.batch, depth, box.cols}, panel.b);
      }
      attempt.on_first_inputs();
      DeviceLauncher launcher(device, panel.kernels);
      if (auto refused = failure_of([&] { engine_.kernels[device.index()].launch(launcher, step); })) {
        sums_are_sound = !launcher.wrote_output();
        refused->raise();
      }
      term = depth.end;
      // The next panel is fetched while this one is multiplied.
      if (panels.size() > 1 && term < product_.k) {
        panels.front().kernels.wait();
        panels.pop_front();
      }
    } while (term < product_.k);
    attempt.on_fed();
  });
  for (const Panel& panel : panels) {
    auto broken = failure_of([&] { panel.kernels.wait(); });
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

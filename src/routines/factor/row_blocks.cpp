#include "routines/factor/row_blocks.hpp"

#include "routines/factor/qr.hpp"

namespace clquilt::detail {
namespace {

// Of nearly equal size.
std::vector<Range> blocks_of(Range rows, std::int64_t most_rows) {
  const std::int64_t count = ceil_div(rows.size(), most_rows);
  const auto start = [&](std::int64_t index) {
    return rows.begin + index * (rows.size() / count) + std::min(index, rows.size() % count);
  };
  std::vector<Range> blocks;
  for (std::int64_t index = 0; index < count; ++index) blocks.push_back({start(index), start(index + 1)});
  return blocks;
}

}  // namespace

// The top square stays as it is, and each block below it is factored as Qᵢ Rᵢ. Then the panel is D S, where
// D = diag(1, Q₁, Q₂, ...), and S is the stack of the square and the Rᵢ. D leaves the top rows alone, so if S
// has the reflectors V, the panel has the reflectors D V, with the same tau and the same R.
void factor_by_row_blocks(Sequence& outer, const Panels& panels, const Operand& panel, const Operand& tau) {
  const Range top{0, panel.cols()};
  const std::vector<Range> blocks = blocks_of({top.end, panel.rows()}, panels.most_rows());
  const Workspace stack = outer.workspace(panel, panel.type, (std::ssize(blocks) + 1) * top.end, top.end);
  const Workspace taus = outer.workspace(panel, panel.type, stack.rows(), 1);

  copy(outer, panel(top), stack(top));
  for (Range own = top; const Range rows : blocks) {
    own = own.shifted(top.end);
    outer.group({updates(panel(rows)), overwrites(taus(own)), overwrites(stack(own))},
                panels.cost(panel(rows), 2 * lu_flops(panel(rows))),
                [=](Sequence& run, const Operand& block, const Operand& its_tau, const Operand& r) {
                  qr(run, panels, block, its_tau);
                  fill(run, r, 0);
                  copy(run, block(top), r, {Band::of(Uplo::upper)});
                });
  }
  qr(outer, panels, stack, tau);
  copy(outer, stack(top), panel(top));
  for (Range own = top; const Range rows : blocks) {
    own = own.shifted(top.end);
    outer.group({updates(panel(rows)), reads_once(taus(own)), reads_once(stack(own))},
                panels.cost(panel(rows), 2 * lu_flops(panel(rows))),
                [=](Sequence& run, const Operand& block, const Operand& its_tau, const Operand& v) {
                  const ReflectorSpace reflectors =
                      reflectors_of(run, panels, block, its_tau, block, panels.most_rows());
                  copy(run, v, block(top));
                  fill(run, block(after(top)), 0);
                  reflect(run, Order::backwards, reflectors, block);
                });
  }
}

TallReflectors::TallReflectors(Sequence& run, const Panels& panels, const Operand& panel, const Operand& tau,
                               const Operand& near)
    : block_rows_(panels.most_rows()),
      panel_(panel),
      tau_(tau),
      top_{0, panel.cols()},
      square_(reflectors_of(run, panels, panel(top_), tau, near, panels.width())) {
  const Workspace gram = run.workspace(near, panel.type, top_.end, top_.end);
  run.multiply({.a = panel(after(top_)).h(), .b = panel(after(top_)), .c = gram});
  apply(run, {.operation = ElementwiseOperation::add_product,
              .z = square_.m,
              .x = tau.conj(),
              .y = gram,
              .alpha = 1});
}

void TallReflectors::weigh(Sequence& run, Order order, const Operand& products) const {
  const auto scale_rows = [&](const Operand& factors) {
    apply(run, {.operation = ElementwiseOperation::multiply, .z = products, .x = factors, .y = products});
  };
  if (order == Order::forwards) {
    scale_rows(tau_.conj());
    return solve_triangular(run, Uplo::lower, Diag::unit, square_.m, products);
  }
  solve_triangular(run, Uplo::upper, Diag::unit, square_.m.h(), products);
  scale_rows(tau_);
}

void TallReflectors::reflect(Sequence& run, Order order, const Operand& columns) const {
  const Workspace space =
      run.workspace(square_.v, columns.type, top_.end, std::min(columns.cols(), block_rows_));
  for (const Range cols : runs_of({0, columns.cols()}, space.cols())) {
    const Operand c = columns(all, cols);
    const Operand w = space(all, {0, cols.size()});
    run.multiply({.a = panel_(after(top_)).h(), .b = c(after(top_)), .c = w});
    run.multiply({.a = square_.v.h(), .b = c(top_), .beta = 1, .c = w});
    weigh(run, order, w);
    subtract_product(run, square_.v, w, c(top_));
    subtract_product(run, panel_(after(top_)), w, c(after(top_)));
  }
}

void TallReflectors::form_q(Sequence& outer) const {
  const Workspace weights = outer.workspace(square_.v, panel_.type, top_.end, top_.end);
  copy(outer, square_.v.h(), weights);
  weigh(outer, Order::backwards, weights);
  fill(outer, panel_(top_), 0);
  fill(outer, panel_(top_).diagonal(), 1);
  subtract_product(outer, square_.v, weights, panel_(top_));
  for (const Range rows : blocks_of({top_.end, panel_.rows()}, block_rows_)) {
    const Cost cost{product_flops(panel_.type, rows.size(), top_.end, top_.end),
                    static_cast<std::int64_t>(panel_(rows).bytes())};
    outer.group({updates(panel_(rows)), reads(weights)}, cost,
                [](Sequence& run, const Operand& block, const Operand& w) {
                  const Workspace v = run.workspace_like(block);
                  copy(run, block, v);
                  run.multiply({.alpha = -1, .a = v, .b = w, .c = block});
                });
  }
}

}  // namespace clquilt::detail

// getrf.
#include "routines/factor/lu.hpp"

#include <clquilt/lapack.hpp>

#include "routines/factor/info.hpp"

namespace clquilt::detail {

// On a GPU, a strip's board takes up to two more panels.
Panels lu_panels(const Sequence& run, const Operand& a) {
  const std::int64_t copies = run.is_on_gpu(a) ? 3 : 2;
  return {run, a, {.width = Panels::greatest_width(run, a), .copies = copies, .strip_width = lu_width}};
}

void exchange_rows(Sequence& run, const Operand& pivots, std::int64_t first, Order order, const Operand& a) {
  if (pivots.empty()) return;
  for (const Rect& patch : run.patches({a}, {.keeps_columns_whole = true})) {
    run.kernel({updates(a(patch)), reads(pivots)},
               [=](Launcher& launcher, const Block& columns, const Block& rows) {
                 launch_exchange(launcher, rows, first, order, columns);
               });
  }
}

namespace {

// Applies factored columns to columns on their right. Row 0 of both has the number `first` in the pivots.
void update_lu(Sequence& outer, const Operand& factored, const Operand& their_pivots, std::int64_t first,
               const Operand& columns) {
  outer.group({updates(columns), reads(factored), reads(their_pivots)},
              {product_flops(columns.type, columns.rows(), columns.cols(), factored.cols())},
              [first](Sequence& run, const Operand& a, const Operand& l, const Operand& pivots) {
                const Range top{0, l.cols()};
                exchange_rows(run, pivots, first, Order::forwards, a);
                solve_triangular(run, Uplo::lower, Diag::unit, l(top), a(top));  // U12 = L11⁻¹ A12
                subtract_product(run, l(after(top)), a(top), a(after(top)));     // A22 -= L21 U12
              });
}

}  // namespace

void lu(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_pivots,
        std::int64_t first) {
  panels.group(outer, {updates(columns), overwrites(their_pivots)}, lu_flops(columns),
               [panels, first](Sequence& run, const Operand& a, const Operand& pivots) {
                 const auto launch = [&](Launcher& launcher, const Block& strip, const Block& rows) {
                   return launch_lu_strip(launcher, waits_for(run, a), strip, rows, first);
                 };
                 if (panels.is_strip(run, a) && run.try_kernel(launch, a, pivots)) return;
                 const auto update = [&](Range source, Range target) {
                   update_lu(run, a(from(source), source), pivots(source), first + source.begin,
                             a(from(source), target));
                 };
                 const std::vector<PanelStep> steps = panels.steps(run, a);
                 for (const auto& [last, urgent, now, rest] : steps) {
                   update(last, urgent);
                   lu(run, panels, a(from(now), now), pivots(now), first + now.begin);
                   run.broadcast({a(from(now), now), pivots(now)}, a(all, after(now)));
                   for (const Range cols : rest) update(last, cols);
                 }
                 // L takes the exchanges of the columns on its right.
                 for (const PanelStep& step : steps)
                   exchange_rows(run, pivots(after(step.now)), first + step.now.end, Order::forwards,
                                 a(after(step.now), step.now));
               });
}

void getrf(const Stream& stream, const View& a_view, const View& pivots_view, const View* info_view) {
  Call call(stream, "getrf");
  const Operand its_pivots = call.output("pivots", pivots_view);
  const Operand matrix = call.output("a", a_view);
  check_one_per_step(call, its_pivots, matrix);
  const Info info(call, info_view);
  call.use_full_precision();
  call.avoid_full_devices(matrix);
  call.run(matrix.type, lu_flops(matrix), [&](Sequence& outer) {
    const Panels panels = lu_panels(outer, matrix);
    outer.group({updates(matrix), overwrites(its_pivots), overwrites(info.operand())},
                panels.cost(matrix, lu_flops(matrix)),
                [panels](Sequence& run, const Operand& a, const Operand& pivots, const Operand& failing) {
                  lu(run, panels, a, pivots);
                  find_failure(run, a.diagonal(), std::nullopt, a, failing);
                });
  });
  info.throw_if_failed(singular);
}

}  // namespace clquilt::detail

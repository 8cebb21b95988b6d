// getrf, getrs and solve.
#include "kernels/factor/factors.hpp"
#include "routines/factor/panels.hpp"
#include "routines/factor/solver.hpp"

namespace clquilt::detail {
namespace {

constexpr std::string_view singular = "a is singular: the pivot of {} {} is 0";

// On a GPU, wider panels save launches that it would wait for.
Panels lu_panels(const Sequence& run, const Operand& a) {
  return {run, a, {.width = run.is_on_gpu(a) ? 1024 : 256, .copies = 2, .strip_width = strip_width}};
}

// Exchanges each row i of a with row pivots[i] - first.
void exchange_rows(Sequence& run, const Operand& pivots, std::int64_t first, Order order, const Operand& a) {
  if (pivots.empty()) return;
  for (const Rect& patch : run.patches({a}, {.keeps_columns_whole = true})) {
    run.kernel({updates(a(patch)), reads(pivots)},
               [=](Launcher& launcher, const Block& columns, const Block& rows) {
                 launch_exchange(launcher, rows, first, order, columns);
               });
  }
}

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

// A = P L U. Row 0 has the number `first` in the pivots.
void lu(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_pivots,
        std::int64_t first = 0) {
  panels.group(outer, {updates(columns), overwrites(their_pivots)}, lu_flops(columns),
               [panels, first](Sequence& run, const Operand& a, const Operand& pivots) {
                 if (panels.is_strip(run, a)) {
                   const bool may_use_ptx = run.has_own_nvidia_gpu(a.type);
                   return run.kernel({updates(a), overwrites(pivots)},
                                     [=](Launcher& launcher, const Block& strip, const Block& rows) {
                                       launch_lu_strip(launcher, strip, rows, first, may_use_ptx);
                                     });
                 }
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

// b = U⁻¹ L⁻¹ Pᵀ b, or on the right b = b U⁻¹ L⁻¹ Pᵀ.
void solve_lu(Sequence& run, Side side, const Operand& factors, const Operand& pivots, const Operand& b) {
  if (side == Side::left) {
    exchange_rows(run, pivots, 0, Order::forwards, b);
    solve_triangular(run, Uplo::lower, Diag::unit, factors, b);
    return solve_triangular(run, Uplo::upper, Diag::non_unit, factors, b);
  }
  solve_triangular(run, Uplo::lower, Diag::non_unit, factors.t(), b.t());
  solve_triangular(run, Uplo::upper, Diag::unit, factors.t(), b.t());
  exchange_rows(run, pivots, 0, Order::backwards, b.t());
}

// A step that fails, and so leaves b without a result, if a pivot is no row.
void check_pivots(Sequence& run, const Operand& pivots, const Operand& b) {
  run.on_host({updates(b), reads(pivots)}, [pivots](Machine& machine) {
    const HostValues values(ElementType::int64, pivots.rows(), 1);
    read_elements(machine, pivots, values);
    for (std::int64_t row = 0; row < pivots.rows(); ++row) {
      const double pivot = values.get(row, 0).real();
      if (pivot < 0 || pivot >= static_cast<double>(pivots.rows()))
        reject("pivots[{}] is {:.0f}, but the rows of a count from 0 to {}", row, pivot, pivots.rows() - 1);
    }
  });
}

Solver::Method lu_method(const Sequence& outer, const Operand& matrix, const Operand& /*b*/) {
  const Panels panels = lu_panels(outer, matrix);
  return {panels.cost(matrix, 0),
          [panels](Sequence& run, const Operand& a, const Operand& b, const Operand& x, const Operand& info) {
            const Workspace factors = run.workspace_like(a);
            const Workspace pivots = run.workspace(factors, ElementType::int64, a.rows(), 1);
            copy(run, a, factors);
            lu(run, panels, factors, pivots);
            copy(run, b, x);
            solve_lu(run, Side::left, factors, pivots, x);
            find_failure(run, factors.diagonal(), std::nullopt, x, info);
          }};
}

}  // namespace

void getrf(const Stream& stream, const View& a_view, const View& pivots_view, const View* info_view) {
  Call call(stream, "getrf");
  const Operand pivots = call.output("pivots", pivots_view);
  const Operand a = call.output("a", a_view);
  check_one_per_step(call, pivots, a);
  const Info info(call, info_view);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(a.type, lu_flops(a), [&](Sequence& run) {
    lu(run, lu_panels(run, a), a, pivots);
    find_failure(run, a.diagonal(), std::nullopt, a, info.operand());
  });
  info.throw_if_failed(singular);
}

void getrs(const Stream& stream, Side side, const View& a_view, const View& pivots_view, const View& b_view) {
  Call call(stream, "getrs");
  const Operand a = call.input("a", a_view);
  const Operand pivots = call.input("pivots", pivots_view);
  const Operand b = call.output("b", b_view);
  call.check_square_fits(side, a, b);
  check_one_per_step(call, pivots, a);
  call.use_full_precision();
  call.run(b.type, product_flops(b.type, b.rows(), b.cols(), a.rows()), [&](Sequence& run) {
    check_pivots(run, pivots, b);
    solve_lu(run, side, a, pivots, b);
  });
}

View solve(const Stream& stream, const System& system) {
  return solve_system(stream, system,
                      {.routine = "solve", .failure = singular, .factor_flops = 1, .method_for = lu_method});
}

}  // namespace clquilt::detail

// getrs and solve.
#include "routines/factor/lu.hpp"
#include "routines/factor/solver.hpp"

namespace clquilt::detail {
namespace {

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

// With an Op, the side is the left.
void run_getrs(const Stream& stream, Side side, Op op, const View& a_view, const View& pivots_view,
               const View& b_view) {
  Call call(stream, "getrs");
  const Operand a = call.input("a", a_view);
  const Operand pivots = call.input("pivots", pivots_view);
  const Operand b = call.output("b", b_view);
  call.check_square_fits(side, a, b);
  check_one_per_step(call, pivots, a);
  call.use_full_precision();
  call.run(b.type, product_flops(b.type, b.rows(), b.cols(), a.rows()), [&](Sequence& run) {
    check_pivots(run, pivots, b);
    if (op == Op::none) return solve_lu(run, side, a, pivots, b);
    solve_lu(run, Side::right, a, pivots, op == Op::transpose ? b.t() : b.h());  // op(x) a = op(b)
  });
}

}  // namespace

void getrs(const Stream& stream, Side side, const View& a, const View& pivots, const View& b) {
  run_getrs(stream, side, Op::none, a, pivots, b);
}

void getrs(const Stream& stream, Op op, const View& a, const View& pivots, const View& b) {
  run_getrs(stream, Side::left, op, a, pivots, b);
}

View solve(const Stream& stream, const System& system) {
  return solve_system(stream, system,
                      {.routine = "solve", .failure = singular, .factor_flops = 1, .method_for = lu_method});
}

}  // namespace clquilt::detail

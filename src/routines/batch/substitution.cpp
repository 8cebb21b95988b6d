// trsm on batches, and the substitution of the other solvers. A triangle is halved down to blocks that one
// kernel takes, and the rest is products.
#include "routines/batch/substitution.hpp"

#include <clquilt/batch_solvers.hpp>

#include "routines/batch/arguments.hpp"
#include "routines/factor/lu.hpp"

namespace clquilt::detail {
namespace {

using Solve = MemberSolve<Operand>;

void launch_solve(Sequence& run, const Solve& solve) {
  MemberSolve<Members> launch{.x = run.members_of(solve.x),
                              .b = std::nullopt,
                              .first = solve.first,
                              .exchanges_last = solve.exchanges_last};
  if (solve.b) launch.b = run.members_of(*solve.b);
  if (solve.pivots) launch.pivots = run.members_of(*solve.pivots);
  if (solve.lower) launch.lower = {run.members_of(solve.lower->matrix), solve.lower->diag};
  if (solve.upper) launch.upper = {run.members_of(solve.upper->matrix), solve.upper->diag};
  run.enqueue([&](Launcher& launcher) { launch_member_solve(launcher, launch); });
}

// A solve with no triangle.
void move_rows(Sequence& run, const Solve& solve) {
  const Operand& x = solve.x;
  const bool is_in_place =
      solve.b && solve.b->storage == x.storage && solve.b->memory == x.memory && solve.b->window == x.window;
  if (is_in_place && !solve.pivots) return;
  if (run.is_in_task()) return launch_solve(run, solve);
  if (!solve.b) {
    fill(run, x, 0);
    fill(run, x.diagonal(), 1);
  } else if (!is_in_place) {
    copy(run, *solve.b, x);
  }
  if (solve.pivots)
    exchange_rows(run, *solve.pivots, solve.first, solve.exchanges_last ? Order::backwards : Order::forwards,
                  x);
}

std::int64_t rows_at_once(const Sequence& run, const Operand& x) {
  return member_solve_rows(run.device_near(x).properties, x.type, x.cols());
}

// x = inverse(a) x.
void solve_triangles(Sequence& run, Uplo uplo, Diag diag, const Operand& a, const Operand& x) {
  if (!run.is_in_task()) return solve_triangular(run, uplo, diag, a, x);
  if (x.rows() <= rows_at_once(run, x)) {
    Solve solve{.x = x};
    (uplo == Uplo::lower ? solve.lower : solve.upper) = {a, diag};
    return launch_solve(run, solve);
  }
  auto [first, last] = halves(a.rows(), rows_at_once(run, x));
  if (uplo == Uplo::upper) std::swap(first, last);
  solve_triangles(run, uplo, diag, a(first, first), x(first));
  subtract_product(run, a(last, first), x(first), x(last));
  solve_triangles(run, uplo, diag, a(last, last), x(last));
}

}  // namespace

void solve_members(Sequence& run, const Solve& solve) {
  const Operand& x = solve.x;
  if (x.empty()) return;
  if (!solve.lower && !solve.upper) return move_rows(run, solve);
  if (run.is_in_task() && x.rows() <= rows_at_once(run, x)) return launch_solve(run, solve);
  move_rows(run, {.x = x,
                  .b = solve.b,
                  .pivots = solve.exchanges_last ? std::nullopt : solve.pivots,
                  .first = solve.first});
  if (solve.lower) solve_triangles(run, Uplo::lower, solve.lower->diag, solve.lower->matrix, x);
  if (solve.upper) solve_triangles(run, Uplo::upper, solve.upper->diag, solve.upper->matrix, x);
  if (solve.exchanges_last)
    move_rows(run, {.x = x, .pivots = solve.pivots, .first = solve.first, .exchanges_last = true});
}

void trsm(const Stream& stream, Side side, Uplo uplo, Diag diag, const ScalarArgument& alpha_argument,
          const BatchView& a_view, const BatchView& b_view) {
  Call call(stream, "trsm");
  const Operand a = call.input("a", a_view);
  const Operand b = call.output("b", b_view);
  call.check_square_fits(side, a, b);
  call.check_members(a, b);
  const Coefficient alpha = call.scalar("alpha", alpha_argument, b.type);
  // On the right, transposing everything brings a to the left.
  const bool is_left = side == Side::left;
  const Uplo left_uplo = (uplo == Uplo::lower) == is_left ? Uplo::lower : Uplo::upper;
  const Operand x = is_left ? b : b.t();
  run_on_members(call, x, solve_flops(x) / 2, [&](Sequence& outer, Cost each) {
    // A device task cannot wait for a scalar.
    const bool scales_first = !alpha.is_known() || alpha.value == 0.0;
    if (scales_first) scale(outer, alpha, b);
    if (alpha.value == 0.0) return;
    outer.by_members({updates(x), reads(is_left ? a : a.t())}, each, suits_kernels(x),
                     [=, factor = scales_first ? 1 : alpha](Sequence& run, const Operand& sides,
                                                            const Operand& triangles) {
                       scale(run, factor, sides);
                       solve_triangles(run, left_uplo, diag, triangles, sides);
                     });
  });
}

}  // namespace clquilt::detail

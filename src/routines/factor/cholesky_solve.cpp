// potrs and solve_positive_definite.
#include "routines/factor/cholesky.hpp"
#include "routines/factor/solver.hpp"

namespace clquilt::detail {
namespace {

// b = L⁻ᴴ L⁻¹ b.
void solve_cholesky(Sequence& run, const Operand& l, const Operand& b) {
  solve_triangular(run, Uplo::lower, Diag::non_unit, l, b);
  solve_triangular(run, Uplo::upper, Diag::non_unit, l.h(), b);
}

Solver::Method cholesky_method(const Sequence& outer, const Operand& matrix, const Operand& /*b*/) {
  const Panels panels = cholesky_panels(outer, matrix);
  return {panels.cost(matrix, 0),
          [panels](Sequence& run, const Operand& a, const Operand& b, const Operand& x, const Operand& info) {
            const Workspace l = run.workspace_like(a);
            copy(run, a, l, {lower});
            cholesky(run, panels, l);
            copy(run, b, x);
            solve_cholesky(run, l, x);
            find_failure(run, l.diagonal(), 0, x, info);
          }};
}

}  // namespace

void potrs(const Stream& stream, Uplo uplo, const View& a_view, const View& b_view) {
  Call call(stream, "potrs");
  const Operand a = call.input("a", a_view, Band::of(uplo));
  const Operand b = call.output("b", b_view);
  call.check_square_fits(Side::left, a, b);
  call.use_full_precision();
  call.run(b.type, product_flops(b.type, b.rows(), b.cols(), a.rows()),
           [&](Sequence& run) { solve_cholesky(run, as_lower(uplo, a), b); });
}

View solve_positive_definite(const Stream& stream, const System& system) {
  return solve_system(stream, system,
                      {.routine = "solve_positive_definite",
                       .failure = not_positive,
                       .band = lower,
                       .factor_flops = 0.5,
                       .method_for = cholesky_method});
}

}  // namespace clquilt::detail

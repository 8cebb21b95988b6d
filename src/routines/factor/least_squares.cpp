// least_squares, with its scaling and its rank test.
#include <cmath>

#include "routines/factor/qr.hpp"
#include "routines/factor/solver.hpp"

namespace clquilt::detail {
namespace {

// The powers of two that keep a system's QR factorization from overflow and underflow. Usually all are 1.
class Scales {
 public:
  enum class Of { a, b, x };

  Scales(Sequence& run, const Operand& a, const Operand& b)
      : values_(run.workspace(a, real_type(a.type), a.empty() ? 0 : 3, 1)) {
    if (a.empty()) return;
    reduce(run, Reduction::largest_modulus, a, {}, value(Of::a));
    reduce(run, Reduction::largest_modulus, b.empty() ? a : b, {}, value(Of::b));
    run.kernel({updates(values_)}, launch_scales);
  }

  void multiply(Sequence& run, Of which, const Operand& matrix) const {
    Coefficient factor(NAN);
    factor.element = value(which);
    if (!values_.empty()) multiply_by(run, factor, matrix);
  }

 private:
  Operand value(Of which) const { return values_(Range{0, 1}.shifted(static_cast<std::int64_t>(which))); }

  Workspace values_;
};

// Finds the first column of A = Q R that depends on those before it, to working precision.
//
// Scale the columns of R to length 1, with D. Column j of (R D⁻¹)⁻¹ then has the length 1 / s, where s is the
// least relative change to columns 0 to j that makes j their combination. Unlike R's diagonal, that also sees
// a column which is the small difference of large ones. Solving Rᴴ Y = D G for a few random columns G
// estimates all of these lengths at once.
void find_dependent_column(Sequence& run, const Operand& factors, const Operand& x, const Operand& info) {
  const Operand r = factors(Range{0, factors.cols()});
  const Workspace y = run.workspace(r, r.type, r.cols(), rank_probes);
  const auto pass_over = [&](RankPass pass, const Operand& columns) {
    for (const Rect& patch : run.patches({columns}, {.keeps_columns_whole = true})) {
      const Operand own = y(patch.cols).t();
      run.kernel({reads_once(columns(patch)), pass == RankPass::set_probes ? overwrites(own) : updates(own)},
                 [pass, height = factors.rows(), first = patch.cols.begin](
                     Launcher& launcher, const Block& read, const Block& probes) {
                   launch_rank(launcher, pass, height, read, first, probes);
                 });
    }
  };
  pass_over(RankPass::set_probes, r);
  solve_triangular(run, Uplo::lower, Diag::non_unit, r.h(), y);
  pass_over(RankPass::measure_probes, r.diagonal().t());
  find_failure(run, y(all, {0, 1}), needs_double(r.type) ? 0x1p-53 : 0x1p-24, x, info);
}

Solver::Method qr_method(const Sequence& outer, const Operand& matrix, const Operand& right_sides) {
  const bool is_wide = matrix.rows() < matrix.cols();
  const Operand tall = is_wide ? matrix.h() : matrix;
  const Panels panels = qr_panels(outer, tall);
  const Panels applied = panels_to_apply(outer, tall, right_sides);
  return {panels.cost(tall, 0),
          [=](Sequence& run, const Operand& a, const Operand& b, const Operand& x, const Operand& info) {
            const Workspace factors = run.workspace_like(is_wide ? a.h() : a);
            const Workspace tau = run.workspace(factors, a.type, factors.cols(), 1);
            const Range top{0, factors.cols()};
            copy(run, is_wide ? a.h() : a, factors);
            const Scales scales(run, factors, b);
            scales.multiply(run, Scales::Of::a, factors);
            qr(run, panels, factors, tau);
            if (is_wide) {  // aᴴ = Q R, and x = Q R⁻ᴴ b
              copy(run, b, x(top));
              scales.multiply(run, Scales::Of::b, x(top));
              fill(run, x(after(top)), 0);
              solve_triangular(run, Uplo::lower, Diag::non_unit, factors(top).h(), x(top));
              apply_q(run, applied, Order::backwards, factors, tau, x);
            } else {  // a = Q R, and x = R⁻¹ Qᴴ b
              const Workspace reflected = run.workspace_like(b);
              copy(run, b, reflected);
              scales.multiply(run, Scales::Of::b, reflected);
              apply_q(run, applied, Order::forwards, factors, tau, reflected);
              copy(run, reflected(top), x);
              solve_triangular(run, Uplo::upper, Diag::non_unit, factors(top), x);
            }
            scales.multiply(run, Scales::Of::x, x);
            find_dependent_column(run, factors, x, info);
          }};
}

}  // namespace

View least_squares(const Stream& stream, const System& system) {
  return solve_system(
      stream, system,
      {.routine = "least_squares",
       .failure = "a is rank-deficient: {} {} depends on those before it, to working precision; "
                  "minimum_norm solves such a system",
       .needs_square = false,
       .factor_flops = 2,
       .method_for = qr_method});
}

}  // namespace clquilt::detail

// rcond.
#include <clquilt/lapack.hpp>

#include <cmath>
#include <random>

#include "routines/factor/panels.hpp"
#include "routines/factor/scaled_lu.hpp"

namespace clquilt::detail {
namespace {

// A lower bound on the 1-norm of B = U⁻¹ L⁻¹, which has the columns of A⁻¹ in another order. This is Hager's
// ascent, on several vectors at once as Higham and Tisseur do it: the largest rows of Bᴴ sign(B X) name the
// columns of B to try next. The count of ascents is fixed, so all steps are queued at once.
//
// The devices solve, and the host looks only at the few vectors.
class InverseNorm {
 public:
  InverseNorm(Call& call, const Operand& a)
      : x_(a.type, a.rows(), std::min(a.rows(), vectors)),
        y_(a.type, a.rows(), std::min(a.rows(), vectors)),
        x_operand_(call.output_on_host("x", x_)),
        y_operand_(call.output_on_host("y", y_)),
        is_tried_(static_cast<std::size_t>(a.rows())) {}

  void estimate(Sequence& run, const Operand& factors) {
    const Workspace z = run.workspace(factors, factors.type, rows(), cols());
    // y = (upper)⁻¹ (lower)⁻¹ x, from which the host makes the next x.
    const auto solve_then = [&](const Operand& triangles, Diag lower_diag, Diag upper_diag,
                                void (InverseNorm::*next)()) {
      copy(run, x_operand_, z);
      solve_triangular(run, Uplo::lower, lower_diag, triangles, z);
      solve_triangular(run, Uplo::upper, upper_diag, triangles, z);
      copy(run, z, y_operand_);
      run.on_host({updates(x_operand_), reads_once(y_operand_)},
                  [this, next](Machine& /*machine*/) { (this->*next)(); });
    };
    set_first_vectors();
    for (int ascent = 0; ascent <= ascents; ++ascent) {
      if (ascent > 0) solve_then(factors.h(), Diag::non_unit, Diag::unit, &InverseNorm::choose_columns);
      solve_then(factors, Diag::unit, Diag::non_unit, &InverseNorm::measure_and_take_signs);
    }
  }

  // After Call::run. It is infinite if a solve divided by 0 or overflowed.
  double value() const { return value_; }

 private:
  static constexpr std::int64_t vectors = 4;
  static constexpr int ascents = 2;

  std::int64_t rows() const { return x_operand_.rows(); }
  std::int64_t cols() const { return x_operand_.cols(); }

  // Each has a 1-norm of 1. The first is constant, and the others have random signs.
  void set_first_vectors() {
    std::mt19937 bits;
    for (std::int64_t col = 0; col < cols(); ++col) {
      for (std::int64_t row = 0; row < rows(); ++row)
        x_.set(row, col, (col == 0 || bits() % 2 == 0 ? 1 : -1) / static_cast<double>(rows()));
    }
  }

  void measure_and_take_signs() {
    for (std::int64_t col = 0; col < cols(); ++col) {
      double sum = 0;
      for (std::int64_t row = 0; row < rows(); ++row) {
        const double size = std::abs(y_.get(row, col));
        sum += size;
        x_.set(row, col, size > 0 ? y_.get(row, col) / size : 1);
      }
      value_ = std::isnan(sum) ? INFINITY : std::max(value_, sum);
    }
  }

  // Columns that were tried before come last.
  void choose_columns() {
    std::vector<double> gains(is_tried_.size());
    for (std::int64_t row = 0; row < rows(); ++row) {
      double& gain = gains[static_cast<std::size_t>(row)];
      for (std::int64_t col = 0; col < cols(); ++col) {
        gain = std::fmax(gain, std::abs(y_.get(row, col)));
        x_.set(row, col, 0);
      }
      if (is_tried_[static_cast<std::size_t>(row)]) gain = -1;
    }
    for (std::int64_t col = 0; col < cols(); ++col) {
      const auto best = std::ranges::max_element(gains);
      const std::int64_t row = best - gains.begin();
      x_.set(row, col, 1);
      is_tried_[static_cast<std::size_t>(row)] = true;
      *best = -2;
    }
  }

  HostValues x_;
  HostValues y_;
  Operand x_operand_;
  Operand y_operand_;
  std::vector<bool> is_tried_;
  double value_ = 0;
};

}  // namespace

double rcond(const Stream& stream, const View& a_view) {
  Call call(stream, "rcond");
  ScaledLu scaled_lu(call, a_view, ScaledLu::Scaling::up_or_down);
  const Operand& a = scaled_lu.a();
  if (a.empty()) return 1;
  const HostValues norm_value(real_type(a.type), 1, 1);
  const Operand norm_operand = call.output_on_host("norm", norm_value);
  InverseNorm inverse_norm(call, a);
  call.run(a.type, lu_flops(a), [&](Sequence& run) {
    const Workspace factors = scaled_lu.scaled_copy(run);
    one_norm(run, factors, norm_operand);
    ScaledLu::factor(run, factors);
    inverse_norm.estimate(run, factors);
  });
  const double norm = norm_value.get(0, 0).real();
  if (!std::isfinite(norm)) return NAN;
  return norm == 0 ? 0 : 1 / (norm * inverse_norm.value());
}

}  // namespace clquilt::detail

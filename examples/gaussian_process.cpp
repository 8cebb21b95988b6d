// Gaussian-process regression of a noisy sine, with its log-likelihood. Nothing is read back before the
// answers.
#include <clquilt/clquilt.hpp>
#include <cmath>
#include <iostream>
#include <numbers>

namespace cq = clquilt;
using Matrix = cq::Matrix<double>;

int main() {
  constexpr std::int64_t n = 1000;  // observations
  constexpr std::int64_t m = 200;   // points to predict at
  constexpr double noise = 0.1;
  const cq::Context ctx;
  const cq::Device home = ctx.device(0);
  const auto covariance = [](const Matrix& a, const Matrix& b) {
    return exp(-0.5 * square(a.array() - b.t().array()));
  };

  const Matrix x(home, n, 1), y(home, n, 1), grid(home, m, 1);
  evaluate(ctx, 10 * cq::uniform<double>(n, 1, 1), x);
  evaluate(ctx, sin(x.array()) + noise * cq::normal<double>(n, 1, 2), y);
  evaluate(ctx, cq::cast<double>(cq::row_index(m)) * (10.0 / m), grid);

  // L Lᵀ = K + noise² I, and weights = (L Lᵀ)⁻¹ y.
  const Matrix l(home, n, n), weights = y.clone(home);
  const cq::Vector<std::int64_t> info(home, 1);
  evaluate(ctx, covariance(x, x) + where(cq::row_index(n) == cq::col_index(n), noise * noise, 0), l);
  potrf(ctx, cq::Uplo::lower, l, info);
  potrs(ctx, cq::Uplo::lower, l, weights);

  // The mean of the prediction, and the part of its variance that the observations explain.
  const Matrix v(home, n, m), mean(home, m, 1);
  const cq::Vector<double> explained(home, m);
  evaluate(ctx, covariance(x, grid), v);
  gemm(ctx, v.t(), weights, mean);
  trsm(ctx, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, l, v);
  sum(ctx, cq::Per::column, square(v.array()), explained);

  const double log_likelihood = -sum(ctx, 0.5 * y.array() * weights.array() + log(l.diagonal().array())) -
                                n * std::log(2 * std::numbers::pi) / 2;
  const double worst = maximum(ctx, abs(mean.array() - sin(grid.array())) / sqrt(1 - explained.array()));
  std::cout << "log-likelihood: " << log_likelihood << "\nlargest error: " << worst
            << " standard deviations\n";

  // The noise alone would give each observation a log-likelihood of 0.88 on average, and the sine costs about
  // 0.05.
  return info.read()[0] == 0 && std::abs(log_likelihood / n - 0.83) < 0.07 && worst > 0.5 && worst < 4 ? 0
                                                                                                       : 1;
}

// Conjugate gradients with a Jacobi preconditioner. The scalars stay in one-element vectors, so the program
// never waits inside an iteration.
#include <clquilt/clquilt.hpp>
#include <cmath>
#include <iostream>
#include <vector>

namespace cq = clquilt;
using Vector = cq::Vector<double>;

int main() {
  constexpr std::int64_t n = 1000;
  std::vector<double> values;
  for (std::int64_t j = 0; j < n; ++j) {
    for (std::int64_t i = 0; i < n; ++i)
      values.push_back(i == j ? 2.0 + static_cast<double>(i % 7) : std::pow(0.9, std::abs(i - j)));
  }

  const cq::Context ctx;
  const cq::Device home = ctx.device(0);
  const cq::Matrix<double> a(cq::spread(ctx), n, n);
  const Vector b(home, n), x(home, n), z(home, n), p(home, n), ap(home, n);
  const Vector rz(home, 1), next_rz(home, 1), curvature(home, 1), factor(home, 1);
  a.write(values);
  cq::fill(ctx, 1, b);
  const Vector r = b.clone(home);
  const Vector diagonal = a.diagonal().clone(home);

  cq::divide(ctx, r, diagonal, p);
  cq::dot(ctx, r, p, rz);
  const auto iterate = [&] {
    cq::gemv(ctx, 1, a, p, 0, ap);
    cq::dot(ctx, p, ap, curvature);
    cq::divide(ctx, rz, curvature, factor, cq::ZeroByZero::zero);  // 0 / 0 once it has converged
    cq::axpy(ctx, factor, p, x);
    cq::scal(ctx, -1, factor);
    cq::axpy(ctx, factor, ap, r);
    cq::divide(ctx, r, diagonal, z);
    cq::dot(ctx, r, z, next_rz);
    cq::divide(ctx, next_rz, rz, factor, cq::ZeroByZero::zero);
    cq::scal(ctx, factor, p);
    cq::axpy(ctx, 1, z, p);
    cq::copy(ctx, next_rz, rz);
  };

  int iterations = 0;
  for (; iterations < 200 && cq::nrm2(ctx, r) > 1e-11; iterations += 10) {  // the only wait
    for (int i = 0; i < 10; ++i) iterate();
  }

  cq::gemv(ctx, -1, a, x, 1, b);
  const double residual = cq::nrm2(ctx, b);
  std::cout << "after " << iterations << " iterations the residual is " << residual << '\n';
  return residual < 1e-10 ? 0 : 1;
}

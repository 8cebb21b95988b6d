// The factorizations and solvers. Their matrices are built from known factors, and right sides from known
// solutions.
#include "check/routines.hpp"

#include <cmath>

namespace bench {
namespace {

constexpr std::int64_t right_sides = 7;
// For the routines on top of the factorizations, which take several times as long. It is above a setup's
// tile.
constexpr std::int64_t smaller_order = extent::n;

HostMatrix cholesky_factor(Inputs& in, std::int64_t order = extent::order) {
  return with_real_diagonal(lower_triangle(in.well_conditioned(order, order)));
}

// matrix = p l u. The elements below l's diagonal are far smaller than 1, so pivoting must find this p.
struct KnownLu {
  explicit KnownLu(Inputs& in, std::int64_t order = extent::order)
      : factors(in.well_conditioned(order, order)),
        pivots(order, 1),
        matrix(unit_lower(factors) * lower_triangle(factors.t()).t()) {
    for (std::int64_t row = order; row-- > 0;) {
      const std::int64_t pivot = row + (37 * row + 11) % (order - row);
      pivots(row, 0) = static_cast<double>(pivot);
      for (std::int64_t col = 0; col < order; ++col) std::swap(matrix(row, col), matrix(pivot, col));
    }
  }

  static HostMatrix unit_lower(const HostMatrix& factors) {
    HostMatrix l = lower_triangle(factors);
    for (std::int64_t index = 0; index < l.rows; ++index) l(index, index) = 1;
    return l;
  }

  HostMatrix factors;
  HostMatrix pivots;
  HostMatrix matrix;
};

// The upper triangle of a goes unused.
HostMatrix inverse_of_lower(const HostMatrix& a) {
  HostMatrix x = identity(a.rows, a.rows);
  for (std::int64_t col = 0; col < a.rows; ++col) {
    for (std::int64_t step = col; step < a.rows; ++step) {
      const Complex solved = x(step, col) /= a(step, step);
      for (std::int64_t row = step + 1; row < a.rows; ++row) x(row, col) -= a(row, step) * solved;
    }
  }
  return x;
}

HostMatrix inverse_of(const KnownLu& lu) {
  HostMatrix x = inverse_of_lower(lu.factors.t()).t() * inverse_of_lower(KnownLu::unit_lower(lu.factors));
  for (std::int64_t col = x.cols; col-- > 0;) {
    const auto pivot = static_cast<std::int64_t>(lu.pivots(col, 0).real());
    for (std::int64_t row = 0; row < x.rows; ++row) std::swap(x(row, col), x(row, pivot));
  }
  return x;
}

// A triangle with its first and last rows exchanged, so that LU rounds nothing. The product of the triangle's
// diagonal is -1/4.
HostMatrix with_determinant_of_a_quarter(Inputs& in) {
  HostMatrix a = lower_triangle(in.well_conditioned(smaller_order, smaller_order)).t();
  for (std::int64_t index = 0; index < a.rows; ++index) a(index, index) = index % 2 == 0 ? 0.5 : 2;
  a(0, 0) = -0.25;
  for (std::int64_t col = 0; col < a.cols; ++col) std::swap(a(0, col), a(a.rows - 1, col));
  return a;
}

double one_norm(const HostMatrix& a) {
  double largest = 0;
  for (std::int64_t col = 0; col < a.cols; ++col) {
    double sum = 0;
    for (std::int64_t row = 0; row < a.rows; ++row) sum += std::abs(a(row, col));
    largest = std::max(largest, sum);
  }
  return largest;
}

// Columns that are orthogonal to all of those that were factored.
HostMatrix orthogonal_residual(const HostQr& qr, Inputs& in) {
  HostMatrix coordinates = in.random(qr.factors.rows, right_sides);
  for (std::int64_t col = 0; col < right_sides; ++col) std::fill_n(&coordinates(0, col), qr.factors.cols, 0);
  return qr.q_times(coordinates);
}

}  // namespace

std::vector<CheckedRoutine> lapack_routines() {
  using namespace extent;
  using enum clquilt::Uplo;
  using enum clquilt::Side;
  return {
      table_row(
          "potrf",
          [](Inputs& in) {
            const HostMatrix l = cholesky_factor(in);
            const HostMatrix a = l * l.h();
            return Example{{updated(a, merge_triangles(l, a))}};
          },
          [](auto& call) { potrf(call.stream, lower, call.matrix(0)); }),
      table_row(
          "potrs",
          [](Inputs& in) {
            const HostMatrix l = cholesky_factor(in);
            const HostMatrix x = in.random(order, right_sides);
            return Example{{input(l), updated(l * (l.h() * x), x)}};
          },
          [](auto& call) { potrs(call.stream, lower, call.matrix(0), call.matrix(1)); }),
      table_row(
          "getrf",
          [](Inputs& in) {
            const KnownLu lu(in);
            return Example{{updated(lu.matrix, lu.factors), output(lu.pivots)}};
          },
          [](auto& call) { getrf(call.stream, call.matrix(0), call.template vector<std::int64_t>(1)); }),
      table_row(
          "getrs",
          [](Inputs& in) {
            const KnownLu lu(in);
            const HostMatrix x = in.random(order, right_sides);
            return Example{{input(lu.factors), input(lu.pivots), updated(lu.matrix * x, x)}};
          },
          [](auto& call) {
            getrs(call.stream, call.matrix(0), call.template vector<std::int64_t>(1), call.matrix(2));
          }),
      table_row(
          "geqrf",
          [](Inputs& in) {
            const HostMatrix a = in.well_conditioned(tall, order);
            const HostQr qr(a);
            return Example{{updated(a, qr.factors), output(qr.tau)}};
          },
          [](auto& call) { geqrf(call.stream, call.matrix(0), call.vector(1)); }),
      table_row(
          "ormqr",
          [](Inputs& in) {
            const HostQr qr(in.well_conditioned(tall, order));
            const HostMatrix c = in.random(tall, right_sides);
            return Example{{input(qr.factors), input(qr.tau), updated(c, qr.q_times(c))}};
          },
          [](auto& call) { ormqr(call.stream, left, call.matrix(0), call.vector(1), call.matrix(2)); }),
      table_row(
          "orgqr",
          [](Inputs& in) {
            const HostQr qr(in.well_conditioned(tall, order));
            return Example{{updated(qr.factors, qr.q_times(identity(tall, order))), input(qr.tau)}};
          },
          [](auto& call) { orgqr(call.stream, call.matrix(0), call.vector(1)); }),
      table_row(
          "solve",
          [](Inputs& in) {
            const KnownLu lu(in);
            const HostMatrix x = in.random(order, right_sides);
            return Example{{input(lu.matrix), input(lu.matrix * x), output(x)}};
          },
          [](auto& call) { call.returned(2, solve(call.stream, call.matrix(0), call.matrix(1))); }),
      table_row(
          "solve_positive_definite",
          [](Inputs& in) {
            const HostMatrix l = cholesky_factor(in);
            const HostMatrix a = l * l.h();
            const HostMatrix x = in.random(order, right_sides);
            return Example{{input(a), input(a * x), output(x)}};
          },
          [](auto& call) {
            call.returned(2, solve_positive_definite(call.stream, call.matrix(0), call.matrix(1)));
          }),
      table_row(
          "inverse",
          [](Inputs& in) {
            const KnownLu lu(in, smaller_order);
            return Example{{input(lu.matrix), output(inverse_of(lu))}};
          },
          [](auto& call) { call.returned(1, inverse(call.stream, call.matrix(0))); }),
      table_row(
          "getri",
          [](Inputs& in) {
            const KnownLu lu(in, smaller_order);
            return Example{{updated(lu.factors, inverse_of(lu)), input(lu.pivots)}};
          },
          [](auto& call) { getri(call.stream, call.matrix(0), call.template vector<std::int64_t>(1)); }),
      table_row(
          "potri",
          [](Inputs& in) {
            const HostMatrix l = cholesky_factor(in, smaller_order);
            const HostMatrix w = inverse_of_lower(l);
            return Example{{updated(l, lower_triangle(w.h() * w))}};
          },
          [](auto& call) { potri(call.stream, lower, call.matrix(0)); }),
      table_row(
          "det",
          [](Inputs& in) {
            return Example{{input(with_determinant_of_a_quarter(in)), output(number(0.25))}};
          },
          [](auto& call) { call.returned(1, det(call.stream, call.matrix(0))); }),
      table_row(
          "slogdet",
          [](Inputs& in) {
            return Example{{input(with_determinant_of_a_quarter(in)), output(number(1)),
                            output(number(std::log(0.25)))}};
          },
          [](auto& call) {
            const auto result = slogdet(call.stream, call.matrix(0));
            call.returned(1, result.sign);
            call.returned(2, result.log_abs);
          }),
      table_row(
          "rcond",
          [](Inputs& in) {
            // One column of the inverse is far the largest, so the estimate is exact.
            HostMatrix l = lower_triangle(in.well_conditioned(smaller_order, smaller_order));
            l(5, 5) = 1.0 / 64;
            return Example{{input(l), output(number(1 / (one_norm(l) * one_norm(inverse_of_lower(l)))))}};
          },
          [](auto& call) { call.returned(1, rcond(call.stream, call.matrix(0))); }),
      table_row(
          "least_squares",
          [](Inputs& in) {
            const HostMatrix a = in.well_conditioned(tall, order);
            const HostMatrix x = in.random(order, right_sides);
            return Example{{input(a), input(a * x + orthogonal_residual(HostQr(a), in)), output(x)}};
          },
          [](auto& call) { call.returned(2, least_squares(call.stream, call.matrix(0), call.matrix(1))); }),
  };
}

}  // namespace bench

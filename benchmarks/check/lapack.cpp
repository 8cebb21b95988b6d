// The factorizations and solvers. Their matrices are built from known factors, and right sides from known
// solutions.
#include "check/routines.hpp"

namespace bench {
namespace {

constexpr std::int64_t right_sides = 7;

HostMatrix cholesky_factor(Inputs& in) {
  return with_real_diagonal(lower_triangle(in.well_conditioned(extent::order, extent::order)));
}

// matrix = p l u. The elements below l's diagonal are far smaller than 1, so pivoting must find this p.
struct KnownLu {
  explicit KnownLu(Inputs& in)
      : factors(in.well_conditioned(extent::order, extent::order)),
        pivots(extent::order, 1),
        matrix(unit_lower(factors) * lower_triangle(factors.t()).t()) {
    for (std::int64_t row = extent::order; row-- > 0;) {
      const std::int64_t pivot = row + (37 * row + 11) % (extent::order - row);
      pivots(row, 0) = static_cast<double>(pivot);
      for (std::int64_t col = 0; col < extent::order; ++col) std::swap(matrix(row, col), matrix(pivot, col));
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

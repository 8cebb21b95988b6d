#include "support/systems.hpp"

#include <algorithm>

namespace {

template <class Element>
Packed generate(Index rows, Index cols, Element element) {
  Packed result = zeros(rows, cols);
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < rows; ++row) result.at(row, col) = element(row, col);
  }
  return result;
}

Packed uniform(Random& random, Arithmetic arithmetic, Index rows, Index cols) {
  return generate(rows, cols, [&](Index, Index) {
    return Value{random.real(), arithmetic.is_complex ? random.real() : 0};
  });
}

// From 1 down to `last`, in equal ratios.
Packed falling_diagonal(Index rows, Index cols, double last) {
  const auto steps = static_cast<double>(std::max<Index>(std::min(rows, cols) - 1, 1));
  return generate(rows, cols, [&](Index row, Index col) {
    return row == col ? std::pow(last, static_cast<double>(row) / steps) : 0;
  });
}

Packed scaled_for(Kind kind, Arithmetic arithmetic, Packed a) {
  const double tiny = arithmetic.smallest / arithmetic.roundoff;
  const auto grade = [&](Index index) {
    return std::pow(arithmetic.roundoff, static_cast<double>(index * 3 % 7) / 12);
  };
  return generate(a.rows, a.cols, [&](Index row, Index col) {
    if (kind == Kind::graded) return a.at(row, col) * (grade(row) * grade(col));
    return a.at(row, col) * (kind == Kind::tiny ? tiny : kind == Kind::huge ? 1 / tiny : 1);
  });
}

}  // namespace

Packed zeros(Index rows, Index cols) {
  return {std::vector<Value>(static_cast<std::size_t>(rows * cols)), static_cast<int>(rows),
          static_cast<int>(cols)};
}

Packed identity(Index size) { return falling_diagonal(size, size, 1); }

Packed adjoint(Packed a) {
  return generate(a.cols, a.rows, [&](Index row, Index col) { return std::conj(a.at(col, row)); });
}

Packed operator*(Packed a, Packed b) {
  REQUIRE(a.cols == b.rows);
  Packed c = zeros(a.rows, b.cols);
  const Value one = 1;
  openblas("cblas_zgemm", cblas::column_major, cblas::plain, cblas::plain, c.rows, c.cols, a.cols, &one,
           a.data(), a.ld(), b.data(), b.ld(), &one, c.data(), c.ld());
  return c;
}

Packed operator*(double factor, Packed a) {
  for (Value& value : a.values) value *= factor;
  return a;
}

Packed operator-(Packed a, const Packed& b) {
  REQUIRE((a.rows == b.rows && a.cols == b.cols));
  for (std::size_t i = 0; i < a.values.size(); ++i) a.values[i] -= b.values[i];
  return a;
}

Packed triangle_of(Packed a, cq::Uplo uplo, cq::Diag diag) {
  return generate(a.rows, a.cols, [&](Index row, Index col) {
    if (row == col) return diag == cq::Diag::unit ? 1 : a.at(row, col);
    return (row > col) == (uplo == cq::Uplo::lower) ? a.at(row, col) : 0;
  });
}

Packed corner_of(Packed a, Index rows, Index cols) {
  return generate(rows, cols,
                  [&](Index row, Index col) { return row < a.rows && col < a.cols ? a.at(row, col) : 0; });
}

double one_norm(Packed a) {
  double largest = 0;
  for (Index col = 0; col < a.cols; ++col) {
    double sum = 0;
    for (Index row = 0; row < a.rows; ++row) sum += std::abs(a.at(row, col));
    if (std::isnan(sum)) return sum;
    largest = std::max(largest, sum);
  }
  return largest;
}

Packed unitary_matrix(Random& random, Arithmetic arithmetic, Index size) {
  Packed a = uniform(random, arithmetic, size, size);
  std::vector<Value> tau(static_cast<std::size_t>(size));
  std::vector<Value> work(a.values.size() + 1);
  const int ld = a.ld();
  const int room = static_cast<int>(work.size());
  int info = 0;
  openblas("zgeqrf_", &a.rows, &a.cols, a.data(), &ld, tau.data(), work.data(), &room, &info);
  return q_by_lapack(a, tau);
}

Packed general_matrix(Random& random, Kind kind, Arithmetic arithmetic, Index rows, Index cols) {
  if (kind == Kind::ill_conditioned) {
    const Packed left = unitary_matrix(random, arithmetic, rows);
    return left * falling_diagonal(rows, cols, 10 * arithmetic.roundoff) *
           unitary_matrix(random, arithmetic, cols);
  }
  Packed a = uniform(random, arithmetic, rows, cols);
  for (Index col = 0; kind == Kind::shifted && col < std::min(rows, cols); ++col)
    a.at((col + 1) % rows, col) = static_cast<double>(4 * rows);
  return scaled_for(kind, arithmetic, a);
}

Packed positive_definite_matrix(Random& random, Kind kind, Arithmetic arithmetic, Index size) {
  const Packed q = unitary_matrix(random, arithmetic, size);
  Packed a = q *
             falling_diagonal(size, size, kind == Kind::ill_conditioned ? 10 * arithmetic.roundoff : 0.1) *
             adjoint(q);
  return scaled_for(kind, arithmetic, generate(size, size, [&](Index row, Index col) {
                      return (a.at(row, col) + std::conj(a.at(col, row))) / 2.0;
                    }));
}

double scaled_residual(const Packed& error, Index size, double scale, Arithmetic arithmetic) {
  const double norm = one_norm(error);
  return norm == 0 ? 0 : norm / scale / static_cast<double>(size) / arithmetic.roundoff;
}

double solve_residual(const Packed& a, const Packed& x, const Packed& b, Arithmetic arithmetic) {
  return scaled_residual(a * x - b, 1, one_norm(a) * one_norm(x), arithmetic);
}

double lu_residual(Packed a, const Packed& factors, const std::vector<Index>& pivots, Arithmetic arithmetic) {
  const Index steps = std::ssize(pivots);
  for (Index row = 0; const Index pivot : pivots) {
    REQUIRE((row <= pivot && pivot < a.rows));
    for (Index col = 0; col < a.cols; ++col) std::swap(a.at(row, col), a.at(pivot, col));
    ++row;
  }
  const Packed l = corner_of(triangle_of(factors, cq::Uplo::lower, cq::Diag::unit), a.rows, steps);
  // Pivoting bounds l: by 1, or by the root of 2 where sizes are sums of two parts.
  const double bound = (arithmetic.is_complex ? std::sqrt(2.0) : 1) * (1 + 8 * arithmetic.roundoff);
  CHECK(std::ranges::all_of(l.values, [&](Value element) { return std::abs(element) <= bound; }));
  return scaled_residual(l * corner_of(triangle_of(factors, cq::Uplo::upper), steps, a.cols) - a, a.cols,
                         one_norm(a), arithmetic);
}

Packed q_by_lapack(const Packed& factors, std::vector<Value> tau) {
  Packed q = corner_of(factors, factors.rows, factors.rows);
  std::vector<Value> work(q.values.size() + 1);
  const int count = static_cast<int>(tau.size());
  const int ld = q.ld();
  const int room = static_cast<int>(work.size());
  int info = 0;
  openblas("zungqr_", &q.rows, &q.cols, &count, q.data(), &ld, tau.data(), work.data(), &room, &info);
  REQUIRE(info == 0);
  return q;
}

Packed least_squares_by_lapack(Packed a, const Packed& b) {
  Packed x = corner_of(b, std::max(a.rows, a.cols), b.cols);
  std::vector<Value> work(64 * x.values.size() + 1);
  const int a_ld = a.ld();
  const int x_ld = x.ld();
  const int room = static_cast<int>(work.size());
  int info = 0;
  openblas("zgels_", "N", &a.rows, &a.cols, &x.cols, a.data(), &a_ld, x.data(), &x_ld, work.data(), &room,
           &info, std::size_t{1});
  REQUIRE(info == 0);
  return corner_of(x, a.cols, x.cols);
}

double orthogonality_residual(const Packed& a, const Packed& x, const Packed& b, Arithmetic arithmetic) {
  // Scaled to a norm of 1, so that the product neither overflows nor underflows.
  const Packed projector = (1 / one_norm(adjoint(a))) * adjoint(a);
  return scaled_residual(projector * (a * x - b), 1, one_norm(a) * one_norm(x) + one_norm(b), arithmetic);
}

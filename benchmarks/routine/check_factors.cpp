#include "common/parallel.hpp"
#include "common/workload.hpp"
#include "routine/routine.hpp"

#include <fmt/core.h>

#include <cmath>
#include <numeric>

namespace bench {
namespace {

template <class T>
using Wide = std::conditional_t<is_complex<T>, std::complex<long double>, long double>;
template <class T>
using Column = std::vector<Wide<T>>;

long double conjugate(long double value) { return value; }
std::complex<long double> conjugate(const std::complex<long double>& value) { return std::conj(value); }

// The elements whose row - col is from `lowest` to `highest`.
struct Diagonals {
  static constexpr std::int64_t far = std::int64_t{1} << 40;
  std::int64_t lowest = -far;
  std::int64_t highest = far;
};
constexpr Diagonals lower_triangle{.lowest = 0};
constexpr Diagonals upper_triangle{.highest = 0};
constexpr Diagonals below_diagonal{.lowest = 1};

// One of a problem's arrays. Its products run on all cores.
template <class T>
class WideMatrix {
 public:
  WideMatrix(const Bytes& elements, std::int64_t rows, std::int64_t cols)
      : elements_(elements.as<T>()),
        rows_(static_cast<std::size_t>(rows)),
        cols_(static_cast<std::size_t>(cols)) {}
  WideMatrix(const Bytes& elements, const RoutineProblem& problem)
      : WideMatrix(elements, problem.m, problem.n) {}

  Wide<T> operator()(std::size_t row, std::size_t col) const { return elements_[row + col * rows_]; }

  // y + a x, for a part of the matrix. An empty y stands for zeros.
  Column<T> times(Diagonals part, const Column<T>& x, Column<T> y = {}) const {
    y.resize(rows_);
    in_parallel(rows_, 256, [&](std::size_t begin, std::size_t end) {
      for (std::size_t col = 0; col < cols_; ++col) {
        const std::size_t last = std::min(end, row_at(col, part.highest + 1));
        for (std::size_t row = std::max(begin, row_at(col, part.lowest)); row < last; ++row)
          y[row] += (*this)(row, col) * x[col];
      }
    });
    return y;
  }

  // a.h() x, for a part of the matrix.
  Column<T> adjoint_times(Diagonals part, const Column<T>& x) const {
    Column<T> y(cols_);
    in_parallel(cols_, 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t col = begin; col < end; ++col) y[col] = column_times(part, col, x);
    });
    return y;
  }

  Wide<T> column_times(Diagonals part, std::size_t col, const Column<T>& x) const {
    Wide<T> sum = 0;
    for (std::size_t row = row_at(col, part.lowest), end = row_at(col, part.highest + 1); row < end; ++row)
      sum += conjugate((*this)(row, col)) * x[row];
    return sum;
  }

  // The root of the mean of their squares.
  double typical_column_length() const {
    std::vector<long double> squares(cols_);
    in_parallel(cols_, 64, [&](std::size_t begin, std::size_t end) {
      for (std::size_t col = begin; col < end; ++col) {
        for (std::size_t row = 0; row < rows_; ++row) squares[col] += std::norm((*this)(row, col));
      }
    });
    return static_cast<double>(std::sqrt(std::reduce(squares.begin(), squares.end()) / cols_));
  }

 private:
  std::size_t row_at(std::size_t col, std::int64_t diagonal) const {
    return static_cast<std::size_t>(std::clamp<std::int64_t>(static_cast<std::int64_t>(col) + diagonal, 0,
                                                             static_cast<std::int64_t>(rows_)));
  }

  std::span<T> elements_;
  std::size_t rows_;
  std::size_t cols_;
};

template <class T>
Column<T> factors_times(const RoutineData& data, const Column<T>& x) {
  const Routine routine = data.problem.routine;
  const WideMatrix<T> factors(data.c, data.problem);
  if (routine == Routine::potrf)
    return factors.times(lower_triangle, factors.adjoint_times(lower_triangle, x));
  Column<T> y = factors.times(upper_triangle, x);
  if (routine == Routine::getrf) y = factors.times(below_diagonal, y, y);
  for (std::size_t col = x.size(); col-- > 0;) {
    if (routine == Routine::getrf) {
      std::swap(y[col], y.at(static_cast<std::size_t>(data.pivots[col])));
      continue;
    }
    const Wide<T> share =
        Wide<T>(data.tau.as<T>()[col]) * (y[col] + factors.column_times(below_diagonal, col, y));
    y[col] -= share;
    for (std::size_t row = col + 1; row < y.size(); ++row) y[row] -= share * factors(row, col);
  }
  return y;
}

template <class Number>
double distance_between(const std::vector<Number>& first, const std::vector<Number>& second) {
  long double squares = 0;
  for (std::size_t row = 0; row < first.size(); ++row) squares += std::norm(first[row] - second[row]);
  return static_cast<double>(std::sqrt(squares));
}

template <class Number>
double length_of(const std::vector<Number>& x) {
  return distance_between(x, std::vector<Number>(x.size()));
}

// A stable method makes one of A C - I and C A - I small beside |A| |C|, and which one depends on the method.
template <class T>
double inverse_residual(const WideMatrix<T>& a, const WideMatrix<T>& c, const Column<T>& x) {
  const double right = distance_between(a.times({}, c.times({}, x)), x);
  const double left = distance_between(c.times({}, a.times({}, x)), x);
  return std::min(left, right) / (a.typical_column_length() * c.typical_column_length() * length_of(x));
}

// From the lower triangle.
template <class T>
Column<T> hermitian_times(const WideMatrix<T>& a, const Column<T>& x) {
  return a.times(lower_triangle, x, a.adjoint_times(below_diagonal, x));
}

// Of aᴴ u = v diag(values), which also holds for a truncated SVD, and of the orthonormality of u and v. For
// eigenvectors, v is u.
template <class T>
double spectral_residual(const RoutineData& data, const WideMatrix<T>& a, const Column<T>& x) {
  const RoutineProblem& problem = data.problem;
  const bool is_hermitian = problem.routine == Routine::eigh;
  const WideMatrix<T> u(data.c, problem.m, problem.rank());
  const WideMatrix<T> v(is_hermitian ? data.c : data.v, problem.n, problem.rank());
  Column<T> scaled = x;
  for (std::size_t row = 0; row < x.size(); ++row)
    scaled[row] *= data.values.as<decltype(std::abs(T()))>()[row];
  const Column<T> u_x = u.times({}, x);
  const Column<T> expected = is_hermitian ? hermitian_times(a, u_x) : a.adjoint_times({}, u_x);
  const double left = distance_between(u.adjoint_times({}, u_x), x);
  const double right = distance_between(v.adjoint_times({}, v.times({}, x)), x);
  return distance_between(v.times({}, scaled), expected) / length_of(expected) +
         (left + right) / 2 / length_of(x);
}

template <class T>
double relative_residual(const RoutineData& data) {
  Column<T> x(static_cast<std::size_t>(data.problem.c_cols()));
  for (std::size_t row = 0; row < x.size(); ++row)
    x[row] = std::copysign(1.0, random_number(row)) + random_number(row) / 2;
  const WideMatrix<T> original(data.b, data.problem);
  if (data.problem.is_spectral()) return spectral_residual<T>(data, original, x);
  if (data.problem.routine == Routine::inverse)
    return inverse_residual<T>(original, {data.c, data.problem}, x);
  const Column<T> expected =
      data.problem.routine == Routine::potrf ? hermitian_times(original, x) : original.times({}, x);
  return distance_between(factors_times<T>(data, x), expected) / length_of(expected);
}

}  // namespace

CheckResult check_factors(const RoutineData& data) {
  const RoutineProblem& problem = data.problem;
  CheckResult checked;
  checked.relative_error =
      with_standard_type(problem.type, [&]<class T>(T) { return relative_residual<T>(data); });
  // The elements of LU's factors grow with the size.
  const auto m = static_cast<double>(problem.m);
  const double limit =
      (problem.has_pivots() ? 2 * m + 16 : (problem.is_spectral() ? 32 : 8) * (std::sqrt(m) + 1)) *
      facts(problem.type).roundoff;
  if (!(checked.relative_error <= limit)) {
    checked.fault = fmt::format("the {} a relative error of {:.3g}, and rounding explains {:.3g}",
                                problem.routine == Routine::inverse ? "inverse has" : "factors have",
                                checked.relative_error, limit);
  }
  return checked;
}

}  // namespace bench

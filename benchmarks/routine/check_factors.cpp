#include "common/workload.hpp"
#include "routine/routine.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

using Column = std::vector<long double>;

template <class T>
class Square {
 public:
  Square(const Bytes& elements, std::size_t size) : elements_(elements.as<T>()), size_(size) {}

  long double operator()(std::size_t row, std::size_t col) const { return elements_[row + col * size_]; }

  // y += the part of the matrix whose row - col is from `lowest` to `highest`, or its transpose, times x.
  void add_product(std::int64_t lowest, std::int64_t highest, bool transposed, const Column& x,
                   Column& y) const {
    const auto bound = [&](std::size_t col, std::int64_t distance) {
      return static_cast<std::size_t>(
          std::clamp<std::int64_t>(static_cast<std::int64_t>(col) + distance, 0, std::ssize(x)));
    };
    for (std::size_t col = 0; col < size_; ++col) {
      for (std::size_t row = bound(col, lowest), end = bound(col, highest + 1); row < end; ++row)
        y[transposed ? col : row] += (*this)(row, col) * x[transposed ? row : col];
    }
  }

 private:
  std::span<T> elements_;
  std::size_t size_;
};

template <class T>
Column factors_times(const RoutineData& data, const Column& x) {
  const std::int64_t n = data.problem.n;
  const Routine routine = data.problem.routine;
  const Square<T> factors(data.c, x.size());
  Column upper(x.size());
  if (routine == Routine::potrf) {
    Column y(x.size());
    factors.add_product(0, n, true, x, upper);
    factors.add_product(0, n, false, upper, y);
    return y;
  }
  factors.add_product(-n, 0, false, x, upper);
  Column y = upper;
  if (routine == Routine::getrf) factors.add_product(1, n, false, upper, y);
  for (std::size_t col = x.size(); col-- > 0;) {
    if (routine == Routine::getrf) {
      std::swap(y[col], y.at(static_cast<std::size_t>(data.pivots[col])));
      continue;
    }
    long double share = y[col];
    for (std::size_t row = col + 1; row < x.size(); ++row) share += factors(row, col) * y[row];
    share *= data.tau.as<T>()[col];
    y[col] -= share;
    for (std::size_t row = col + 1; row < x.size(); ++row) y[row] -= share * factors(row, col);
  }
  return y;
}

template <class T>
double relative_residual(const RoutineData& data) {
  const std::int64_t n = data.problem.n;
  Column x(static_cast<std::size_t>(n));
  for (std::size_t row = 0; row < x.size(); ++row)
    x[row] = std::copysign(1.0, random_number(row)) + random_number(row) / 2;
  const bool is_symmetric = data.problem.routine == Routine::potrf;
  const Square<T> original(data.b, x.size());
  Column expected(x.size());
  original.add_product(is_symmetric ? 0 : -n, n, false, x, expected);
  if (is_symmetric) original.add_product(1, n, true, x, expected);
  const Column actual = factors_times<T>(data, x);
  long double error = 0;
  long double length = 0;
  for (std::size_t row = 0; row < x.size(); ++row) {
    error += (actual[row] - expected[row]) * (actual[row] - expected[row]);
    length += expected[row] * expected[row];
  }
  return static_cast<double>(std::sqrt(error / length));
}

}  // namespace

CheckResult check_factors(const RoutineData& data) {
  const RoutineProblem& problem = data.problem;
  CheckResult checked;
  checked.relative_error =
      problem.type == Type::float32 ? relative_residual<float>(data) : relative_residual<double>(data);
  // The elements of LU's factors grow with n.
  const auto n = static_cast<double>(problem.n);
  const double limit = (problem.routine == Routine::getrf ? 2 * n + 16 : 8 * (std::sqrt(n) + 1)) *
                       facts(problem.type).roundoff;
  if (!(checked.relative_error <= limit)) {
    checked.fault = fmt::format("the factors have a relative error of {:.3g}, and rounding explains {:.3g}",
                                checked.relative_error, limit);
  }
  return checked;
}

}  // namespace bench

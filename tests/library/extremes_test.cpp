// Values near overflow and underflow, and regressions whose columns depend on each other.
#include "support/systems.hpp"

namespace {

template <class T>
using RealOf = decltype(std::abs(T()));

template <class T>
cq::Matrix<T> column_of(const std::vector<T>& values) {
  cq::Matrix<T> column(shared_context().device(0), std::ssize(values), 1);
  column.write(values);
  return column;
}

template <class T>
void check_close(T actual, T expected) {
  CAPTURE(actual);
  CAPTURE(expected);
  CHECK(std::abs(actual - expected) <= 8 * Arithmetic::of<T>().roundoff * std::abs(expected));
}

// llvmpipe flushes them to 0.
bool has_subnormals() { return !shared_context().device(0).info().name.starts_with("llvmpipe"); }

// The failing column of a regression of i mod 2 on these columns, or -1.
template <class T>
Index dependent_column(Index rows, Index cols, const std::function<double(Index row, Index col)>& element) {
  Packed a = zeros(rows, cols);
  Packed b = zeros(rows, 1);
  for (Index row = 0; row < rows; ++row) {
    b.at(row, 0) = static_cast<double>(row % 2);
    for (Index col = 0; col < cols; ++col) a.at(row, col) = element(row, col);
  }
  const cq::Context& context = shared_context();
  const auto error = error_of([&] {
    std::ignore =
        cq::least_squares(context, placed<T>(context.device(0), a), placed<T>(context.device(0), b));
  });
  CHECK((!error || error->kind() == cq::ErrorKind::numerical));
  return error ? error->index() : -1;
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("complex division neither overflows nor underflows on the way", T, std::complex<float>,
                   std::complex<double>) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const cq::Context& context = shared_context();
  const T half_less_half_i(0.5, -0.5);
  for (const RealOf<T> s : {Limits::max(), Limits::max() / 5 * 3, Limits::min() * 4,
                            has_subnormals() ? Limits::denorm_min() * 3 : 1}) {
    CAPTURE(s);
    const auto divisor = column_of<T>({{s, s}});
    const auto z = column_of<T>({0});
    cq::divide(context, divisor, divisor, z);
    check_close(z.read()[0], T(1));
    check_close(cq::solve(context, divisor, column_of<T>({s})).read()[0], half_less_half_i);

    const auto b = column_of<T>({s});
    cq::trsm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, divisor, b);
    check_close(b.read()[0], half_less_half_i);

    const auto a = column_of<T>({{s, s}, s});
    cq::getrf(context, a, cq::Vector<Index>(context.device(0), 1));
    check_close(a.read()[1], half_less_half_i);
  }
  // A product with the divisor's reciprocal, 1.2 + 0.4i, would overflow.
  const RealOf<T> unit = Limits::max() / 17;
  const auto b = column_of<T>({{15 * unit, 5 * unit}});
  cq::trsm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::non_unit, 1, column_of<T>({{0.75, -0.25}}), b);
  check_close(b.read()[0] / RealOf<T>(4), T(4 * unit, 3 * unit));
}

TEST_CASE_TEMPLATE("iamax orders elements whose parts add up to more than the largest number", T,
                   std::complex<float>, std::complex<double>) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const RealOf<T> large = Limits::max() / 5 * 3;
  const auto index_of = [](const std::vector<T>& values) {
    const cq::Vector<T> x(cq::spread(shared_context(), {.block = 2}), std::ssize(values));
    x.write(values);
    return cq::iamax(shared_context(), x);
  };
  CHECK(index_of({{large, large}, Limits::infinity()}) == 1);
  CHECK(index_of({Limits::max(), {large, large}, {large, -Limits::max()}, {Limits::max(), large}}) == 2);
  CHECK(index_of({{large, large}, {0, Limits::infinity()}, {Limits::infinity(), 1}, NAN}) == 3);
}

TEST_CASE_TEMPLATE("least squares scales a and b", T, BLAS_TYPES) {
  using Limits = std::numeric_limits<RealOf<T>>;
  const cq::Context& context = shared_context();
  const T huge = Limits::max() / 4 * 3;
  const T tiny = has_subnormals() ? Limits::denorm_min() : Limits::min();
  const auto solution = [&](const cq::Matrix<T>& a, const std::vector<T>& b) {
    return cq::least_squares(context, a, column_of(b)).read()[0];
  };
  check_close(solution(column_of<T>({1, 1}), {huge, huge}), huge);
  check_close(solution(column_of<T>({huge, huge}), {huge, 0}), T(0.5));
  check_close(solution(column_of<T>({huge, huge}).t(), {huge}), T(0.5));
  check_close(solution(column_of<T>({T(30) * tiny, T(70) * tiny}), {T(50) * tiny, T(20) * tiny}), T(0.5));
  check_close(solution(column_of<T>({T(30) * tiny, T(70) * tiny}).t(), {T(58) * tiny}), T(3) / T(10));
}

TEST_CASE_TEMPLATE("least squares scales no further than it must", T, float) {
  cq::Matrix<T> a(shared_context().device(0), 2, 2);
  a.write(std::vector<T>{1e30F, 0, 0, 1e-3F});
  const std::vector<T> x = cq::least_squares(shared_context(), a, column_of<T>({1, 1e27F})).read();
  check_close(x[0], 1e-30F);
  check_close(x[1], 1e30F);
}

TEST_CASE_TEMPLATE("least squares allows the last column of a square matrix the least rounding", T, float) {
  constexpr Index n = 400;
  const auto with_last = [](double roundoffs) {
    return dependent_column<T>(n, n, [=](Index row, Index col) {
      if (col < n - 1) return row == col ? 1.0 : 0.0;
      return row == 0 ? 1 : row == col ? roundoffs * Arithmetic::of<T>().roundoff : 0;
    });
  };
  CHECK(with_last(32) == -1);
  CHECK(with_last(4) == n - 1);
}

TEST_CASE_TEMPLATE("least squares finds the dependent column of everyday regressions", T, float, double) {
  for (const Index rows : {Index{38}, Index{1000}, full_or_light(10'007, 101), full_or_light(100'000, 102)}) {
    CAPTURE(rows);
    // An intercept, and an indicator for each level of a factor.
    for (const Index levels : {2, 3, 37}) {
      CAPTURE(levels);
      CHECK(dependent_column<T>(rows, levels + 1, [&](Index row, Index col) {
              return col == 0 || row % levels == col - 1;
            }) == levels);
      CHECK(dependent_column<T>(rows, levels, [&](Index row, Index col) {
              return col == 0 || row % levels == col - 1;
            }) == -1);
    }
    // An age is the small difference of two years.
    CHECK(dependent_column<T>(rows, 4, [](Index row, Index col) {
            const Index born = 1990 + row * 7 % 13;
            const Index asked = 2005 + row % 5;
            return static_cast<double>(
                std::array{born, asked, asked - born, row % 3}.at(static_cast<std::size_t>(col)));
          }) == 2);
  }
}

TEST_CASE_TEMPLATE("least squares takes a tall matrix of condition 1e10", T, double) {
  for (const Index rows : {Index{38}, full_or_light(100'000, 102)}) {
    CHECK(dependent_column<T>(rows, 2, [](Index row, Index col) {
            return 1 + 2e-10 * static_cast<double>(col * (row % 2 * 2 - 1));
          }) == -1);
  }
}

TEST_SUITE_END();

// det, slogdet and rcond.
#include "support/systems.hpp"

namespace {

template <class T>
cq::Matrix<T> from_rows(Index size, const std::vector<T>& values) {
  cq::Matrix<T> matrix(shared_context().device(0), size, size);
  matrix.t().write(values);
  return matrix;
}

struct LapackMeasures {
  explicit LapackMeasures(Packed a) {
    const double norm = one_norm(a);
    std::vector<int> pivots(static_cast<std::size_t>(a.rows));
    int info = 0;
    openblas("zgetrf_", &a.rows, &a.cols, a.data(), &a.rows, pivots.data(), &info);
    for (int row = 0; const int pivot : pivots) {
      const Value element = a.at(row, row);
      sign *= (pivot == ++row ? element : -element) / std::abs(element);
      log_abs += std::log(std::abs(element));
    }
    std::vector<Value> work(pivots.size());
    openblas("zgetri_", &a.rows, a.data(), &a.rows, pivots.data(), work.data(), &a.rows, &info);
    REQUIRE(info == 0);
    rcond = 1 / norm / one_norm(a);
  }

  Value sign = 1;
  double log_abs = 0;
  double rcond = 0;
};

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("slogdet and rcond agree with LAPACK on any home and view", T, BLAS_TYPES) {
  const Arithmetic arithmetic = Arithmetic::of<T>();
  const std::vector kinds{Kind::random, Kind::tiny, Kind::huge, Kind::shifted, Kind::random, Kind::random};
  for (Index seed = 0; seed < full_or_light(std::same_as<T, float> ? std::ssize(kinds) : 2, 1); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    const Index size = seed < 4 ? 19 + seed : 2 * seed - 7;
    const cq::Stream stream = seed % 2 == 0 ? draw.stream : cq::Stream(shared_context(), {.tile = 16});
    auto a = draw.matrix(size, size);
    const Kind kind = kinds[static_cast<std::size_t>(seed)];
    a.values = rounded_to<T>(general_matrix(draw.random, kind, arithmetic, size, size)).values;
    a.upload();
    const LapackMeasures expected(a);
    const double bound = lapack_threshold * arithmetic.roundoff / expected.rcond;
    const auto [sign, log_abs] = cq::slogdet(stream, a.matrix());
    CHECK(std::abs(Value(sign) - expected.sign) < bound);
    CHECK(std::abs(log_abs - expected.log_abs) <
          bound + lapack_threshold * arithmetic.roundoff * std::abs(log_abs));
    const double overestimate = cq::rcond(stream, a.matrix()) / expected.rcond;
    CHECK((overestimate > 1 - bound && overestimate < 3));
    CHECK(draw.mismatch(a, 0) == "");
  }
}

TEST_CASE("determinants of permutations, and of singular and empty matrices, are exact") {
  const cq::Context& context = shared_context();
  CHECK(cq::det(context, from_rows<float>(3, {0, 1, 0, 0, 0, 1, 1, 0, 0})) == 1);
  CHECK(cq::det(context, from_rows<float>(2, {0, 3, 0.5, 0})) == -1.5);
  CHECK(cq::det(context, cq::Matrix<float>()) == 1);
  CHECK(cq::slogdet(context, cq::Matrix<float>()).log_abs == 0);
  for (const float value : {0.0F, 1.0F}) {
    const cq::Matrix<float> singular = filled(context.device(0), 5, 5, value);
    const auto [sign, log_abs] = cq::slogdet(context, singular);
    CHECK((sign == 0 && log_abs == -INFINITY));
    CHECK(cq::det(context, singular) == 0);
    CHECK(cq::rcond(context, singular) == 0);
  }
}

TEST_CASE_TEMPLATE("a complex determinant follows the view", T, std::complex<float>) {
  const cq::Matrix<T> a = from_rows<T>(2, {0, {0, 1}, 1, 0});
  CHECK(cq::det(shared_context(), a) == T(0, -1));
  CHECK(cq::slogdet(shared_context(), a.h()).sign == T(0, 1));
}

TEST_CASE("a determinant neither overflows nor underflows on the way") {
  const cq::Context& context = shared_context();
  const Index half = full_or_light(100, 10);
  const cq::Matrix<float> diagonal(context.device(0), 2 * half, 2 * half);
  cq::fill(context, 0.001F, diagonal.diagonal());
  CHECK(cq::slogdet(context, diagonal).sign == 1);
  CHECK(cq::slogdet(context, diagonal).log_abs ==
        doctest::Approx(-13.81551 * static_cast<double>(half)).epsilon(1e-6));
  CHECK(cq::det(context, diagonal) == 0);
  // The partial products exceed the range of double too.
  cq::fill(context, 0x1p120F, diagonal.diagonal().slice(0, half));
  cq::fill(context, 0x1p-120F, diagonal.diagonal().slice(half, half));
  CHECK(cq::det(context, diagonal) == 1);
  CHECK(cq::det(context, diagonal.block(0, 0, half, half)) == INFINITY);

  // Unscaled, the second pivot would overflow in one, and be subnormal in the other.
  constexpr float big = 0x1p127F;
  const cq::Matrix<float> large = from_rows<float>(2, {big, big, -big, big});
  CHECK(cq::slogdet(context, large).log_abs == doctest::Approx(255 * std::log(2)).epsilon(1e-6));
  CHECK(cq::rcond(context, large) == doctest::Approx(0.5));
  constexpr float least = 0x1p-126F;
  const cq::Matrix<float> small = from_rows<float>(2, {least, least, least, 1.25F * least});
  CHECK(cq::slogdet(context, small).log_abs == doctest::Approx(-254 * std::log(2)).epsilon(1e-6));
  CHECK(1 / cq::rcond(context, small) == doctest::Approx(20.25));
}

TEST_CASE("rcond is exact on small matrices, and finds a column that its first vectors hide") {
  const cq::Context& context = shared_context();
  CHECK(1 / cq::rcond(context, from_rows<float>(2, {1, 2, 3, 4})) == doctest::Approx(21));
  CHECK(cq::rcond(context, from_rows<float>(1, {-8})) == 1);
  CHECK(cq::rcond(context, cq::Matrix<float>()) == 1);
  Packed a = identity(20);
  a.at(3, 13) = 7;
  CHECK(1 / cq::rcond(context, placed<float>(context.device(0), a)) == doctest::Approx(64));
}

TEST_CASE("NaN or infinity anywhere makes det and rcond NaN, and a matrix must be square") {
  const cq::Context& context = shared_context();
  for (const float bad : {NAN, INFINITY}) {
    for (const float corner : {0.0F, 1.0F}) {
      const cq::Matrix<float> a = from_rows<float>(2, {corner, bad, 0, 1});
      const auto [sign, log_abs] = cq::slogdet(context, a);
      CHECK((std::isnan(sign) && std::isnan(log_abs)));
      CHECK(std::isnan(cq::det(context, a.t())));
      CHECK(std::isnan(cq::rcond(context, a)));
    }
  }
  const cq::Matrix<float> wide(context.device(0), 0, 4);
  check_rejected({"det: a is 0 x 4", "square"}, [&] { std::ignore = cq::det(context, wide); });
  check_rejected({"slogdet: a is 4 x 0"}, [&] { std::ignore = cq::slogdet(context, wide.t()); });
  check_rejected({"rcond: a is 0 x 4"}, [&] { std::ignore = cq::rcond(context, wide); });
}

TEST_SUITE_END();

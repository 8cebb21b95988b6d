#include "support/oracle.hpp"

namespace {

template <class T>
cq::Vector<T> vector_of(const std::vector<T>& values) {
  return cq::borrow(values).clone(shared_context().device(0));
}

// Long enough, now and then, for several segments.
Index length_for(Index seed, Random& random) {
  return seed == 0 ? full_or_light(70001, 600) : random.between(seed == 1 ? 0 : 1, seed == 1 ? 0 : 300);
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: the element-wise routines match OpenBLAS", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(12, 3); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    const Index size = length_for(seed, draw.random);
    auto x = draw.vector(size);
    auto y = draw.vector(size);
    auto z = draw.vector(size);
    const Value alpha = draw.factor();
    const double c = draw.number().real();
    const double s = draw.number().real();
    cq::axpy(draw.stream, narrow<T>(alpha), x.vector(), y.vector());
    openblas("cblas_zaxpy", x.rows, &alpha, x.data(), 1, y.data(), 1);
    cq::swap(draw.stream, y.vector(), z.vector());
    openblas("cblas_zswap", x.rows, y.data(), 1, z.data(), 1);
    cq::rot(draw.stream, x.vector(), z.vector(), c, s);
    openblas("cblas_zdrot", x.rows, x.data(), 1, z.data(), 1, c, s);
    cq::scal(draw.stream, narrow<T>(alpha), y.vector());
    openblas("cblas_zscal", x.rows, &alpha, y.data(), 1);
    for (const auto* operand : {&x, &y, &z}) CHECK(draw.mismatch(*operand, 2) == "");
  }
}

TEST_CASE_TEMPLATE("fill, multiply and divide take matrices, and an output that is an input", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(8, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    const Index rows = draw.random.between(1, 70);
    const Index cols = draw.random.between(1, 40);
    auto x = draw.matrix(rows, cols);
    auto y = draw.matrix(rows, cols);
    auto z = draw.matrix(rows, cols);
    const T value = narrow<T>(Value(0.75, -1.5));
    cq::fill(draw.stream, value, z.matrix());
    cq::axpy(draw.stream, 0.25, y.matrix(), z.matrix());
    cq::multiply(draw.stream, x.matrix(), x.matrix(), y.matrix());
    cq::divide(draw.stream, y.matrix(), z.matrix(), y.matrix());
    for (std::size_t i = 0; i < x.values.size(); ++i) {
      z.values[i] = Value(value) + 0.25 * y.values[i];
      y.values[i] = x.values[i] * x.values[i] / z.values[i];
    }
    for (const auto* operand : {&x, &y, &z}) CHECK(draw.mismatch(*operand, 2) == "");
  }
}

TEST_CASE_TEMPLATE("kernels: the reductions match OpenBLAS, in both forms", T, BLAS_TYPES) {
  using Real = typename Draw<T>::Real;
  for (Index seed = 0; seed < full_or_light(12, 3); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    const Index size = length_for(seed, draw.random);
    auto x = draw.vector(size);
    auto y = draw.vector(size);
    std::vector<Value> expected(4);
    openblas("cblas_zdotu_sub", x.rows, x.data(), 1, y.data(), 1, &expected[0]);
    openblas("cblas_zdotc_sub", x.rows, x.data(), 1, y.data(), 1, &expected[1]);
    expected[2] = openblas<double>("cblas_dznrm2", x.rows, x.data(), 1);
    expected[3] = openblas<double>("cblas_dzasum", x.rows, x.data(), 1);
    const std::vector<Value> values{Value(cq::dot(draw.stream, x.vector(), y.vector())),
                                    Value(cq::dotc(draw.stream, x.vector(), y.vector())),
                                    cq::nrm2(draw.stream, x.vector()), cq::asum(draw.stream, x.vector())};
    CHECK(deviation({values.begin(), values.end() - 1}, {expected.begin(), expected.end() - 1},
                    draw.bound(size)) == "");
    // Nothing cancels in asum, so each rounding is relative to a sum of about `size`.
    CHECK(std::abs(values[3] - expected[3]) <=
          draw.bound(0) * std::sqrt(static_cast<double>(size)) * expected[3].real());
    const Index largest = size == 0 ? -1 : openblas<Index>("cblas_izamax", x.rows, x.data(), 1);
    CHECK(cq::iamax(draw.stream, x.vector()) == largest);

    const cq::Placement home = draw.random.pick(placements_of(shared_context()));
    const auto sums = filled(home, 2, 1, T(NAN)).col(0);
    const auto lengths = filled(home, 2, 1, Real(NAN)).col(0);
    const cq::Vector<Index> index(home, 1);
    cq::dot(draw.stream, x.vector(), y.vector(), sums.slice(0, 1));
    cq::dotc(draw.stream, x.vector(), y.vector(), sums.slice(1, 1));
    cq::nrm2(draw.stream, x.vector(), lengths.slice(0, 1));
    cq::asum(draw.stream, x.vector(), lengths.slice(1, 1));
    cq::iamax(draw.stream, x.vector(), index);
    CHECK(widen(sums.read()) == std::vector{values[0], values[1]});
    CHECK(widen(lengths.read()) == std::vector{values[2], values[3]});
    CHECK(index.read()[0] == largest);
  }
}

TEST_CASE_TEMPLATE("the norms of a matrix follow their definitions", T, BLAS_TYPES) {
  for (Index seed = 0; seed < full_or_light(8, 2); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    auto a = draw.matrix(draw.random.between(0, 90), draw.random.between(1, 50));
    std::vector<double> row_sums(static_cast<std::size_t>(a.rows));
    std::array<double, 4> expected{};
    for (Index col = 0; col < a.cols; ++col) {
      double sum = 0;
      for (Index row = 0; row < a.rows; ++row) {
        const double modulus = std::abs(a.at(row, col));
        expected = {std::max(expected[0], sum += modulus),
                    std::max(expected[1], row_sums[static_cast<std::size_t>(row)] += modulus),
                    std::max(expected[2], modulus), std::hypot(expected[3], modulus)};
      }
    }
    for (std::size_t kind = 0; kind < 4; ++kind)
      CHECK(std::abs(cq::norm(draw.stream, static_cast<cq::Norm>(kind), a.matrix()) - expected[kind]) <=
            draw.bound(90));
  }
  const auto a = filled(cq::spread(shared_context()), 5, 5, T(1));
  a.block(3, 1, 1, 1).write(std::vector{T(NAN)});
  for (int kind = 0; kind < 4; ++kind)
    CHECK(std::isnan(cq::norm(shared_context(), static_cast<cq::Norm>(kind), a)));
}

TEST_CASE("nrm2 neither overflows nor underflows") {
  const cq::Context& context = shared_context();
  for (const float value : {2e20F, 2e-28F, 3e38F, 2e-38F})
    CHECK(cq::nrm2(context, vector_of<float>({value})) == doctest::Approx(value).scale(0).epsilon(2e-7));
  CHECK(cq::nrm2(context, vector_of<float>({0, 0})) == 0);
  CHECK(cq::nrm2(context, vector_of<float>({1, -INFINITY})) == INFINITY);
  CHECK(cq::nrm2(context, vector_of<float>({0x3p100F, 1, 0x4p100F, 0x1p-100F})) == 0x5p100F);
  CHECK(cq::nrm2(context, vector_of<std::complex<double>>({{0x3p1000, 0x4p1000}})) == 0x5p1000);
  CHECK(cq::nrm2(context, vector_of<std::complex<double>>({{0x3p-1000, 0x4p-1000}})) == 0x5p-1000);
  const Index side = full_or_light(300, 20);
  for (const float value : {0x1p-70F, 0x1p50F, 0x1p63F})
    CHECK(cq::nrm2(context, filled(context.device(0), side * side, 1, value).col(0)) ==
          value * static_cast<float>(side));
}

TEST_CASE("iamax counts in the view, and takes the first of equals") {
  const cq::Context& context = shared_context();
  std::vector<double> rising;
  for (int tenths = 10; tenths <= 36; ++tenths) rising.push_back(tenths / 10.0);
  CHECK(cq::iamax(context, vector_of(rising).slice(0, 14, 2)) == 13);
  CHECK(cq::iamax(context, cq::Vector<double>()) == -1);
  const Index size = full_or_light(50000, 500);
  const cq::Vector<double> x(cq::spread(context), size);
  CHECK(cq::iamax(context, x) == 0);
  cq::fill(context, -2, x.slice(size / 3, 3, size / 4));
  CHECK(cq::iamax(context, x) == size / 3);
  cq::fill(context, NAN, x.slice(size - 9, 2));
  CHECK(cq::iamax(context, x) == size - 9);
}

TEST_CASE("zeros, NaN and infinities are treated as in the reference BLAS") {
  const cq::Context& context = shared_context();
  const auto x = vector_of<double>({NAN, INFINITY, 0, 0});
  const auto y = vector_of<double>({1, 2, 0, 4});
  cq::axpy(context, 0, x, y);
  CHECK(y.read() == std::vector<double>{1, 2, 0, 4});
  cq::scal(context, 0, x);
  CHECK(difference(widen(x.read()), {NAN, NAN, 0, 0}) == "");
  const cq::Vector<double> z(context.device(0), 4);
  cq::divide(context, y, y, z);
  CHECK(difference(widen(z.read()), {1, 1, NAN, 1}) == "");
  cq::divide(context, y, x, z, cq::ZeroByZero::zero);
  CHECK(difference(widen(z.read()), {NAN, NAN, 0, INFINITY}) == "");

  const auto huge = vector_of<std::complex<double>>({{0x1p1000, 0x1p1001}});
  cq::divide(context, huge, huge, huge);
  CHECK(huge.read()[0] == 1.0);
}

TEST_CASE("copy converts, conjugates and takes one triangle on the way") {
  for (Index seed = 0; seed < full_or_light(9, 3); ++seed) {
    CAPTURE(seed);
    Draw<float> reals(seed);
    Draw<std::complex<double>> wide(seed + 3);
    Draw<std::complex<float>> slim(seed + 6);
    auto first = reals.matrix(37, 29);
    auto second = wide.matrix(37, 29);
    auto third = slim.matrix(29, 37);
    cq::copy(wide.stream, wide.uplo, first.matrix(), second.matrix());
    cq::copy(wide.stream, second.matrix().h(), third.matrix());
    for (Index col = 0; col < 29; ++col) {
      for (Index row = 0; row < 37; ++row) {
        if (wide.uplo == cq::Uplo::lower ? row >= col : row <= col) second.at(row, col) = first.at(row, col);
        third.at(col, row) = std::conj(second.at(row, col));
      }
    }
    CHECK(wide.mismatch(second, 0) == "");
    CHECK(slim.mismatch(third, 0) == "");
  }
  const cq::Context& context = shared_context();
  const cq::Vector<cq::half> halves(context.device(0), 2);
  const cq::Vector<float> floats(cq::pinned(context), 2);
  cq::copy(context, vector_of<double>({2049, -0.5}), floats);
  cq::copy(context, floats, halves);
  cq::copy(context, halves, floats);
  CHECK(floats.read() == std::vector<float>{2048, -0.5});
}

TEST_CASE("conjugate gradients converge with every scalar on the devices") {
  const cq::Context& context = shared_context();
  constexpr Index size = 24;
  const auto a = filled(cq::spread(context), size, size, 1.0);
  cq::fill(context, 5, a.diagonal());
  const auto make = [&](Index length) { return cq::Vector<double>(context.device(0), length); };
  const auto x = make(size), r = make(size), p = make(size), q = make(size);
  const auto rho = make(1), next_rho = make(1), step = make(1);
  cq::fill(context, 4, r.slice(0, 1));
  cq::copy(context, r, p);
  cq::dot(context, r, r, rho);
  for (int iteration = 0; iteration < 6; ++iteration) {
    cq::gemv(context, 1, a, p, 0, q);
    cq::dot(context, p, q, step);
    cq::divide(context, rho, step, step, cq::ZeroByZero::zero);
    cq::axpy(context, step, p, x);
    cq::scal(context, -1, step);
    cq::axpy(context, step, q, r);
    cq::dot(context, r, r, next_rho);
    cq::divide(context, next_rho, rho, step, cq::ZeroByZero::zero);
    cq::scal(context, step, p);
    cq::axpy(context, 1, r, p);
    cq::copy(context, next_rho, rho);
  }
  std::vector<Value> expected(size, -1.0 / (size + 4));
  expected[0] += 1;
  CHECK(deviation(widen(x.read()), expected, 1e-14) == "");
}

TEST_CASE("the one-pass routines refuse unequal shapes and partial overlap") {
  const cq::Context& context = shared_context();
  const auto x = vector_of<float>({1, 2, 3, 4});
  check_rejected({"axpy", "x is 3 x 1, but y is 4 x 1"}, [&] { cq::axpy(context, 1, x.slice(0, 3), x); });
  check_rejected({"swap", "overlaps"}, [&] { cq::swap(context, x.slice(0, 3), x.slice(1, 3)); });
  check_rejected({"multiply", "overlaps"}, [&] { cq::multiply(context, x, x.slice(3, 4, -1), x); });
  check_rejected({"scal", "overlaps the input alpha"}, [&] { cq::scal(context, x.slice(0, 1), x); });
  check_rejected({"nrm2", "result has 4 elements"}, [&] { cq::nrm2(context, x, x); });
  check_rejected({"dot", "overlaps"}, [&] { cq::dot(context, x, x, x.slice(0, 1)); });
  CHECK(x.read() == std::vector<float>{1, 2, 3, 4});
}

TEST_SUITE_END();

// eigh and eigvalsh.
#include <algorithm>

#include "support/spectra.hpp"

namespace {

// With NaN in the other triangle, and with imaginary parts on the diagonal, which must count as 0.
Packed only_triangle(Packed a, cq::Uplo uplo) {
  for (Index col = 0; col < a.cols; ++col) {
    for (Index row = 0; row < a.rows; ++row) {
      if (row == col) a.at(row, col).imag(7);
      if (uplo == cq::Uplo::lower ? row < col : row > col) a.at(row, col) = NAN;
    }
  }
  return a;
}

template <class T>
void check_eigh_on_first_device(Random& random, SpectrumKind kind, Index size) {
  CAPTURE(kind);
  CAPTURE(size);
  const cq::Device device = shared_context().device(0);
  const Packed a = hermitian_matrix<T>(random, kind, size);
  check_decomposition(a, cq::eigh(device, cq::Uplo::lower, placed<T>(device, a)));
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("eigh meets LAPACK's threshold on every kind of matrix", T, BLAS_TYPES) {
  Random random(1);
  for (const SpectrumKind kind : all_spectrum_kinds()) {
    check_eigh_on_first_device<T>(random, kind, full_or_light(3, 9));
    if (!is_light()) check_eigh_on_first_device<T>(random, kind, 70);
  }
}

// A panel has 32 columns, a tile of the product 64, and a node is small up to 64.
TEST_CASE_TEMPLATE("eigh is right on each side of its block sizes", T, double) {
  Random random(2);
  for (const Index size : {0, 1, 2, 4, 5, 16, 17, 32, 33, 34, 64, 65, 66, 128, 129, 130}) {
    if (size <= full_or_light(130, 34)) check_eigh_on_first_device<T>(random, SpectrumKind::random, size);
  }
}

TEST_CASE("kernels: eigh and svd are right beyond one panel") {
  Random random(3);
  const cq::Device device = shared_context().device(0);
  const Index size = full_or_light(67, 35);
  check_eigh_on_first_device<float>(random, SpectrumKind::clustered, size);
  const Packed a = rectangular_matrix<float>(random, SpectrumKind::random, size + 2, size);
  check_decomposition(a, cq::svd(device, placed<float>(device, a)));
}

// On a device that poses as a GPU, a work-group then takes several tiles of a column's product.
TEST_CASE_TEMPLATE("eigh and svd share their vectors among the devices", T, double) {
  const cq::Context& context = shared_context();
  const cq::Stream stream(context, {.split = cq::Split::always});
  Random random(7);
  const Index size = full_or_light(401, 33);
  const Packed a = hermitian_matrix<T>(random, SpectrumKind::random, size);
  check_decomposition(a, cq::eigh(stream, cq::Uplo::lower, placed<T>(context.device(0), a)));
  const Packed g = rectangular_matrix<T>(random, SpectrumKind::random, size - 1, size + 2);
  check_decomposition(g, cq::svd(stream, placed<T>(cq::spread(context), g), cq::Svd::full));
}

TEST_CASE_TEMPLATE("eigh and eigvalsh read one triangle of any view, and leave it untouched", T, float,
                   std::complex<double>) {
  for (Index seed = 0; seed < full_or_light(5, 1); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed + 1);
    const Index size = full_or_light(37, 11);
    const Packed a = hermitian_matrix<T>(draw.random, SpectrumKind::random, size);
    auto operand = draw.matrix(size, size);
    operand.values = widen(narrow<T>(only_triangle(a, draw.uplo).values));
    operand.upload();
    const cq::Matrix<const T> matrix = operand.matrix();
    const cq::Eigensystem<T> result = cq::eigh(draw.stream, draw.uplo, matrix);
    check_decomposition(a, result);
    check_decomposition(a, cq::Eigensystem<T>{cq::eigvalsh(draw.stream, draw.uplo, matrix), result.vectors});
    CHECK(draw.mismatch(operand, 0) == "");
    if (matrix.placement().kind() != cq::PlacementKind::borrowed)
      CHECK(result.vectors.placement() == matrix.placement());
  }
}

TEST_CASE_TEMPLATE("the generalized eigh meets LAPACK's threshold", T, float, std::complex<double>) {
  const cq::Context& context = shared_context();
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(4);
  for (const cq::Uplo uplo : {cq::Uplo::lower, cq::Uplo::upper}) {
    const Index size = uplo == cq::Uplo::lower ? full_or_light(45, 12) : 1;
    const Packed a = hermitian_matrix<T>(random, SpectrumKind::random, size);
    const Packed b = rounded_to<T>(positive_definite_matrix(random, Kind::random, arithmetic, size));
    const auto [values, vectors] =
        cq::eigh(context, uplo, placed<T>(context.device(0), only_triangle(a, uplo)),
                 placed<T>(cq::pinned(context), only_triangle(b, uplo)));
    const Packed x = packed(vectors);
    const Packed error = a * x - b * x * diagonal_matrix(widen(values.read()), size, size);
    CHECK(scaled_residual(error, size, one_norm(a) * one_norm(x), arithmetic) < lapack_threshold);
    CHECK(scaled_residual(adjoint(x) * b * x - identity(size), size, 1, arithmetic) < lapack_threshold);
    CHECK(std::ranges::is_sorted(values.read()));
  }
}

TEST_CASE("eigh is right for a small matrix at any scale") {
  const cq::Context& context = shared_context();
  for (const float scale : {1e-30F, 1.0F, 1e30F, 1.25e38F}) {
    CAPTURE(scale);
    std::vector<float> a{2 * scale, scale, scale, scale};
    const cq::Eigensystem<float> result = cq::eigh(context, cq::Uplo::lower, cq::borrow(a.data(), 2, 2));
    CHECK(result.values.read()[0] / scale == doctest::Approx(0.381966));
    CHECK(result.values.read()[1] / scale == doctest::Approx(2.618034));
    check_decomposition({widen(a), 2, 2}, result);
  }
}

TEST_CASE("eigh throws for NaN, infinity and an indefinite b, or leaves that in info") {
  const cq::Context& context = shared_context();
  const cq::Device device = context.device(0);
  const cq::Vector<Index> info(context.devices().back(), 1);
  const auto with_element = [&](Index row, Index col, double value) {
    Packed a = identity(5);
    a.at(row, col) = value;
    return placed<float>(device, a);
  };
  const auto check_failure = [&](std::string_view words, Index column, Index in_info, const auto& solve) {
    check_error(cq::ErrorKind::numerical, {words}, [&] { solve(); });
    CHECK(error_of([&] { solve(); }).value().index() == column);
    solve(info);
    CHECK(info.read().front() == in_info);
  };
  const cq::Uplo lower = cq::Uplo::lower;
  const cq::Matrix<float> good = with_element(1, 3, NAN);
  for (const double bad : {NAN, INFINITY}) {
    const cq::Matrix<float> a = with_element(4, 2, bad);
    check_failure("eigh: a holds NaN or infinity", 2, 3,
                  [&](auto... more) { return cq::eigh(context, lower, a, more...); });
    check_failure("eigvalsh: a holds NaN", 2, 3,
                  [&](auto... more) { return cq::eigvalsh(context, lower, a, more...); });
    check_failure("b is not positive definite", 4, 10,
                  [&](auto... more) { return cq::eigh(context, lower, good, a, more...); });
  }
  check_failure("b is not positive definite", 1, 7, [&](auto... more) {
    return cq::eigh(context, lower, good, with_element(1, 1, -1), more...);
  });
  check_error(cq::ErrorKind::numerical, {"overflow"},
              [&] { return cq::eigh(context, lower, with_element(0, 0, 1e30), with_element(0, 0, 1e-30)); });
  check_decomposition(identity(5), cq::eigh(context, lower, good, info));
  CHECK(info.read().front() == 0);
  info.write(std::vector<Index>{9});
  CHECK(cq::eigh(context, lower, cq::Matrix<float>(), info).values.size() == 0);
  CHECK(info.read().front() == 0);
}

TEST_CASE("eigh and svd stop before the reduction when they find a NaN") {
  const cq::Context& context = shared_context();
  const cq::Device device = context.device(0);
  const cq::Matrix<float> a = filled(device, 100, 100, NAN);
  const Index before = context.statistics().launches;
  check_error(cq::ErrorKind::numerical, {"NaN"}, [&] { return cq::eigh(device, cq::Uplo::lower, a); });
  check_error(cq::ErrorKind::numerical, {"NaN"}, [&] { return cq::svd(device, a); });
  CHECK(context.statistics().launches - before < a.cols());
}

TEST_CASE("eigh checks its arguments first") {
  const cq::Context& context = shared_context();
  const cq::Matrix<float> a(context.device(0), 5, 4);
  const cq::Matrix<float> square = a.block(0, 0, 4, 4);
  const cq::Uplo lower = cq::Uplo::lower;
  check_rejected({"eigh", "a is 5 x 4", "square"}, [&] { return cq::eigh(context, lower, a); });
  check_rejected({"eigvalsh", "a is 5 x 4", "square"}, [&] { return cq::eigvalsh(context, lower, a); });
  check_rejected({"eigh", "a is 4 x 4", "b is 5 x 4"}, [&] { return cq::eigh(context, lower, square, a); });
  check_rejected({"eigh", "info has 2"},
                 [&] { return cq::eigh(context, lower, square, cq::Vector<Index>(context.device(0), 2)); });
}

TEST_CASE("eigh and svd report their progress") {
  const cq::Context& context = shared_context();
  std::vector<double> fractions;
  const cq::Stream stream(
      context, {.progress = [&](const cq::Progress& progress) { fractions.push_back(progress.fraction); }});
  Random random(5);
  const Packed a = hermitian_matrix<float>(random, SpectrumKind::random, full_or_light(70, 35));
  const auto check_reports = [&](const auto& result) {
    stream.wait();
    check_decomposition(a, result);
    REQUIRE(fractions.size() > 3);
    CHECK(std::ranges::is_sorted(fractions));
    CHECK(fractions.back() == 1);
    fractions.clear();
  };
  check_reports(cq::eigh(stream, cq::Uplo::lower, placed<float>(context.device(0), a)));
  check_reports(cq::svd(stream, placed<float>(context.device(0), a)));
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

// Above 4096, a work-group of the portable product takes several tiles. On NVIDIA, an SVD in complex double
// then starts with those kernels, and ends with NVIDIA's.
TEST_CASE_TEMPLATE("eigh and svd are right on a large matrix", T, double, std::complex<float>,
                   std::complex<double>) {
  const cq::Device device = shared_context().device(0);
  const Index size = device.info().kind == cq::DeviceKind::cpu ? 531 : 4200;
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(6);
  const Packed probe = general_matrix(random, Kind::random, arithmetic, size, 3);
  const auto check_factors = [&](const Packed& a, const Packed& u, const std::vector<Value>& values,
                                 const Packed& v) {
    const Packed projected = adjoint(v) * probe;
    const Packed product = u * (diagonal_matrix(values, size, size) * projected);
    CHECK(scaled_residual(product - a * probe, size, one_norm(a * probe), arithmetic) < 1);
    CHECK(scaled_residual(v * projected - probe, size, one_norm(probe), arithmetic) < 1);
    CHECK(scaled_residual(adjoint(u) * (u * probe) - probe, size, one_norm(probe), arithmetic) < 1);
  };
  for (const SpectrumKind kind : {SpectrumKind::random, SpectrumKind::wilkinson}) {
    CAPTURE(kind);
    const Packed a = hermitian_matrix<T>(random, kind, size);
    const auto [values, vectors] = cq::eigh(device, cq::Uplo::lower, placed<T>(device, a));
    check_factors(a, packed(vectors), widen(values.read()), packed(vectors));
    const Packed g = rectangular_matrix<T>(random, kind, size, size);
    const auto [u, s, v] = cq::svd(device, placed<T>(device, g));
    check_factors(g, packed(u), widen(s.read()), packed(v));
  }
}

TEST_SUITE_END();

// inverse, getri and potri.
#include "support/systems.hpp"

namespace {

// LAPACK's, of a x = I.
double inverse_residual(const Packed& a, const Packed& x, Arithmetic arithmetic) {
  return scaled_residual(a * x - identity(a.rows), a.rows, one_norm(a) * one_norm(x), arithmetic);
}

// The Hermitian matrix that a triangle stands for.
Packed hermitian_from(Packed stored, cq::Uplo uplo) {
  for (Index col = 0; col < stored.cols; ++col) {
    CHECK(stored.at(col, col).imag() == 0);
    for (Index row = col + 1; row < stored.rows; ++row) {
      Value& lower = stored.at(row, col);
      Value& upper = stored.at(col, row);
      uplo == cq::Uplo::lower ? upper = std::conj(lower) : lower = std::conj(upper);
    }
  }
  return stored;
}

// One seeded case, on any home and view, with NaN all around.
template <class T>
struct InverseCase {
  explicit InverseCase(Index seed)
      : draw(seed),
        kind(all_kinds[static_cast<std::size_t>(seed) % all_kinds.size()]),
        size(std::vector<Index>{full_or_light(41, 19), 35, 17, 1, 32, 15, 0}[static_cast<std::size_t>(seed)]),
        // The tile makes the panels narrow, so that a small matrix has several.
        stream(seed == 3 || seed == 5 ? draw.stream : cq::Stream(shared_context(), {.tile = 16})),
        operand(draw.matrix(size, size)) {}

  static Index count() { return full_or_light(std::same_as<T, float> ? 7 : 3, 1); }
  cq::Matrix<T> place(const Packed& a) {
    operand.guarded.view.write(a.values);
    return operand.matrix();
  }
  void check_margins() {
    operand.values = packed(operand.matrix()).values;
    CHECK(draw.mismatch(operand, 0) == "");
  }

  Draw<T> draw;
  Kind kind;
  Index size;
  cq::Stream stream;
  typename Draw<T>::Operand operand;
  Arithmetic arithmetic = Arithmetic::of<T>();
};

template <class T>
void check_inverses_and_measures(const cq::Context& context, const cq::Placement& placement, Index size) {
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(7);
  const Packed a = rounded_to<T>(positive_definite_matrix(random, Kind::random, arithmetic, size));
  const cq::Matrix<T> matrix = placed<T>(placement, a);
  const Packed inverse = packed(cq::inverse(context, matrix));
  CHECK(inverse_residual(a, inverse, arithmetic) < lapack_threshold);
  const double overestimate = cq::rcond(context, matrix) * one_norm(a) * one_norm(inverse);
  CHECK((overestimate > 0.999 && overestimate < 3));
  // The eigenvalues fall from 1 to 0.1 in equal ratios.
  CHECK(cq::slogdet(context, matrix).log_abs == doctest::Approx(std::log(0.1) * a.rows / 2));
  cq::potrf(context, cq::Uplo::lower, matrix);
  cq::potri(context, cq::Uplo::lower, matrix);
  CHECK(inverse_residual(a, hermitian_from(packed(matrix), cq::Uplo::lower), arithmetic) < lapack_threshold);
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("inverse and getri meet LAPACK's threshold", T, BLAS_TYPES) {
  for (Index seed = 0; seed < InverseCase<T>::count(); ++seed) {
    CAPTURE(seed);
    InverseCase<T> test(seed);
    const Packed a =
        rounded_to<T>(general_matrix(test.draw.random, test.kind, test.arithmetic, test.size, test.size));
    const cq::Matrix<T> matrix = test.place(a);
    const cq::Matrix<T> inverse = cq::inverse(test.stream, cq::Matrix<const T>(matrix));
    CHECK(inverse_residual(a, packed(inverse), test.arithmetic) < lapack_threshold);
    CHECK(packed(matrix).values == a.values);
    if (matrix.placement().kind() != cq::PlacementKind::borrowed)
      CHECK(inverse.placement() == matrix.placement());

    const cq::Vector<Index> pivots(test.draw.random.pick(placements_of(shared_context())), test.size);
    cq::getrf(test.stream, matrix, pivots);
    cq::getri(test.stream, matrix, pivots);
    CHECK(inverse_residual(a, packed(matrix), test.arithmetic) < lapack_threshold);
    test.check_margins();
  }
}

TEST_CASE_TEMPLATE("potri meets LAPACK's threshold, and leaves the other triangle alone", T, BLAS_TYPES) {
  for (Index seed = 0; seed < InverseCase<T>::count(); ++seed) {
    CAPTURE(seed);
    InverseCase<T> test(seed);
    const cq::Uplo uplo = seed % 2 == 0 ? cq::Uplo::upper : cq::Uplo::lower;
    const Packed a =
        rounded_to<T>(positive_definite_matrix(test.draw.random, test.kind, test.arithmetic, test.size));
    Packed mask = zeros(a.rows, a.cols);
    keep_triangle(mask, uplo, cq::Diag::non_unit);
    const cq::Matrix<T> matrix =
        test.place(a - (mask - triangle_of(mask, uplo)));  // NaN in the other triangle
    cq::potrf(test.stream, uplo, matrix);
    cq::potri(test.stream, uplo, matrix);
    const Packed stored = packed(matrix);
    CHECK(inverse_residual(a, hermitian_from(stored, uplo), test.arithmetic) < lapack_threshold);
    CHECK(std::ranges::count_if(stored.values, [](Value value) { return std::isnan(value.real()); }) ==
          a.rows * (a.rows - 1) / 2);
    test.check_margins();
  }
}

TEST_CASE("a matrix with slabs is inverted and measured") {
  check_inverses_and_measures<float>(shared_context(), cq::spread(shared_context(), {.block = 24}),
                                     full_or_light(53, 33));
}

TEST_CASE_TEMPLATE("a matrix that is larger than the devices is inverted and measured within their limit", T,
                   double) {
  if (is_light()) return;
  const Index limit = 128 * Index{1024};
  const cq::Context context({.memory_limit = limit});
  check_inverses_and_measures<T>(context, cq::pinned(context), 131);
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_CASE("a resident matrix does not come to the host to be inverted or measured") {
  constexpr Index size = 48;
  const cq::Context& context = shared_context();
  const cq::Device device = context.device(0);
  const cq::Matrix<float> a(device, size, size);
  cq::fill(device, 2, a.diagonal());
  const Index before = context.statistics().downloaded_bytes;
  CHECK(cq::norm(device, cq::Norm::one, cq::inverse(device, a)) == 0.5F);
  CHECK(cq::slogdet(device, a).sign == 1);
  CHECK(cq::rcond(device, a) == doctest::Approx(1));
  CHECK(context.statistics().downloaded_bytes - before < 4 * size * size);
}

TEST_CASE("the failing column of an inverse is thrown, or left in info") {
  const cq::Context& context = shared_context();
  const cq::Vector<Index> info(context.devices().back(), 1);
  const cq::Vector<Index> pivots(context.device(0), 3);
  pivots.write(std::vector<Index>{0, 1, 2});
  const auto diagonal = [&](float last) {
    Packed a = identity(3);
    a.at(2, 2) = last;
    return placed<float>(context.device(0), a);
  };
  const auto check_thrown = [](std::initializer_list<std::string_view> words,
                               const std::function<void()>& action) {
    check_error(cq::ErrorKind::numerical, words, action);
    CHECK(error_of(action).value().index() == 2);
  };
  check_thrown({"inverse", "singular"}, [&] { cq::inverse(context, diagonal(0)).read(); });
  check_thrown({"inverse", "NaN"}, [&] { cq::inverse(context, diagonal(NAN)).read(); });
  check_thrown({"getri", "singular"}, [&] { cq::getri(context, diagonal(0), pivots); });
  check_thrown({"potri", "singular"}, [&] { cq::potri(context, cq::Uplo::upper, diagonal(0)); });
  // A negative diagonal is no failure, since the r of a QR factorization may have one.
  for (const float last : {0.0F, -2.0F}) {
    const std::vector<Index> expected{last == 0 ? 3 : 0};
    cq::inverse(context, diagonal(last), info).read();
    CHECK(info.read() == expected);
    info.write(std::vector<Index>{9});
    cq::getri(context, diagonal(last), pivots, info);
    CHECK(info.read() == expected);
    info.write(std::vector<Index>{9});
    cq::potri(context, cq::Uplo::lower, diagonal(last), info);
    CHECK(info.read() == expected);
  }
  info.write(std::vector<Index>{9});
  CHECK(cq::inverse(context, cq::Matrix<float>(), info).size() == 0);
  CHECK(info.read().front() == 0);
}

TEST_CASE("the inverses check their arguments first") {
  const cq::Context& context = shared_context();
  const cq::Matrix<float> a = filled(context.device(0), 5, 4, 1.0F);
  const cq::Matrix<float> square = a.block(0, 0, 4, 4);
  const cq::Vector<Index> pivots(context.device(0), 4);
  check_rejected({"inverse", "a is 5 x 4", "square"}, [&] { cq::inverse(context, a).read(); });
  check_rejected({"inverse", "info has 4"}, [&] { cq::inverse(context, square, pivots).read(); });
  check_rejected({"getri", "a is 5 x 4", "square"}, [&] { cq::getri(context, a, pivots); });
  check_rejected({"getri", "pivots has 3", "must have 4"},
                 [&] { cq::getri(context, square, pivots.slice(0, 3)); });
  check_rejected({"getri", "info", "overlaps"},
                 [&] { cq::getri(context, square, pivots, pivots.slice(0, 1)); });
  check_rejected({"potri", "a is 5 x 4", "square"}, [&] { cq::potri(context, cq::Uplo::upper, a); });
  CHECK(all_equal(a, 1));

  pivots.write(std::vector<Index>{0, -1, 2, 3});
  const cq::Stream stream(context);
  check_rejected({"getri", "pivots[1] is -1", "0 to 3"}, [&] { cq::getri(stream, square, pivots); });
  check_rejected({"no valid result"}, [&] { square.read(); });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

// A GPU's panel has 1024 columns. Random rounding errors add up as the square root of the order.
TEST_CASE_TEMPLATE("the inverses are right across several full panels", T, double, std::complex<float>) {
  const cq::Context& context = shared_context();
  const Index size = context.device(0).info().kind == cq::DeviceKind::cpu ? 531 : 2179;
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(8);
  const Packed probe = general_matrix(random, Kind::random, arithmetic, size, 3);
  const auto check_inverse = [&](const Packed& a, const Packed& x) {
    CHECK(solve_residual(a, x * probe, probe, arithmetic) / std::sqrt(size) < 1);
  };
  const Packed g = rounded_to<T>(general_matrix(random, Kind::random, arithmetic, size, size));
  check_inverse(g, packed(cq::inverse(context, placed<T>(context.device(0), g))));

  // The eigenvalues of g + gᴴ lie within 2.4 √n of 0.
  const Packed a = rounded_to<T>(3 * std::sqrt(size) * identity(size) - (g - -1.0 * adjoint(g)));
  const cq::Matrix<T> factors = placed<T>(context.device(0), a);
  cq::potrf(context, cq::Uplo::lower, factors);
  cq::potri(context, cq::Uplo::lower, factors);
  check_inverse(a, hermitian_from(packed(factors), cq::Uplo::lower));
}

TEST_SUITE_END();

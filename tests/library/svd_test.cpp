// svd, svdvals, truncated_svd, minimum_norm and pinv.
#include <algorithm>

#include "support/spectra.hpp"

namespace {

struct SvdShape {
  Index rows;
  Index cols;
  cq::Svd vectors = cq::Svd::thin;
};

template <class T>
void check_svd_on_first_device(Random& random, SpectrumKind kind, SvdShape shape) {
  CAPTURE(kind);
  CAPTURE(shape.rows);
  CAPTURE(shape.cols);
  const cq::Device device = shared_context().device(0);
  const Packed a = rectangular_matrix<T>(random, kind, shape.rows, shape.cols);
  const cq::SingularSystem<T> result = cq::svd(device, placed<T>(device, a), shape.vectors);
  const Index count = std::min(shape.rows, shape.cols);
  CHECK(result.u.cols() == (shape.vectors == cq::Svd::full ? shape.rows : count));
  CHECK(result.v.cols() == (shape.vectors == cq::Svd::full ? shape.cols : count));
  check_decomposition(a, result);
}

// Its singular values fall from 1 to 0.25, and are then `rest`.
template <class T>
Packed matrix_of_rank(Random& random, Index rows, Index cols, Index rank, double rest = 0) {
  std::vector<Value> values(static_cast<std::size_t>(std::min(rows, cols)), rest);
  for (Index index = 0; index < rank; ++index)
    values[static_cast<std::size_t>(index)] =
        1 - 0.75 * static_cast<double>(index) / static_cast<double>(rank);
  const Packed left = unitary_matrix(random, Arithmetic::of<T>(), rows);
  return rounded_to<T>(left * diagonal_matrix(values, rows, cols) *
                       unitary_matrix(random, Arithmetic::of<T>(), cols));
}

// The four conditions of Moore and Penrose.
void check_pseudoinverse(const Packed& a, const Packed& x, Arithmetic arithmetic) {
  const Index size = std::max(a.rows, a.cols);
  const double condition = one_norm(a) * one_norm(x);
  CHECK(scaled_residual(a * x * a - a, size, one_norm(a) * condition, arithmetic) < lapack_threshold);
  CHECK(scaled_residual(x * a * x - x, size, one_norm(x) * condition, arithmetic) < lapack_threshold);
  for (const Packed& projector : {a * x, x * a})
    CHECK(scaled_residual(projector - adjoint(projector), size, condition, arithmetic) < lapack_threshold);
}

// The result must be the leading part of the decomposition of a, whose other singular values are tiny.
template <class T>
void check_leading_part(const Packed& a, const cq::SingularSystem<T>& result) {
  const Arithmetic arithmetic = Arithmetic::of<T>();
  const Index rank = result.s.size();
  std::vector<Value> expected = singular_values_by_lapack(a);
  expected.resize(static_cast<std::size_t>(rank));
  const Packed u = packed(result.u);
  const Packed v = packed(result.v);
  const Packed s = diagonal_matrix(widen(result.s.read()), rank, rank);
  CHECK(scaled_residual(s - diagonal_matrix(expected, rank, rank), a.rows, 1, arithmetic) < lapack_threshold);
  CHECK(scaled_residual(a * v - u * s, a.rows, one_norm(a), arithmetic) < lapack_threshold);
  CHECK(orthonormality_residual(u, arithmetic) < lapack_threshold);
  CHECK(orthonormality_residual(v, arithmetic) < lapack_threshold);
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("svd meets LAPACK's threshold on every kind of matrix", T, BLAS_TYPES) {
  Random random(11);
  for (const SpectrumKind kind : all_spectrum_kinds()) {
    check_svd_on_first_device<T>(random, kind, {full_or_light(3, 9), full_or_light(3, 8)});
    if (is_light()) continue;
    check_svd_on_first_device<T>(random, kind, {70, 66});
    check_svd_on_first_device<T>(random, kind, {12, 40, cq::Svd::full});
  }
}

// The tree has one index more than the matrix. Beyond 5 rows to 4 columns, QR comes first.
TEST_CASE_TEMPLATE("svd is right on each side of its block sizes", T, double) {
  Random random(12);
  for (const Index size : {0, 1, 2, 31, 32, 33, 63, 64, 65, 127, 128, 129}) {
    if (size <= full_or_light(129, 33))
      check_svd_on_first_device<T>(random, SpectrumKind::random, {size, size});
  }
  for (const cq::Svd vectors : {cq::Svd::thin, cq::Svd::full}) {
    for (const auto& [rows, cols] : std::vector<std::pair<Index, Index>>{{3, 0}, {7, 1}, {10, 8}, {11, 8}}) {
      check_svd_on_first_device<T>(random, SpectrumKind::random, {rows, cols, vectors});
      check_svd_on_first_device<T>(random, SpectrumKind::random, {cols, rows, vectors});
    }
  }
}

TEST_CASE_TEMPLATE("svd and svdvals take any view, and leave it untouched", T, float, std::complex<double>) {
  for (Index seed = 0; seed < full_or_light(5, 1); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed + 1);
    const auto a = draw.matrix(draw.random.between(2, full_or_light(40, 12)),
                               draw.random.between(2, full_or_light(40, 12)));
    const cq::Matrix<const T> matrix = a.matrix();
    const cq::SingularSystem<T> result = cq::svd(draw.stream, matrix);
    check_decomposition(a, result);
    check_decomposition(a, cq::SingularSystem<T>{result.u, cq::svdvals(draw.stream, matrix), result.v});
    CHECK(draw.mismatch(a, 0) == "");
    if (matrix.placement().kind() != cq::PlacementKind::borrowed)
      CHECK(result.u.placement() == matrix.placement());
  }
}

TEST_CASE("svd gives orthonormal vectors for zero and repeated values") {
  const cq::Device device = shared_context().device(0);
  const auto check_values = [&](const Packed& a, const std::vector<Value>& expected) {
    const cq::SingularSystem<float> result = cq::svd(device, placed<float>(device, a));
    check_decomposition(a, result);
    CHECK(deviation(widen(result.s.read()), expected, 3e-7 * expected.front().real()) == "");
  };
  check_values(zeros(16, 4), {0, 0, 0, 0});
  check_values({{3, 4, 3, 4}, 2, 2}, {7.07106781, 0});
  check_values({{1, 0, 0, 0, 0, 2, 1, 0, 0, 1, 2, 0, 0, 0, 0, -1}, 4, 4}, {3, 1, 1, 1});
}

// Its reflectors come from rounding errors, and are nearly parallel.
TEST_CASE_TEMPLATE("svd gives orthonormal vectors for a tall matrix of ones", T, float, double) {
  if (is_light()) return;
  const cq::Device device = shared_context().device(0);
  for (const SvdShape shape : {SvdShape{250, 190}, SvdShape{256, 200}}) {
    const Packed u = packed(cq::svd(device, filled(device, shape.rows, shape.cols, T{1})).u);
    CHECK(orthonormality_residual(u, Arithmetic::of<T>()) < lapack_threshold);
  }
}

TEST_CASE_TEMPLATE("pinv and minimum_norm solve rank-deficient systems", T, float, std::complex<double>) {
  const cq::Context& context = shared_context();
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(13);
  const std::vector<cq::Placement> placements = placements_of(context);
  for (const auto& [rows, cols, rank] :
       std::vector<std::array<Index, 3>>{{20, 9, 5}, {9, 10, 9}, {6, 6, 0}, {0, 3, 0}}) {
    const Packed a = matrix_of_rank<T>(random, rows, cols, rank);
    CAPTURE(a.rows);
    const Packed b = rectangular_matrix<T>(random, SpectrumKind::random, rows, 3);
    const cq::Matrix<T> matrix = placed<T>(random.pick(placements), a);
    const cq::Matrix<T> right_sides = placed<T>(random.pick(placements), b);
    const Packed inverse = packed(cq::pinv(context, matrix));
    check_pseudoinverse(a, inverse, arithmetic);
    const cq::MinimumNorm<cq::Matrix<T>> solution = cq::minimum_norm(context, matrix, right_sides);
    CHECK(solution.rank == rank);
    CHECK(solution.x.placement() == right_sides.placement());
    CHECK(scaled_residual(packed(solution.x) - inverse * b, rows, one_norm(inverse) * one_norm(b),
                          arithmetic) < lapack_threshold);
  }
}

TEST_CASE("minimum_norm solves what least_squares refuses, at any scale") {
  const cq::Context& context = shared_context();
  for (const float scale : {1.0F, 1e-35F, 1e38F}) {
    CAPTURE(scale);
    std::vector<float> a{1.5F * scale, 2 * scale, 1.5F * scale, 2 * scale};
    std::vector<float> b{1.5F * scale, 2 * scale};
    const cq::Matrix<float> matrix = cq::borrow(a.data(), 2, 2);
    check_error(cq::ErrorKind::numerical, {"rank-deficient", "minimum_norm"},
                [&] { return cq::least_squares(context, matrix, cq::borrow(b)); });
    const auto [x, rank] = cq::minimum_norm(context, matrix, cq::borrow(b));
    CHECK(rank == 1);
    CHECK(deviation(widen(x.read()), {0.5, 0.5}, 1e-6) == "");
  }
}

TEST_CASE("minimum_norm scales each right side by itself") {
  const cq::Device device = shared_context().device(0);
  // The last column is 1e40 times a, but lies almost wholly outside its range.
  const cq::Matrix<float> a = placed<float>(device, {{1e-20, 0}, 2, 1});
  const cq::Matrix<float> b = placed<float>(device, {{1e15, 0, 1e-35, 0, 0, 0, 1, 1e20}, 2, 4});
  const std::vector<float> x = cq::minimum_norm(device, a, b).x.read();
  CHECK(x[0] / 1e35F == doctest::Approx(1));
  CHECK(x[1] / 1e-15F == doctest::Approx(1));
  CHECK(x[2] == 0);
  CHECK(x[3] / 1e20F == doctest::Approx(1));
}

TEST_CASE("a cutoff of 0 leaves out the values whose ratio to the largest underflows") {
  const cq::Device device = shared_context().device(0);
  const cq::Matrix<float> a = placed<float>(device, diagonal_matrix({1e30, 1e-10}, 2, 2));
  CHECK(deviation(widen(cq::pinv(device, a, 0).read()), {1e-30, 0, 0, 0}, 1e-36) == "");
}

TEST_CASE("the cutoff decides the rank") {
  const cq::Device device = shared_context().device(0);
  const cq::Matrix<float> a = placed<float>(device, diagonal_matrix({8, 0.5, 2, 0}, 4, 4));
  const cq::Matrix<float> b = filled(device, 4, 1, 1.0F);
  CHECK(cq::minimum_norm(device, a, b, 0).rank == 3);
  CHECK(cq::minimum_norm(device, a, b, 0.1).rank == 2);
  CHECK(cq::minimum_norm(device, a, b, 2).rank == 0);
  CHECK(cq::minimum_norm(device, a, b.block(0, 0, 4, 0)).rank == 3);
  CHECK(deviation(widen(cq::pinv(device, a, 0.1).diagonal().read()), {0.125, 0, 0.5, 0}, 1e-6) == "");
}

TEST_CASE_TEMPLATE("truncated_svd finds the leading values and vectors", T, float, std::complex<double>) {
  const cq::Context& context = shared_context();
  Random random(14);
  const Packed a = matrix_of_rank<T>(random, full_or_light(60, 24), 20, 6, 1e-4);
  check_leading_part(a, cq::truncated_svd(context, placed<T>(context.device(0), a), 4, {.oversampling = 3}));
  if (is_light()) return;
  const cq::Stream shared(context, {.split = cq::Split::always});
  check_leading_part(adjoint(a),
                     cq::truncated_svd(shared, placed<T>(cq::spread(context), a).h(), 6, {.seed = 9}));
  check_leading_part(a, cq::truncated_svd(context, placed<T>(cq::pinned(context), a), 20, {.iterations = 0}));
  CHECK(cq::truncated_svd(context, placed<T>(context.device(0), a), 0).u.rows() == a.rows);
}

TEST_CASE("truncated_svd is right near overflow and underflow, and for a rank below the one asked for") {
  const cq::Device device = shared_context().device(0);
  Random random(17);
  for (const SpectrumKind kind :
       {SpectrumKind::huge, SpectrumKind::tiny, SpectrumKind::rank_0, SpectrumKind::rank_1}) {
    CAPTURE(kind);
    const Packed a = rectangular_matrix<float>(random, kind, 14, 6);
    check_decomposition(a, cq::truncated_svd(device, placed<float>(device, a), 6));
  }
}

TEST_CASE("truncated_svd gives infinity and the right vectors for a value beyond the type's range") {
  const cq::Device device = shared_context().device(0);
  const auto [u, s, v] = cq::truncated_svd(device, filled(device, 16, 4, 3e38F), 1);
  CHECK(s.read().front() == INFINITY);
  CHECK(deviation((packed(u) * adjoint(packed(v))).values, std::vector<Value>(64, 0.125), 1e-6) == "");
}

TEST_CASE_TEMPLATE("truncated_svd works from host memory under a limit of a tenth of the matrix", T, double) {
  if (is_light()) return;
  Random random(15);
  const Packed left = rectangular_matrix<T>(random, SpectrumKind::random, 3000, 5);
  const Packed a = 0.001 * (left * rectangular_matrix<T>(random, SpectrumKind::random, 5, 200));
  std::vector<T> values = narrow<T>(a.values);
  const Index limit = std::ssize(values) * Index{sizeof(T)} / 10;
  const cq::Context context({.memory_limit = limit});
  check_leading_part(
      a, cq::truncated_svd(context, cq::borrow(values.data(), a.rows, a.cols), 5, {.iterations = 1}));
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
}

TEST_CASE("the routines on singular values throw for NaN and infinity, or leave that in info") {
  const cq::Context& context = shared_context();
  const cq::Vector<Index> info(context.devices().back(), 1);
  const cq::Matrix<float> good = filled(context.device(0), 4, 6, 1.0F);
  const auto check_failure = [&](std::string_view words, Index in_info, const auto& solve) {
    check_error(cq::ErrorKind::numerical, {words}, [&] { solve(); });
    solve(info);
    CHECK(info.read().front() == in_info);
  };
  for (const float bad : {NAN, -INFINITY}) {
    const cq::Matrix<float> a = good.clone(context.device(0));
    cq::fill(context, bad, a.block(1, 2, 1, 1));
    check_failure("svd: a holds NaN or infinity, in column 2", 3,
                  [&](auto... more) { return cq::svd(context, a, more...); });
    check_failure("svdvals: a holds NaN", 2,
                  [&](auto... more) { return cq::svdvals(context, a.t(), more...); });
    check_failure("pinv: a holds NaN", 3, [&](auto... more) { return cq::pinv(context, a, more...); });
    check_failure("in row 1", 2, [&](auto... more) { return cq::truncated_svd(context, a, 2, {}, more...); });
    check_failure("a holds NaN", 3,
                  [&](auto... more) { return cq::minimum_norm(context, a, good, more...); });
    check_failure("b holds NaN or infinity, in column 2", 9,
                  [&](auto... more) { return cq::minimum_norm(context, good, a, more...); });
  }
  check_decomposition(packed(good), cq::svd(context, good, cq::Svd::full, info));
  CHECK(info.read().front() == 0);
}

TEST_CASE("the routines on singular values check their arguments first") {
  const cq::Context& context = shared_context();
  const cq::Matrix<float> a(context.device(0), 5, 4);
  check_rejected({"minimum_norm", "a is 5 x 4", "b has 4 rows"},
                 [&] { return cq::minimum_norm(context, a, a.t()); });
  check_rejected({"minimum_norm", "cutoff is -1"}, [&] { return cq::minimum_norm(context, a, a, -1); });
  check_rejected({"pinv", "cutoff is nan"}, [&] { return cq::pinv(context, a, NAN); });
  for (const Index rank : {-1, 5})
    check_rejected({"truncated_svd", "rank", "from 0 to 4"},
                   [&] { return cq::truncated_svd(context, a, rank); });
  check_rejected({"oversampling is -1"},
                 [&] { return cq::truncated_svd(context, a, 1, {.oversampling = -1}); });
  check_rejected({"iterations are -1"}, [&] { return cq::truncated_svd(context, a, 1, {.iterations = -1}); });
}

TEST_SUITE_END();

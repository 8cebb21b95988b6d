// Matrices of more than one panel on a GPU, where QR's panel has 512 columns and the others' 2048.
// The factors are checked through their product with a few random vectors, which takes the host n² steps.
#include <bit>
#include <future>

#include "support/systems.hpp"

namespace {

template <class T>
struct LargeCase {
  Packed general(Index rows, Index cols) {
    return rounded_to<T>(general_matrix(random, Kind::random, arithmetic, rows, cols));
  }
  cq::Matrix<T> place(const Packed& a) const { return placed<T>(context.device(0), a); }
  // Whether a x = b. Random rounding errors add up as the square root of the order.
  void check_product(const Packed& a, const Packed& x, const Packed& b) const {
    CHECK(solve_residual(a, x, b, arithmetic) / std::sqrt(a.cols) < 1);
  }

  const cq::Context& context = shared_context();
  // A CPU has narrower panels, and one kernel for strips of every height.
  bool is_gpu = context.device(0).info().kind == cq::DeviceKind::gpu;
  Random random{200};
  Arithmetic arithmetic = Arithmetic::of<T>();
};

}  // namespace

TEST_SUITE_BEGIN("large");

TEST_CASE_TEMPLATE("Cholesky and its solvers are right across several full panels", T, BLAS_TYPES) {
  LargeCase<T> test;
  const Index n = test.is_gpu ? 2179 : 811;
  // The eigenvalues of g + gᴴ lie within 2.4 √n of 0, so a is positive definite and far from diagonal.
  const Packed g = test.general(n, n);
  const Packed a = rounded_to<T>(3 * std::sqrt(n) * identity(n) - g - adjoint(g));
  const Packed b = test.general(n, 3);
  test.check_product(a, packed(cq::solve_positive_definite(test.context, test.place(a), test.place(b))), b);
  for (const cq::Uplo uplo : {cq::Uplo::lower, cq::Uplo::upper}) {
    CAPTURE(uplo);
    const auto factors = test.place(a);
    cq::potrf(test.context, uplo, factors);
    const Packed factor = triangle_of(packed(factors), uplo);
    const Packed l = uplo == cq::Uplo::lower ? factor : adjoint(factor);
    test.check_product(a, b, l * (adjoint(l) * b));
    const auto x = test.place(b);
    cq::potrs(test.context, uplo, factors, x);
    test.check_product(a, packed(x), b);
  }
}

TEST_CASE_TEMPLATE("LU and its solvers are right across several full panels", T, BLAS_TYPES) {
  LargeCase<T> test;
  const Index n = test.is_gpu ? 2179 : 811;
  const Packed a = test.general(n, n);
  const Packed b = test.general(n, 3);
  const auto factors = test.place(a);
  const auto x = test.place(b);
  test.check_product(a, packed(cq::solve(test.context, factors, x)), b);

  const cq::Vector<Index> pivots(test.context.device(0), n);
  cq::getrf(test.context, factors, pivots);
  const Packed both = packed(factors);
  Packed product =
      triangle_of(both, cq::Uplo::lower, cq::Diag::unit) * (triangle_of(both, cq::Uplo::upper) * b);
  const std::vector<Index> exchanges = pivots.read();
  for (Index row = n - 1; row >= 0; --row) {
    const Index pivot = exchanges[static_cast<std::size_t>(row)];
    REQUIRE((row <= pivot && pivot < n));
    for (Index col = 0; col < b.cols; ++col) std::swap(product.at(row, col), product.at(pivot, col));
  }
  test.check_product(a, b, product);

  cq::getrs(test.context, factors, pivots, x);
  test.check_product(a, packed(x), b);
  const auto y = test.place(b);
  cq::getrs(test.context, cq::Side::right, factors, pivots, y.h());
  test.check_product(adjoint(a), packed(y), b);
}

TEST_CASE_TEMPLATE("QR and least squares are right across several full panels", T, BLAS_TYPES) {
  constexpr Index m = 1409;
  constexpr Index n = 1091;
  LargeCase<T> test;
  const Packed a = test.general(m, n);
  const Packed probe = test.general(n, 3);
  const auto factors = test.place(a);
  const cq::Vector<T> tau(test.context.device(0), n);
  cq::geqrf(test.context, factors, tau);
  const Packed r_probe = triangle_of(packed(factors), cq::Uplo::upper) * probe;
  const auto product = test.place(r_probe);
  cq::ormqr(test.context, cq::Side::left, factors, tau, product);
  test.check_product(a, probe, packed(product));

  cq::orgqr(test.context, factors, tau);
  const Packed q = packed(factors);
  test.check_product(a, probe, q * corner_of(r_probe, n, probe.cols));
  test.check_product(adjoint(q), q * probe, probe);

  const Packed b = test.general(m, 3);
  const Packed fit = packed(cq::least_squares(test.context, test.place(a), test.place(b)));
  CHECK(orthogonality_residual(a, fit, b, test.arithmetic) < lapack_threshold);

  // The shortest solution of aᴴ x = probe lies in the range of a, which q spans.
  const Packed shortest = packed(cq::least_squares(test.context, test.place(adjoint(a)), test.place(probe)));
  test.check_product(adjoint(a), shortest, probe);
  test.check_product(q, adjoint(q) * shortest, shortest);
}

// On an H100 these take several work-groups for each column, one stack of them for all columns, twice the
// rows in each group, and a launch for each column.
TEST_CASE_TEMPLATE("LU and QR are right for tall strips of every kind", T, BLAS_TYPES) {
  LargeCase<T> test;
  for (const auto& [rows, cols, kind] :
       {std::tuple(4099, 41, Kind::graded), std::tuple(4099, 41, Kind::tiny),
        std::tuple(4099, 41, Kind::huge), std::tuple(140001, 19, Kind::graded),
        std::tuple(280001, 9, Kind::random), std::tuple(550001, 3, Kind::random)}) {
    if (rows > 4099 && !test.is_gpu) break;
    const Packed a = rounded_to<T>(general_matrix(test.random, kind, test.arithmetic, rows, cols));
    CAPTURE(a.rows);
    const auto factors = test.place(a);
    const cq::Vector<Index> pivots(test.context.device(0), cols);
    cq::getrf(test.context, factors, pivots);
    CHECK(lu_residual(a, packed(factors), pivots.read(), test.arithmetic) < lapack_threshold);

    factors.write(narrow<T>(a.values));
    const cq::Vector<T> tau(test.context.device(0), cols);
    cq::geqrf(test.context, factors, tau);
    const Packed r = triangle_of(corner_of(packed(factors), cols, cols), cq::Uplo::upper);
    cq::orgqr(test.context, factors, tau);
    const Packed q = packed(factors);
    const auto size = static_cast<Index>(std::sqrt(rows));
    CHECK(scaled_residual(q * r - a, size, one_norm(a), test.arithmetic) < lapack_threshold);
    CHECK(scaled_residual(adjoint(q) * q - identity(cols), size, 1, test.arithmetic) < lapack_threshold);
  }
}

// The work-groups that wait for each other take all bits set for a value that has not yet come.
TEST_CASE_TEMPLATE("a large matrix names its failing column, also for a NaN of all ones", T, BLAS_TYPES) {
  constexpr Index column = 333;
  LargeCase<T> test;
  const Index n = test.is_gpu ? 2179 : 401;
  const cq::Context& context = test.context;
  const auto original =
      test.place(rounded_to<T>(-2.0 * static_cast<double>(n) * identity(n) - test.general(n, n)));
  cq::scal(context, -1, original);
  const cq::Matrix<T> a(context.device(0), n, n);
  const cq::Vector<Index> pivots(context.device(0), n);
  const cq::Vector<Index> info(context.device(0), 1);
  std::array<std::byte, sizeof(T)> ones{};
  ones.fill(std::byte{0xff});
  for (const T value : {T(0), std::bit_cast<T>(ones)}) {
    original.col(column).write(std::vector<T>(static_cast<std::size_t>(n), value));
    cq::copy(context, original, a);
    cq::potrf(context, cq::Uplo::lower, a, info);
    CHECK(info.read().front() == column + 1);
    cq::copy(context, original, a);
    cq::getrf(context, a, pivots, info);
    CHECK(info.read().front() == column + 1);
    cq::least_squares(context, original.block(0, 0, n, 400), original.col(0), info).read();
    CHECK(info.read().front() == column + 1);
  }
  original.col(0).write(std::vector<T>(static_cast<std::size_t>(n), std::bit_cast<T>(ones)));
  cq::getrf(context, original, pivots, info);
  CHECK(info.read().front() == 1);
  CHECK(std::ranges::all_of(pivots.read(), [n](Index pivot) { return pivot >= 0 && pivot < n; }));
}

// Each of these needs all compute units of an NVIDIA GPU at once.
TEST_CASE("factorizations on two queues of one device give the same bits as alone") {
  const Index n = LargeCase<double>().is_gpu ? 3001 : 301;
  const cq::Context context({.devices = "0,0"});
  const std::vector<double> values = narrow<double>(LargeCase<double>().general(n, n).values);
  const auto factor = [&](std::size_t device) {
    const cq::Stream stream(context.device(device));
    const cq::Matrix<double> a(context.device(device), n, n);
    a.write(values);
    for (int round = 0; round < 3; ++round) {
      cq::geqrf(stream, a, cq::Vector<double>(context.device(device), n));
      cq::getrf(stream, a, cq::Vector<Index>(context.device(device), n),
                cq::Vector<Index>(context.device(device), 1));
    }
    return a.read();
  };
  const std::vector<double> alone = factor(0);
  auto other = std::async(std::launch::async, factor, 1);
  CHECK((factor(0) == alone));
  CHECK((other.get() == alone));
}

TEST_SUITE_END();

// Each solver on each kind of matrix, and least squares where no exact solution exists.
#include "support/systems.hpp"

namespace {

// A random system of one kind, rounded to T, whose operands are placed at random.
template <class T>
struct SolverCase {
  explicit SolverCase(Kind of) : kind(of), random(100 + static_cast<std::uint64_t>(of)) {}

  Packed general(Index rows, Index cols) {
    return rounded_to<T>(general_matrix(random, kind, arithmetic, rows, cols));
  }
  Packed in_range_of(const Packed& a) {
    return rounded_to<T>(a * general_matrix(random, Kind::random, arithmetic, a.cols, 3));
  }
  // Unrelated to a, but of its magnitude.
  Packed any_right_side(const Packed& a) {
    return rounded_to<T>(one_norm(a) / a.rows * general_matrix(random, Kind::random, arithmetic, a.rows, 3));
  }
  cq::Matrix<T> place(const Packed& a) { return placed<T>(random.pick(placements_of(shared_context())), a); }
  void check_solution(const Packed& a, const cq::Matrix<T>& x, const Packed& b) const {
    CHECK(solve_residual(a, packed(x), b, arithmetic) < lapack_threshold);
  }

  Kind kind;
  Random random;
  Arithmetic arithmetic = Arithmetic::of<T>();
  Index size = full_or_light(53, 9);
  // The tile makes the panels narrow, so that the matrix has several.
  cq::Stream stream{shared_context(), {.tile = 24}};
};

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("the Cholesky solvers take every kind of matrix", T, BLAS_TYPES) {
  for (const Kind kind : all_kinds) {
    CAPTURE(kind);
    SolverCase<T> test(kind);
    const Packed a = rounded_to<T>(positive_definite_matrix(test.random, kind, test.arithmetic, test.size));
    const Packed b = test.in_range_of(a);
    const auto factors = test.place(a);
    const auto x = test.place(b);
    test.check_solution(a, cq::solve_positive_definite(test.stream, factors, x), b);
    cq::potrf(test.stream, cq::Uplo::upper, factors);
    cq::potrs(test.stream, cq::Uplo::upper, factors, x);
    test.check_solution(a, x, b);
  }
}

TEST_CASE_TEMPLATE("the LU solvers take every kind of matrix", T, BLAS_TYPES) {
  for (const Kind kind : all_kinds) {
    CAPTURE(kind);
    SolverCase<T> test(kind);
    const Packed a = test.general(test.size, test.size);
    const Packed b = test.in_range_of(a);
    const auto factors = test.place(a);
    const auto x = test.place(b);
    test.check_solution(a, cq::solve(test.stream, factors, x), b);
    const cq::Vector<Index> pivots(shared_context().device(0), test.size);
    cq::getrf(test.stream, factors, pivots);
    CHECK(lu_residual(a, packed(factors), pivots.read(), test.arithmetic) < lapack_threshold);
    cq::getrs(test.stream, factors, pivots, x);
    test.check_solution(a, x, b);

    const Packed c = test.in_range_of(adjoint(a));
    const auto y = test.place(c);
    cq::getrs(test.stream, cq::Side::right, factors, pivots, y.h());
    test.check_solution(adjoint(a), y, c);
  }
}

TEST_CASE_TEMPLATE("least squares takes every kind of matrix, with any right side", T, BLAS_TYPES) {
  for (const Kind kind : all_kinds) {
    SolverCase<T> test(kind);
    const Index few = test.size;
    const Index many = 2 * few + 5;
    for (const auto& shape : {std::pair(many, few), std::pair(few, few), std::pair(few, many)}) {
      CAPTURE(kind);
      CAPTURE(shape.first);
      CAPTURE(shape.second);
      const Packed a = test.general(shape.first, shape.second);
      const Packed b = test.any_right_side(a);
      const auto solution = cq::least_squares(test.stream, test.place(a), test.place(b));
      const Packed x = packed(solution);
      CHECK(orthogonality_residual(a, x, b, test.arithmetic) < lapack_threshold);
      if (a.rows <= a.cols) test.check_solution(a, solution, b);

      // Two solutions agree to rounding only where a is well conditioned.
      if (a.rows == a.cols || kind == Kind::ill_conditioned || kind == Kind::graded) continue;
      const Packed expected = least_squares_by_lapack(a, b);
      CHECK(scaled_residual(x - expected, 1, one_norm(expected), test.arithmetic) < lapack_threshold);
      if (a.rows > a.cols) CHECK(one_norm(a * expected - b) > one_norm(b) / 4);  // far from consistent
    }
  }
}

TEST_CASE("the result for a borrowed b does not keep the stream's callback alive") {
  float two = 2;
  const cq::Matrix<float> a = cq::borrow(&two, 1, 1);
  const auto captured = std::make_shared<int>();
  const cq::Matrix<float> x = cq::solve(
      cq::Stream(shared_context(), {.progress = [captured](const cq::Progress& /*progress*/) {}}), a, a);
  CHECK(captured.use_count() == 1);
  CHECK(x.read().front() == 1);
}

TEST_SUITE_END();

// getrs and ormqr with an Op, and solve_positive_definite with an Uplo.
#include "support/systems.hpp"

namespace {

constexpr std::array all_ops{cq::Op::none, cq::Op::transpose, cq::Op::conjugate_transpose};

Packed taken_as(cq::Op op, const Packed& a) {
  if (op == cq::Op::none) return a;
  Packed result = adjoint(a);
  for (Value& value : result.values) value = op == cq::Op::transpose ? std::conj(value) : value;
  return result;
}

template <class T>
struct TransposedCase {
  static constexpr Index size = 13;

  Packed general(Index rows, Index cols) {
    return rounded_to<T>(general_matrix(random, Kind::random, arithmetic, rows, cols));
  }
  cq::Matrix<T> place(const Packed& a) { return placed<T>(random.pick(placements_of(shared_context())), a); }

  Random random{9};
  Arithmetic arithmetic = Arithmetic::of<T>();
  cq::Stream stream{shared_context()};
};

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("getrs solves with a, its transpose or its conjugate transpose", T, float,
                   std::complex<float>) {
  TransposedCase<T> test;
  const Packed a = test.general(test.size, test.size);
  const Packed b = test.general(test.size, 3);
  const cq::Matrix<T> factors = test.place(a);
  const cq::Vector<Index> pivots(shared_context().device(0), test.size);
  cq::getrf(test.stream, factors, pivots);
  for (const cq::Op op : all_ops) {
    CAPTURE(op);
    const cq::Matrix<T> x = test.place(b);
    cq::getrs(test.stream, op, factors, pivots, x.block(0, 0, test.size, 2));
    cq::getrs(test.stream, op, factors, pivots, x.col(2));
    CHECK(solve_residual(taken_as(op, a), packed(x), b, test.arithmetic) < lapack_threshold);
  }
  const cq::Matrix<T> x = test.place(b);
  cq::getrs(test.stream, {}, factors, pivots, x);  // Side::left, and not ambiguous
  CHECK(solve_residual(a, packed(x), b, test.arithmetic) < lapack_threshold);
}

TEST_CASE_TEMPLATE("ormqr takes each Op on each side", T, float, std::complex<float>) {
  TransposedCase<T> test;
  const cq::Matrix<T> factors = test.place(test.general(test.size, 11));
  const cq::Vector<T> tau(shared_context().device(0), 11);
  cq::geqrf(test.stream, factors, tau);
  const Packed q = q_by_lapack(packed(factors), widen(tau.read()));
  for (const cq::Op op : all_ops) {
    for (const bool is_left : {true, false}) {
      CAPTURE(op);
      CAPTURE(is_left);
      const Packed c = is_left ? test.general(test.size, 3) : test.general(3, test.size);
      const cq::Matrix<T> product = test.place(c);
      cq::ormqr(test.stream, is_left ? cq::Side::left : cq::Side::right, op, factors, tau, product);
      const Packed expected = is_left ? taken_as(op, q) * c : c * taken_as(op, q);
      CHECK(scaled_residual(packed(product) - expected, test.size, one_norm(c), test.arithmetic) <
            lapack_threshold);
    }
  }
}

TEST_CASE_TEMPLATE("solve_positive_definite reads the triangle that it is given", T, float,
                   std::complex<float>) {
  TransposedCase<T> test;
  const Packed a =
      rounded_to<T>(positive_definite_matrix(test.random, Kind::random, test.arithmetic, test.size));
  const Packed b = test.general(test.size, 1);
  const cq::Vector<Index> info(shared_context().device(0), 1);
  for (const cq::Uplo uplo : {cq::Uplo::lower, cq::Uplo::upper}) {
    CAPTURE(uplo);
    Packed stored = triangle_of(a, uplo);
    const cq::Matrix<T> x = cq::solve_positive_definite(test.stream, uplo, test.place(stored), test.place(b));
    CHECK(solve_residual(a, packed(x), b, test.arithmetic) < lapack_threshold);
    (uplo == cq::Uplo::lower ? stored.at(5, 0) : stored.at(0, 5)) = 10;
    cq::solve_positive_definite(test.stream, uplo, test.place(stored), test.place(b).col(0), info).read();
    CHECK(info.read().front() == 6);
  }
}

TEST_CASE("with an Op or an Uplo, an error gives the shapes as they were passed") {
  const cq::Context& context = shared_context();
  const cq::Matrix<float> a = filled(context.device(0), 5, 4, 1.0F);
  const cq::Matrix<float> square = a.block(0, 0, 4, 4);
  const cq::Matrix<float> b = filled(context.device(0), 3, 4, 2.0F);
  const cq::Vector<Index> pivots(context.device(0), 4);
  constexpr cq::Op op = cq::Op::conjugate_transpose;
  check_rejected({"getrs", "a is 4 x 4", "left of b (3 x 4)"},
                 [&] { cq::getrs(context, op, square, pivots, b); });
  check_rejected({"getrs", "b (4 x 1)", "overlaps"},
                 [&] { cq::getrs(context, op, square, pivots, square.col(0)); });
  check_rejected({"ormqr", "5 x 5", "left of c (3 x 4)"},
                 [&] { cq::ormqr(context, cq::Side::left, op, a, a.row(0), b); });
  check_rejected({"potrs", "a is 5 x 4"}, [&] { cq::potrs(context, cq::Uplo::upper, a, b); });
  check_rejected({"solve_positive_definite", "a is 5 x 4", "square"},
                 [&] { cq::solve_positive_definite(context, cq::Uplo::upper, a, b).read(); });
  CHECK(all_equal(b, 2));
}

TEST_SUITE_END();

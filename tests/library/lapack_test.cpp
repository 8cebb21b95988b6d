#include "support/spectra.hpp"
#include "support/systems.hpp"

namespace {

constexpr auto lower_part = cq::Uplo::lower;
constexpr auto upper_part = cq::Uplo::upper;

// One seeded case. Its shape and kind of matrix follow from the seed, and its homes and views are drawn.
template <class T>
class SystemCase {
 public:
  explicit SystemCase(Index seed) : draw(seed), seed_(seed) {}

  static Index count() { return full_or_light(12, 2); }
  Kind kind() const { return all_kinds[static_cast<std::size_t>(seed_) % all_kinds.size()]; }
  Index size() const { return shape().first; }
  std::pair<Index, Index> shape() const {
    const std::vector<std::pair<Index, Index>> shapes{{full_or_light(293, 37), full_or_light(293, 35)},
                                                      {full_or_light(101, 9), full_or_light(101, 20)},
                                                      {67, 131},
                                                      {131, 37},
                                                      {41, 17},
                                                      {97, 97},
                                                      {0, 0},
                                                      {53, 53},
                                                      {1, 1},
                                                      {1, 7},
                                                      {7, 1},
                                                      {0, 3}};
    return shapes[static_cast<std::size_t>(seed_)];
  }
  Packed general(Kind of, Index rows, Index cols) {
    return rounded(general_matrix(draw.random, of, arithmetic, rows, cols));
  }
  Packed general(Index rows, Index cols) { return general(kind(), rows, cols); }
  Packed positive_definite() {
    return rounded(positive_definite_matrix(draw.random, kind(), arithmetic, size()));
  }
  // A right side whose solution is of moderate size.
  Packed right_side(const Packed& a) {
    return rounded(a * general(Kind::random, a.cols, draw.random.between(1, 5)));
  }

  cq::Matrix<T> place(const Packed& values) {
    auto& operand = operands_.emplace_back(draw.matrix(values.rows, values.cols));
    operand.guarded.view.write(values.values);
    return operand.matrix();
  }
  cq::Vector<T> tau(Index size) { return operands_.emplace_back(draw.vector(size)).vector(); }
  cq::Vector<Index> pivots(Index size) {
    host_pivots_.resize(static_cast<std::size_t>(size));
    if (seed_ % 4 == 1) return cq::borrow(host_pivots_);
    return {draw.random.pick(placements_of(shared_context())), size};
  }
  void check_margins() {
    for (auto& operand : operands_) {
      operand.values = packed(operand.matrix()).values;
      CHECK(draw.mismatch(operand, 0) == "");
    }
  }

  Draw<T> draw;
  const Arithmetic arithmetic = Arithmetic::of<T>();
  // A tile makes the panels narrow, so that a small matrix has several.
  const cq::Stream stream = draw.random.coin() ? draw.stream : cq::Stream(shared_context(), {.tile = 40});

 private:
  static Packed rounded(Packed a) {
    a.values = widen(narrow<T>(a.values));
    return a;
  }

  Index seed_;
  std::vector<typename Draw<T>::Operand> operands_;
  std::vector<Index> host_pivots_;
};

// Each factorization of a matrix at `home`, then its solver.
void check_all_methods(const cq::Stream& stream, const Home& home, Index size, Index extra) {
  Random random(static_cast<std::uint64_t>(size));
  const Arithmetic arithmetic = Arithmetic::of<float>();
  const auto place = [&](Packed& values) {
    values.values = widen(narrow<float>(values.values));
    auto twin = Twin<float>::make(home, values.rows, values.cols);
    twin.write(values.values);
    return twin;
  };
  Packed a = positive_definite_matrix(random, Kind::random, arithmetic, size);
  Packed b = general_matrix(random, Kind::random, arithmetic, size, 2);
  const auto square = place(a);
  const auto right = place(b);
  CHECK(solve_residual(a, packed(cq::solve(stream, square.matrix, right.matrix)), b, arithmetic) <
        lapack_threshold);
  cq::potrf(stream, lower_part, square.matrix);
  cq::potrs(stream, lower_part, square.matrix, right.matrix);
  CHECK(solve_residual(a, packed(right.matrix), b, arithmetic) < lapack_threshold);

  for (const auto& shape : {std::pair(size + extra, size), std::pair(size, size + extra)}) {
    a = general_matrix(random, Kind::random, arithmetic, shape.first, shape.second);
    const auto factors = place(a);
    std::vector<Index> pivots(static_cast<std::size_t>(size));
    cq::getrf(stream, factors.matrix, cq::borrow(pivots));
    CHECK(lu_residual(a, packed(factors.matrix), pivots, arithmetic) < lapack_threshold);
    factors.write(a.values);
    std::vector<float> tau(pivots.size());
    cq::geqrf(stream, factors.matrix, cq::borrow(tau));
    const Packed q = q_by_lapack(packed(factors.matrix), widen(tau));
    CHECK(scaled_residual(q * triangle_of(packed(factors.matrix), upper_part) - a, a.rows, one_norm(a),
                          arithmetic) < lapack_threshold);
    const auto thin = factors.matrix.block(0, 0, a.rows, size);
    cq::orgqr(stream, thin, cq::borrow(tau));
    CHECK(scaled_residual(packed(thin) - corner_of(q, a.rows, size), a.rows, 1, arithmetic) <
          lapack_threshold);
  }
}

Index failing_column(std::initializer_list<std::string_view> words, const std::function<void()>& action) {
  Index column = -1;
  check_error(cq::ErrorKind::numerical, words, [&] {
    const auto error = error_of(action);
    if (!error) return;
    column = error->index();
    throw cq::Error(*error);
  });
  return column;
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: Cholesky meets LAPACK's thresholds", T, BLAS_TYPES) {
  for (Index seed = 0; seed < SystemCase<T>::count(); ++seed) {
    CAPTURE(seed);
    SystemCase<T> test(seed);
    const cq::Uplo uplo = test.draw.uplo;
    const Packed a = test.positive_definite();
    const Packed b = test.right_side(a);
    Packed mask = zeros(a.rows, a.cols);
    keep_triangle(mask, uplo, cq::Diag::non_unit);
    const Packed stored = a - (mask - triangle_of(mask, uplo));  // NaN in the other triangle
    const auto factors = test.place(stored);
    const auto x = test.place(b);
    const auto solution =
        cq::solve_positive_definite(test.stream, uplo == lower_part ? factors : factors.h(), x);
    CHECK(solve_residual(a, packed(solution), b, test.arithmetic) < lapack_threshold);

    cq::potrf(test.stream, uplo, factors);
    const Packed factor = triangle_of(packed(factors), uplo);
    const Packed product = uplo == lower_part ? factor * adjoint(factor) : adjoint(factor) * factor;
    CHECK(scaled_residual(product - a, a.rows, one_norm(a), test.arithmetic) < lapack_threshold);
    CHECK(std::ranges::count_if(packed(factors).values, [](Value value) {
            return std::isnan(value.real());
          }) == a.rows * (a.rows - 1) / 2);
    cq::potrs(test.stream, uplo, factors, x);
    CHECK(solve_residual(a, packed(x), b, test.arithmetic) < lapack_threshold);
    test.check_margins();
  }
}

TEST_CASE_TEMPLATE("kernels: LU meets LAPACK's thresholds", T, BLAS_TYPES) {
  for (Index seed = 0; seed < SystemCase<T>::count(); ++seed) {
    CAPTURE(seed);
    SystemCase<T> test(seed);
    const Packed a = test.general(test.shape().first, test.shape().second);
    const auto factors = test.place(a);
    const auto pivots = test.pivots(std::min(a.rows, a.cols));
    cq::getrf(test.stream, factors, pivots);
    CHECK(lu_residual(a, packed(factors), pivots.read(), test.arithmetic) < lapack_threshold);
    for (Index row = 0; test.kind() == Kind::shifted && row + 1 < pivots.size(); ++row)
      CHECK(pivots.slice(row, 1).read().front() == row + 1);
    if (a.rows == a.cols) {
      const Packed b = test.right_side(a);
      const auto x = test.place(b);
      const auto original = test.place(a);
      const auto solution = cq::solve(test.stream, original, x);
      CHECK(packed(original).values == a.values);
      CHECK(solve_residual(a, packed(solution), b, test.arithmetic) < lapack_threshold);
      cq::getrs(test.stream, factors, pivots, x);
      CHECK(solve_residual(a, packed(x), b, test.arithmetic) < lapack_threshold);

      const Packed c = test.right_side(adjoint(a));
      const auto y = test.place(c);
      cq::getrs(test.stream, cq::Side::right, factors, pivots, y.h());
      CHECK(solve_residual(adjoint(a), packed(y), c, test.arithmetic) < lapack_threshold);
    }
    test.check_margins();
  }
}

// A portable GPU holds the shorter in one work-group, and shares the taller among many.
TEST_CASE_TEMPLATE("the pivots of a tall matrix are the largest, and the first of equals", T, BLAS_TYPES) {
  const cq::Context& context = shared_context();
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(5);
  for (const Index rows : {Index{1501}, full_or_light(40009, 1302)}) {
    CAPTURE(rows);
    Packed a = general_matrix(random, Kind::random, arithmetic, rows, full_or_light(37, 3));
    a.values[700] = a.values[701] = -64;
    a.values[1300] = 64;
    a.values = widen(narrow<T>(a.values));
    const auto factors = Twin<T>::make(context.device(0), a.rows, a.cols);
    factors.matrix.write(narrow<T>(a.values));
    std::vector<Index> pivots(static_cast<std::size_t>(a.cols));
    cq::getrf(context, factors.matrix, cq::borrow(pivots));
    CHECK(pivots.front() == 700);
    CHECK(lu_residual(a, packed(factors.matrix), pivots, arithmetic) < lapack_threshold);
  }
}

TEST_CASE_TEMPLATE("kernels: QR meets LAPACK's thresholds", T, BLAS_TYPES) {
  for (Index seed = 0; seed < SystemCase<T>::count(); ++seed) {
    CAPTURE(seed);
    SystemCase<T> test(seed);
    const Packed a = test.general(test.shape().first, test.shape().second);
    const auto is_small = [&](const Packed& error, double scale) {
      return scaled_residual(error, a.rows, scale, test.arithmetic) < lapack_threshold;
    };
    const auto factors = test.place(a);
    const auto tau = test.tau(std::min(a.rows, a.cols));
    cq::geqrf(test.stream, factors, tau);
    const Packed q = q_by_lapack(packed(factors), widen(tau.read()));
    CHECK(is_small(q * triangle_of(packed(factors), upper_part) - a, one_norm(a)));
    CHECK(is_small(adjoint(q) * q - identity(a.rows), 1));

    const Packed c = test.general(Kind::random, a.rows, 3);
    const auto product = test.place(c);
    cq::ormqr(test.stream, cq::Side::left, factors, tau, product);
    CHECK(is_small(packed(product) - q * c, one_norm(c)));
    cq::ormqr(test.stream, cq::Side::right, factors, tau, product.h());
    CHECK(is_small(packed(product) - c, one_norm(c)));

    const Index cols = test.draw.random.between(tau.size(), a.rows);
    const auto formed = test.place(corner_of(packed(factors), a.rows, cols));
    cq::orgqr(test.stream, formed, tau);
    CHECK(is_small(packed(formed) - corner_of(q, a.rows, cols), 1));

    const Packed b = test.right_side(a);
    const auto right = test.place(b);
    const Packed x = packed(cq::least_squares(test.stream, test.place(a), right));
    CHECK(solve_residual(a, x, b, test.arithmetic) / std::max({a.rows, a.cols, 1}) < lapack_threshold);
    test.check_margins();
  }
}

// Its reflectors come from rounding errors, and are nearly parallel.
TEST_CASE("the q of a matrix of ones stays well within LAPACK's threshold") {
  if (is_light()) return;
  const cq::Device device = shared_context().device(0);
  const auto a = filled(device, 512, 400, 1.0F);
  const cq::Vector<float> tau(device, a.cols());
  cq::geqrf(device, a, tau);
  cq::orgqr(device, a, tau);
  CHECK(orthonormality_residual(packed(a), Arithmetic::of<float>()) < lapack_threshold * 2 / 3);
}

TEST_CASE_TEMPLATE("kernels: strips that are too tall for a work-group meet LAPACK's thresholds", T, float,
                   std::complex<double>) {
  const cq::Context& context = shared_context();
  const Arithmetic arithmetic = Arithmetic::of<T>();
  Random random(6);
  const Packed a =
      rounded_to<T>(general_matrix(random, Kind::graded, arithmetic, 2051, full_or_light(35, 2)));
  const auto factors = placed<T>(context.device(0), a);
  const cq::Vector<Index> pivots(context.device(0), a.cols);
  cq::getrf(context, factors, pivots);
  CHECK(lu_residual(a, packed(factors), pivots.read(), arithmetic) < lapack_threshold);

  factors.write(narrow<T>(a.values));
  const cq::Vector<T> tau(context.device(0), a.cols);
  cq::geqrf(context, factors, tau);
  const auto product = placed<T>(context.device(0), triangle_of(packed(factors), upper_part));
  cq::ormqr(context, cq::Side::left, factors, tau, product);
  CHECK(scaled_residual(packed(product) - a, a.rows, one_norm(a), arithmetic) < lapack_threshold);
}

TEST_CASE("least squares gives the nearest fit, and the shortest solution") {
  const std::vector<double> points{1, 1, 1, 1, 0, 1, 2, 3};
  const std::vector<double> heights{1, 3, 2, 6};
  const std::vector<double> moments{10, 20};
  const auto a = cq::borrow(points.data(), 4, 2);
  const auto is_near = [](const cq::Vector<double>& x, const std::vector<Value>& expected) {
    return deviation(widen(x.read()), expected, 1e-14).empty();
  };
  CHECK(is_near(cq::least_squares(shared_context(), a, cq::borrow(heights)), {0.9, 1.4}));
  CHECK(is_near(cq::least_squares(shared_context(), a.t(), cq::borrow(moments)), {1, 2, 3, 4}));
}

TEST_CASE("a spread matrix is factored where it lives") {
  const cq::Context& context = shared_context();
  const cq::Statistics before = context.statistics();
  check_all_methods(context, cq::spread(context, {.block = 24}), full_or_light(173, 61), 30);
  for (std::size_t device = 0; device < before.devices.size(); ++device)
    CHECK(context.statistics().devices[device].flops > before.devices[device].flops);
}

TEST_CASE("a matrix that is larger than the devices is factored within their limit") {
  const Index limit = full_or_light(256, 96) * 1024;
  const cq::Context context({.memory_limit = limit});
  check_all_methods(context, cq::pinned(context), full_or_light(283, 161), 9);
  if (!is_light()) check_all_methods(context, {}, 283, 9);
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK(device.peak_bytes <= limit);
  const cq::Matrix<float> tall(cq::pinned(context), limit, 1);
  check_error(cq::ErrorKind::out_of_memory, {"getrf", "a column of"},
              [&] { cq::getrf(context, tall, cq::Vector<Index>(cq::pinned(context), 1)); });
}

TEST_CASE_TEMPLATE("a failing column is thrown, or left in info", T, float, std::complex<double>) {
  const cq::Context& context = shared_context();
  const cq::Stream stream(context, {.tile = 32});
  constexpr Index size = 70;
  Random random(3);
  const cq::Vector<Index> pivots(context.device(0), size);
  const cq::Vector<Index> info(context.devices().back(), 1);
  const cq::Vector<T> b = filled<T>(context.device(0), size, 1, 1).col(0);
  const auto place = [&](const Packed& values) {
    cq::Matrix<T> matrix(cq::spread(context), values.rows, values.cols);
    matrix.write(narrow<T>(values.values));
    return matrix;
  };
  for (const Index column : {0, 41, 69}) {
    CAPTURE(column);
    Packed a = positive_definite_matrix(random, Kind::random, Arithmetic::of<T>(), size);
    a.at(column, column) = -1;
    CHECK(failing_column({"potrf", "not positive definite"},
                         [&] { cq::potrf(stream, upper_part, place(a)); }) == column);
    cq::solve_positive_definite(stream, place(a), b, info).read();
    CHECK(info.read().front() == column + 1);
    cq::getrf(stream, place(a), pivots, info);
    CHECK(info.read().front() == 0);

    a.at(column, column) = NAN;
    CHECK(failing_column({"NaN"}, [&] { cq::potrf(stream, lower_part, place(a)); }) == column);
    CHECK(failing_column({"NaN"}, [&] { cq::solve(stream, place(a), b).read(); }) >= 0);
    CHECK(failing_column({"NaN"}, [&] { cq::least_squares(stream, place(a), b).read(); }) == column);

    for (Index row = 0; row < size; ++row) a.at(row, column) = 0;
    const auto singular = place(a);
    CHECK(failing_column({"getrf", "singular"}, [&] { cq::getrf(stream, singular, pivots); }) == column);
    CHECK(lu_residual(a, packed(singular), pivots.read(), Arithmetic::of<T>()) < lapack_threshold);

    for (Index row = 0; column > 0 && row < size; ++row) a.at(row, column) = 2.0 * a.at(row, column / 2);
    CHECK(failing_column({"least_squares", "rank-deficient"},
                         [&] { cq::least_squares(stream, place(a), b).read(); }) == column);
  }
  cq::potrf(stream, lower_part, cq::Matrix<T>(), info);
  CHECK(info.read().front() == 0);
}

TEST_CASE("LU fails at the column of a NaN or an infinity below the diagonal") {
  const cq::Context& context = shared_context();
  const cq::Vector<Index> info(context.device(0), 1);
  Random random(8);
  for (const auto& [rows, cols] :
       {std::pair(2, 1), std::pair(3, 3), std::pair(1000, 1), std::pair(700, 21)}) {
    for (int trial = 0; trial < 6; ++trial) {
      Packed a = general_matrix(random, Kind::random, Arithmetic::of<float>(), rows, cols);
      const Index col = random.between(0, cols - 1);
      a.at(trial == 0 ? col : random.between(col, rows - 1), col) = trial % 3 == 2 ? INFINITY : NAN;
      const cq::Vector<Index> pivots(context.device(0), cols);
      cq::getrf(context, placed<float>(context.device(0), a), pivots, info);
      CHECK(info.read().front() == col + 1);
      CHECK(std::ranges::max(pivots.read()) < a.rows);
    }
  }
}

TEST_CASE_TEMPLATE("two equal rows of a small matrix give a pivot of exactly 0", T, float, double) {
  const cq::Context& context = shared_context();
  const cq::Vector<Index> info(context.device(0), 1);
  Random random(9);
  for (Index size = 2; size <= 32; ++size) {
    Packed a = general_matrix(random, Kind::random, Arithmetic::of<T>(), size, size);
    const Index row = random.between(1, size - 1);
    for (Index col = 0; col < size; ++col) a.at(row, col) = a.at(0, col);
    cq::getrf(context, placed<T>(context.device(0), a), cq::Vector<Index>(context.device(0), size), info);
    CHECK(info.read().front() == size);
  }
}

TEST_CASE("the factorizations check their arguments first") {
  const cq::Context& context = shared_context();
  const auto a = filled(context.device(0), 5, 4, 1.0F);
  const auto square = a.block(0, 0, 4, 4);
  const auto b = filled(context.device(0), 4, 1, 2.0F);
  const cq::Vector<Index> pivots(context.device(0), 4);
  check_rejected({"potrf", "5 x 4", "square"}, [&] { cq::potrf(context, lower_part, a); });
  check_rejected({"potrf", "5 x 4", "square"}, [&] { cq::potrf(context, upper_part, a); });
  check_rejected({"getrf", "pivots has 3", "must have 4"},
                 [&] { cq::getrf(context, a, pivots.slice(0, 3)); });
  check_rejected({"getrf", "info has 4"}, [&] { cq::getrf(context, a, pivots, pivots); });
  check_rejected({"getrf", "info", "overlaps"}, [&] { cq::getrf(context, a, pivots, pivots.slice(0, 1)); });
  check_rejected({"geqrf", "tau", "overlaps"}, [&] { cq::geqrf(context, a, a.row(0)); });
  check_rejected({"ormqr", "5 x 5", "c (4 x 1)"},
                 [&] { cq::ormqr(context, cq::Side::left, a, a.row(0), b); });
  check_rejected({"orgqr", "4 x 5"}, [&] { cq::orgqr(context, a.t(), b.col(0)); });
  check_rejected({"least_squares", "b has 4 rows"}, [&] { cq::least_squares(context, a, b).read(); });
  check_rejected({"potrs", "overlaps"}, [&] { cq::potrs(context, lower_part, square, square.col(1)); });
  CHECK(all_equal(a, 1));
  CHECK(all_equal(b, 2));

  pivots.write(std::vector<Index>{1, 2, 3, 4});
  const cq::Stream stream(context);
  cq::getrs(stream, square, pivots, b);
  check_rejected({"getrs", "pivots[3] is 4", "0 to 3"}, [&] { stream.wait(); });
  check_rejected({"no valid result"}, [&] { b.read(); });
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("large");

TEST_CASE("a factorization's workspace grows with the order, not with its square") {
  const auto workspace = [](Index size) {
    const cq::Context context;
    const cq::Stream stream(context.device(0));
    const cq::Matrix<float> a(context.device(0), size, size);
    cq::fill(stream, 1, a.diagonal());
    cq::potrf(stream, lower_part, a);
    cq::getrf(stream, a, cq::Vector<Index>(context.device(0), size));
    cq::geqrf(stream, a, cq::Vector<float>(context.device(0), size));
    CHECK(cq::norm(stream, cq::Norm::one, a) == 1);
    return context.statistics().devices[0].peak_bytes - size * size * 4;
  };
  CHECK(workspace(6144) < 3 * workspace(3072));
}

TEST_SUITE_END();

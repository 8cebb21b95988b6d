// Printing, lists and layouts in read and write, and symmetrize.
#include <iomanip>
#include <numeric>
#include <sstream>

#include "support/oracle.hpp"

namespace {

template <class... Parts>
std::string printed(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE("read and write take lists and either layout") {
  const auto row_major = cq::Layout::row_major;
  for (const cq::Placement& home : placements_of(shared_context())) {
    const cq::Matrix<float> a(home, 2, 3);
    a.write({1, 2, 3, 4, 5, 6}, row_major);
    CHECK(a.read() == std::vector<float>{1, 4, 2, 5, 3, 6});
    a.col(2).write({7., 8.});
    CHECK(a.read(row_major) == std::vector<float>{1, 2, 7, 4, 5, 8});
    check_rejected({"the view is 2 x 3", "has 2"}, [&] { a.write({1, 2}, row_major); });

    const cq::Batch<float> batch(home, 2, 3, 2);
    batch.write({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, row_major);
    CHECK(batch[1].read() == std::vector<float>{7, 10, 8, 11, 9, 12});
    CHECK(batch.block(0, 1, 2, 2).read(row_major) == std::vector<float>{2, 3, 5, 6, 8, 9, 11, 12});
  }
}

TEST_CASE("a matrix prints in aligned columns, and a large one by its corners") {
  const cq::Placement home = cq::spread(shared_context());
  const cq::Matrix<float> a(home, 2, 2);
  a.write({1, -20.5, 0.125, 4});
  CHECK(printed(a) == "    1 0.125\n-20.5     4");
  CHECK(printed(std::fixed, std::setprecision(1), a.row(1), " and ", 2) == "-20.5\n  4.0 and 2");
  CHECK(printed(a.block(0, 0, 0, 2)) == "(0 x 2)");
  std::complex<float> z(1, 2);
  CHECK(printed(cq::borrow(&z, 1, 1).h()) == "(1,-2)");
  const std::vector<cq::half> halves{0.5F};
  CHECK(printed(cq::borrow(halves)) == "0.5");

  std::vector<Index> indices(40);
  std::iota(indices.begin(), indices.end(), 0);
  indices.back() = (Index{1} << 60) + 1;
  const cq::Matrix<Index> large = cq::borrow(indices.data(), 2, 20).clone(home);
  CHECK(printed(large) ==
        "0 2 4 6 ... 32 34 36                  38\n1 3 5 7 ... 33 35 37 1152921504606846977\n(2 x 20)");
  CHECK(printed(large.row(0)) == "  0\n  2\n  4\n  6\n...\n 32\n 34\n 36\n 38\n(20 x 1)");
}

TEST_CASE_TEMPLATE("symmetrize mirrors either triangle of any view", T, float, std::complex<double>) {
  for (Index seed = 0; seed < full_or_light(12, 4); ++seed) {
    CAPTURE(seed);
    Draw<T> draw(seed);
    const Index n = draw.random.between(0, 70);
    auto a = draw.triangle(n);
    const bool is_hermitian = seed % 2 == 1;
    is_hermitian ? cq::symmetrize(draw.stream, draw.uplo, a.matrix(), cq::Symmetry::hermitian)
                 : cq::symmetrize(draw.stream, draw.uplo, a.matrix());
    for (Index at = 0; at < n * n; ++at) {
      const auto [col, row] = std::div(at, n);
      if (row == col && is_hermitian) a.at(row, col).imag(0);
      if (draw.uplo == cq::Uplo::lower ? row < col : row > col)
        a.at(row, col) = is_hermitian ? std::conj(a.at(col, row)) : a.at(col, row);
    }
    a.guarded.view.model.assign(a.values);
    CHECK(a.guarded.whole.mismatch() == "");
  }
  check_rejected({"symmetrize", "2 x 3", "square"}, [] {
    cq::symmetrize(shared_context(), cq::Uplo::lower, cq::Matrix<T>(shared_context().device(0), 2, 3));
  });
}

#include <doctest/doctest.h>

#include <clquilt/interop/eigen.hpp>

namespace cq = clquilt;
using cq::eigen::borrow;
using Eigen::MatrixXd;
using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

namespace {

template <class Expression>
concept Borrowable = requires {
  borrow(std::declval<Expression>());
};

static_assert(Borrowable<MatrixXd&> && !Borrowable<MatrixXd> &&
              !Borrowable<decltype(MatrixXd() + MatrixXd())>);
static_assert(std::is_same_v<decltype(borrow(std::declval<const MatrixXd&>())), cq::Matrix<const double>>);
static_assert(std::is_same_v<decltype(borrow(std::declval<MatrixXd&>().row(0))), cq::Vector<double>>);

MatrixXd numbered(Eigen::Index rows, Eigen::Index cols) {
  return Eigen::VectorXd::LinSpaced(rows * cols, 1, static_cast<double>(rows * cols)).reshaped(rows, cols);
}

}  // namespace

TEST_CASE("Eigen's blocks, transposes and maps are operands in place") {
  const cq::Context context;
  const MatrixXd a = numbered(7, 5);
  const RowMajor b = numbered(6, 9);
  MatrixXd c = numbered(8, 8);
  MatrixXd expected = c;
  expected.block(2, 1, 4, 3) = a.block(1, 1, 5, 4).transpose().lazyProduct(b.block(0, 2, 5, 3));
  cq::gemm(context, borrow(a.block(1, 1, 5, 4).transpose()), borrow(b.block(0, 2, 5, 3)),
           borrow(c.block(2, 1, 4, 3)));
  CHECK(c == expected);

  CHECK(cq::dot(context, borrow(a.row(3)), borrow(b.col(2).head(5))) == a.row(3).dot(b.col(2).head(5)));
  CHECK(cq::asum(context, borrow(a.diagonal())) == a.trace());
  const Eigen::Map<const MatrixXd, 0, Eigen::OuterStride<>> map(a.data(), 2, 2, Eigen::OuterStride<>(10));
  CHECK(borrow(map).read() == std::vector<double>{1, 2, 11, 12});
  CHECK(borrow(a.row(1).block(0, 1, 1, 3)).read() == std::vector<double>{9, 16, 23});
  CHECK(borrow(c.block(0, 0, 0, 3)).cols() == 3);
}

TEST_CASE("strides that a borrowed view cannot have are refused") {
  using Stride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;
  using Strided = Eigen::Map<const MatrixXd, 0, Stride>;
  const MatrixXd a = numbered(6, 6);
  CHECK_THROWS_WITH_AS(borrow(Strided(a.data(), 3, 3, Stride(12, 2))),
                       "eigen::borrow: the matrix's inner stride is 2, but must be 1", cq::Error);
  CHECK_THROWS_WITH_AS(borrow(Strided(a.data(), 3, 3, Stride(0, 1))),
                       "eigen::borrow: a stride is 0, but must be at least 3", cq::Error);
}

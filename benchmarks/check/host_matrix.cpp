#include "check/host_matrix.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

// y += factor x. The operators of std::complex test every product for NaN, which makes them several times
// slower.
void add_multiple(std::int64_t count, Complex factor, const Complex* x, Complex* y) {
  const auto* from = reinterpret_cast<const double*>(x);
  auto* to = reinterpret_cast<double*>(y);
  const double real = factor.real();
  const double imaginary = factor.imag();
  for (std::int64_t part = 0; part < 2 * count; part += 2) {
    to[part] += real * from[part] - imaginary * from[part + 1];
    to[part + 1] += real * from[part + 1] + imaginary * from[part];
  }
}

// Multiplies the columns of c from `first_col` on by I - tau v v.h(). v is 1 in row `step`, and below that it
// is column `step` of the factors.
void reflect(const HostMatrix& factors, std::int64_t step, Complex tau, HostMatrix& c,
             std::int64_t first_col) {
  std::vector<Complex> v(&factors(step, step), &factors(step, step) + (factors.rows - step));
  v[0] = 1;
  for (std::int64_t col = first_col; col < c.cols; ++col) {
    Complex* const column = &c(step, col);
    Complex sum = 0;
    for (std::size_t index = 0; index < v.size(); ++index) sum += std::conj(v[index]) * column[index];
    add_multiple(std::ssize(v), -tau * sum, v.data(), column);
  }
}

}  // namespace

HostMatrix HostMatrix::t() const {
  return from(cols, rows, [&](std::int64_t i, std::int64_t j) { return (*this)(j, i); });
}

HostMatrix HostMatrix::h() const {
  return from(cols, rows, [&](std::int64_t i, std::int64_t j) { return std::conj((*this)(j, i)); });
}

HostMatrix HostMatrix::columns(std::int64_t first, std::int64_t count) const {
  return from(rows, count, [&](std::int64_t i, std::int64_t j) { return (*this)(i, first + j); });
}

HostMatrix number(Complex value) { return constant(1, 1, value); }

HostMatrix constant(std::int64_t rows, std::int64_t cols, Complex value) {
  return HostMatrix::from(rows, cols, [&](std::int64_t, std::int64_t) { return value; });
}

HostMatrix identity(std::int64_t rows, std::int64_t cols) {
  return HostMatrix::from(rows, cols, [](std::int64_t i, std::int64_t j) { return i == j ? 1.0 : 0.0; });
}

HostMatrix operator+(HostMatrix first, const HostMatrix& second) {
  add_multiple(std::ssize(first.elements), 1, second.elements.data(), first.elements.data());
  return first;
}

HostMatrix operator*(Complex factor, HostMatrix matrix) {
  for (Complex& element : matrix.elements) element *= factor;
  return matrix;
}

HostMatrix operator*(const HostMatrix& left, const HostMatrix& right) {
  HostMatrix product(left.rows, right.cols);
  for (std::int64_t col = 0; col < right.cols; ++col) {
    for (std::int64_t term = 0; term < left.cols; ++term)
      add_multiple(left.rows, right(term, col), &left(0, term), &product(0, col));
  }
  return product;
}

HostMatrix merge_triangles(const HostMatrix& lower, const HostMatrix& upper) {
  return HostMatrix::from(lower.rows, lower.cols,
                          [&](std::int64_t i, std::int64_t j) { return i >= j ? lower(i, j) : upper(i, j); });
}

HostMatrix lower_triangle(const HostMatrix& matrix) {
  return merge_triangles(matrix, {matrix.rows, matrix.cols});
}

HostMatrix symmetric(const HostMatrix& matrix) { return merge_triangles(matrix, matrix.t()); }

HostMatrix hermitian(const HostMatrix& matrix) {
  return with_real_diagonal(merge_triangles(matrix, matrix.h()));
}

HostMatrix with_real_diagonal(HostMatrix matrix) {
  for (std::int64_t index = 0; index < matrix.rows; ++index) matrix(index, index).imag(0);
  return matrix;
}

double largest_element(const HostMatrix& matrix) {
  double largest = 0;
  for (const Complex& element : matrix.elements) largest = std::max(largest, std::norm(element));
  return std::sqrt(largest);
}

HostQr::HostQr(HostMatrix matrix) : factors(std::move(matrix)), tau(factors.cols, 1) {
  for (std::int64_t step = 0; step < factors.cols; ++step) {
    double squares = 0;
    for (std::int64_t row = step; row < factors.rows; ++row) squares += std::norm(factors(row, step));
    const Complex alpha = factors(step, step);
    const double beta = -std::copysign(std::sqrt(squares), alpha.real());
    tau(step, 0) = (beta - alpha) / beta;
    factors(step, step) = beta;
    for (std::int64_t row = step + 1; row < factors.rows; ++row) factors(row, step) /= alpha - beta;
    reflect(factors, step, std::conj(tau(step, 0)), factors, step + 1);
  }
}

HostMatrix HostQr::q_times(HostMatrix matrix) const {
  for (std::int64_t step = factors.cols; step-- > 0;) reflect(factors, step, tau(step, 0), matrix, 0);
  return matrix;
}

}  // namespace bench

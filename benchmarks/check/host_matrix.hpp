// The host's reference arithmetic. It is done in complex double for every type, and shares no code with the
// library.
#pragma once

#include <complex>
#include <cstdint>
#include <vector>

namespace bench {

using Complex = std::complex<double>;

/// Column-major. A vector has one column, and a number has one element.
struct HostMatrix {
  HostMatrix(std::int64_t row_count, std::int64_t col_count)
      : rows(row_count), cols(col_count), elements(static_cast<std::size_t>(rows * cols)) {}

  /// Element (row, col) is function(row, col).
  template <class Function>
  static HostMatrix from(std::int64_t rows, std::int64_t cols, const Function& function) {
    HostMatrix matrix(rows, cols);
    for (std::int64_t col = 0; col < cols; ++col) {
      for (std::int64_t row = 0; row < rows; ++row) matrix(row, col) = function(row, col);
    }
    return matrix;
  }

  Complex& operator()(std::int64_t row, std::int64_t col) {
    return elements[static_cast<std::size_t>(row + col * rows)];
  }
  const Complex& operator()(std::int64_t row, std::int64_t col) const {
    return elements[static_cast<std::size_t>(row + col * rows)];
  }

  /// The transpose, and the conjugate transpose.
  HostMatrix t() const;
  HostMatrix h() const;
  HostMatrix columns(std::int64_t first, std::int64_t count) const;

  std::int64_t rows;
  std::int64_t cols;
  std::vector<Complex> elements;
};

HostMatrix number(Complex value);
HostMatrix constant(std::int64_t rows, std::int64_t cols, Complex value);
HostMatrix identity(std::int64_t rows, std::int64_t cols);

HostMatrix operator+(HostMatrix first, const HostMatrix& second);
HostMatrix operator*(Complex factor, HostMatrix matrix);
HostMatrix operator*(const HostMatrix& left, const HostMatrix& right);

/// The lower triangle of `lower`, with the diagonal, and the rest of `upper`.
HostMatrix merge_triangles(const HostMatrix& lower, const HostMatrix& upper);
/// The lower triangle, with zeros above.
HostMatrix lower_triangle(const HostMatrix& matrix);
/// The whole matrix that the lower triangle stands for.
HostMatrix symmetric(const HostMatrix& matrix);
HostMatrix hermitian(const HostMatrix& matrix);
HostMatrix with_real_diagonal(HostMatrix matrix);

/// The largest modulus.
double largest_element(const HostMatrix& matrix);

/// The QR factorization of a matrix that is not wide, stored as by LAPACK's geqrf.
struct HostQr {
  explicit HostQr(HostMatrix matrix);

  HostMatrix q_times(HostMatrix matrix) const;

  HostMatrix factors;
  HostMatrix tau;
};

}  // namespace bench

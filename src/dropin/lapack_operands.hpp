// The arrays of a LAPACK call, as borrowed matrices and vectors.
#pragma once

#include <clquilt/borrow.hpp>
#include <clquilt/lapack.hpp>

#include "dropin/arguments.hpp"
#include "dropin/backup.hpp"

namespace clquilt::dropin {

// A matrix in the user's memory.
template <class T>
struct HostMatrix {
  T* first;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t leading;

  T& operator()(std::int64_t row, std::int64_t col) const { return first[row + col * leading]; }
  Matrix<T> borrowed() const { return borrow(first, rows, cols, {.ld = leading}); }
};

template <class T>
class Operands {
 public:
  Operands(const Arguments& given, Backup& backup) : arguments(given), backup_(backup) {}

  const Arguments& arguments;
  const std::int64_t n = arguments.integer(Field::n);
  const std::int64_t m = arguments.integer_or(Field::m, n);
  const std::int64_t least = std::min(m, n);
  const std::int64_t nrhs = arguments.integer_or(Field::nrhs, 0);

  Uplo uplo() const { return arguments.letter(Field::uplo) == 'L' ? Uplo::lower : Uplo::upper; }
  Op op() const {
    const char letter = arguments.letter(Field::trans);
    return letter == 'N' ? Op::none : letter == 'T' ? Op::transpose : Op::conjugate_transpose;
  }

  HostMatrix<T> matrix(Field field, Field leading, std::int64_t rows, std::int64_t cols) const {
    return {arguments.pointer<T>(field), rows, cols, arguments.integer(leading)};
  }
  HostMatrix<T> a() const { return matrix(Field::a, Field::lda, m, n); }
  HostMatrix<T> b() const { return matrix(Field::b, Field::ldb, std::max(m, n), nrhs); }

  template <class Element = T>
  std::span<Element> vector(Field field, std::int64_t size) const {
    return {arguments.pointer<Element>(field), static_cast<std::size_t>(size)};
  }

  // For an input that the devices will overwrite.
  Matrix<T> keep(const HostMatrix<T>& input, std::optional<Uplo> triangle = {}) const {
    backup_.keep({reinterpret_cast<std::byte*>(input.first), sizeof(T), input.rows, input.cols, input.leading,
                  triangle});
    return input.borrowed();
  }

  // LAPACK counts rows from 1, and we from 0.
  std::vector<std::int64_t> read_pivots() const {
    std::vector<std::int64_t> pivots(static_cast<std::size_t>(least));
    for (std::int64_t row = 0; std::int64_t & pivot : pivots)
      pivot = arguments.integer(Field::ipiv, row++) - 1;
    return pivots;
  }
  void write_pivots(std::span<const std::int64_t> pivots) const {
    for (std::int64_t row = 0; const std::int64_t pivot : pivots)
      arguments.set_integer(Field::ipiv, pivot + 1, row++);
  }

 private:
  Backup& backup_;
};

// The data is such that only the next library gives LAPACK's results.
inline void require_ordinary(bool is_ordinary) {
  if (!is_ordinary)
    throw Error(ErrorKind::numerical, "the data is singular, not finite, or in need of scaling");
}

}  // namespace clquilt::dropin

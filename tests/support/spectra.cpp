#include "support/spectra.hpp"

#include <algorithm>

namespace {

double value_of_spectrum(SpectrumKind kind, Arithmetic arithmetic, Index index, Index count) {
  const auto number = static_cast<double>(index);
  if (kind == SpectrumKind::clustered) return (index % 3 == 0 ? -0.5 : 1) + number * arithmetic.roundoff;
  if (kind == SpectrumKind::repeated) return static_cast<double>(index % 3 - 1);
  if (kind == SpectrumKind::rank_1) return index == 0 ? 1 : 0;
  return std::pow(arithmetic.roundoff, number / static_cast<double>(count));
}

// A rectangular one has only the upper band, so that it is already bidiagonal.
double glued_wilkinson(Arithmetic arithmetic, Index row, Index col, bool is_hermitian) {
  if (row == col) return static_cast<double>(std::abs(row % 21 - 10));
  if (col - row != 1 && !(is_hermitian && row - col == 1)) return 0;
  return std::max(row, col) % 21 == 0 ? std::sqrt(arithmetic.roundoff) / 10 : 1;
}

// The largest element's power of two. Residuals are taken in that unit, where nothing overflows.
double unit_of(const Packed& a) {
  double largest = 0;
  for (const Value element : a.values) largest = std::max(largest, std::abs(element));
  return largest > 0 ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

// OpenBLAS's zgemv reads one step beyond a strided vector, such as a row.
void add_spare_column(Packed& a) { a.values.resize(a.values.size() + static_cast<std::size_t>(a.ld())); }

std::vector<Value> eigenvalues_by_lapack(Packed a) {
  add_spare_column(a);
  std::vector<double> values(static_cast<std::size_t>(a.rows));
  std::vector<double> real_work(3 * values.size() + 1);
  std::vector<Value> work(80 * values.size() + 1);
  const int ld = a.ld();
  const int room = static_cast<int>(work.size());
  int info = 0;
  openblas("zheev_", "N", "L", &a.rows, a.data(), &ld, values.data(), work.data(), &room, real_work.data(),
           &info, std::size_t{1}, std::size_t{1});
  REQUIRE(info == 0);
  return widen(values);
}

}  // namespace

std::vector<SpectrumKind> all_spectrum_kinds() {
  std::vector<SpectrumKind> kinds;
  for (int kind = 0; kind <= static_cast<int>(SpectrumKind::huge); ++kind)
    kinds.push_back(static_cast<SpectrumKind>(kind));
  return kinds;
}

Packed diagonal_matrix(const std::vector<Value>& values, Index rows, Index cols) {
  Packed result = zeros(rows, cols);
  for (Index index = 0; const Value value : values) result.at(index, index) = value, ++index;
  return result;
}

Packed matrix_with_spectrum(Random& source, SpectrumKind kind, Arithmetic arithmetic, Index rows, Index cols,
                            bool is_hermitian) {
  using enum SpectrumKind;
  const Index count = std::min(rows, cols);
  const auto longest = static_cast<double>(std::max(rows, cols));
  Packed a = general_matrix(source, Kind::random, arithmetic, rows, cols);
  if (kind == clustered || kind == repeated || kind == geometric || kind == rank_1) {
    std::vector<Value> values;
    for (Index index = 0; index < count; ++index)
      values.emplace_back(value_of_spectrum(kind, arithmetic, index, count));
    const Packed left = unitary_matrix(source, arithmetic, rows);
    a = left * diagonal_matrix(values, rows, cols) *
        (is_hermitian ? adjoint(left) : unitary_matrix(source, arithmetic, cols));
  }
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < rows; ++row) {
      Value& element = a.at(row, col);
      if (kind == graded)
        element *= std::pow(arithmetic.roundoff, 1.5 * static_cast<double>(row + col) / longest);
      if (kind == wilkinson) element = glued_wilkinson(arithmetic, row, col, is_hermitian);
      if (kind == ones_and_identity) element = row == col ? 2 : 1;
      if (kind == rank_0 || (kind == diagonal && (row != col || row % 5 == 3))) element = 0;
      if (kind == tiny) element *= arithmetic.smallest / arithmetic.roundoff;
      if (kind == huge) element *= 1 / arithmetic.smallest / std::sqrt(longest);
      if (is_hermitian && row <= col) element = row == col ? element.real() : std::conj(a.at(col, row));
    }
  }
  return a;
}

double orthonormality_residual(const Packed& columns, Arithmetic arithmetic) {
  return scaled_residual(adjoint(columns) * columns - identity(columns.cols), columns.rows, 1, arithmetic);
}

void check_eigensystem(const Packed& a, const std::vector<Value>& values, const Packed& vectors,
                       Arithmetic arithmetic) {
  REQUIRE((std::ssize(values) == a.rows && vectors.rows == a.rows && vectors.cols == a.rows));
  const Packed scaled = (1 / unit_of(a)) * a;
  const Packed diagonal = (1 / unit_of(a)) * diagonal_matrix(values, a.rows, a.rows);
  const Packed expected = diagonal_matrix(eigenvalues_by_lapack(scaled), a.rows, a.rows);
  CHECK(std::ranges::is_sorted(values, {}, [](Value value) { return value.real(); }));
  CHECK(scaled_residual(vectors * diagonal * adjoint(vectors) - scaled, a.rows, one_norm(scaled),
                        arithmetic) < lapack_threshold);
  CHECK(orthonormality_residual(vectors, arithmetic) < lapack_threshold);
  CHECK(scaled_residual(diagonal - expected, a.rows, one_norm(expected), arithmetic) < lapack_threshold);
}

std::vector<Value> singular_values_by_lapack(Packed a) {
  add_spare_column(a);
  std::vector<double> values(static_cast<std::size_t>(std::min(a.rows, a.cols)));
  std::vector<double> real_work(5 * values.size() + 1);
  std::vector<Value> work(80 * static_cast<std::size_t>(a.rows + a.cols) + 1);
  const int ld = a.ld();
  const int one = 1;
  const int room = static_cast<int>(work.size());
  int info = 0;
  openblas("zgesvd_", "N", "N", &a.rows, &a.cols, a.data(), &ld, values.data(), work.data(), &one,
           work.data(), &one, work.data(), &room, real_work.data(), &info, std::size_t{1}, std::size_t{1});
  REQUIRE(info == 0);
  return widen(values);
}

void check_singular_system(const Packed& a, const Packed& u, const std::vector<Value>& s, const Packed& v,
                           Arithmetic arithmetic) {
  REQUIRE((std::ssize(s) == std::min(a.rows, a.cols) && u.rows == a.rows && v.rows == a.cols));
  const Index size = std::max(a.rows, a.cols);
  const Packed scaled = (1 / unit_of(a)) * a;
  const Packed diagonal = (1 / unit_of(a)) * diagonal_matrix(s, u.cols, v.cols);
  const Packed expected = diagonal_matrix(singular_values_by_lapack(scaled), u.cols, v.cols);
  CHECK(std::ranges::is_sorted(s, std::greater(), [](Value value) { return value.real(); }));
  CHECK((s.empty() || s.back().real() >= 0));
  CHECK(scaled_residual(u * diagonal * adjoint(v) - scaled, size, one_norm(scaled), arithmetic) <
        lapack_threshold);
  CHECK(orthonormality_residual(u, arithmetic) < lapack_threshold);
  CHECK(orthonormality_residual(v, arithmetic) < lapack_threshold);
  CHECK(scaled_residual(diagonal - expected, size, one_norm(expected), arithmetic) < lapack_threshold);
}

// Test matrices for eigenvalues and singular values, and the checks of their decompositions.
#pragma once

#include "support/systems.hpp"

enum class SpectrumKind {
  random,
  clustered,  // in groups that differ by a few roundoffs
  repeated,   // only three values
  geometric,  // from 1 down to the roundoff
  graded,     // the elements fall along the diagonal, by more than the type's precision
  wilkinson,  // copies of W21+, glued by the root of the roundoff
  ones_and_identity,
  diagonal,
  rank_0,
  rank_1,
  tiny,  // near underflow
  huge,  // the largest value is near overflow
};
std::vector<SpectrumKind> all_spectrum_kinds();

// A Hermitian one must be square.
Packed matrix_with_spectrum(Random& source, SpectrumKind kind, Arithmetic arithmetic, Index rows, Index cols,
                            bool is_hermitian);
Packed diagonal_matrix(const std::vector<Value>& values, Index rows, Index cols);

// Of columnsᴴ columns = 1.
double orthonormality_residual(const Packed& columns, Arithmetic arithmetic);
// These check the residual, the orthogonality and the order, and compare the values with LAPACK's.
void check_eigensystem(const Packed& a, const std::vector<Value>& values, const Packed& vectors,
                       Arithmetic arithmetic);
void check_singular_system(const Packed& a, const Packed& u, const std::vector<Value>& s, const Packed& v,
                           Arithmetic arithmetic);
std::vector<Value> singular_values_by_lapack(Packed a);

template <class T>
void check_decomposition(const Packed& a, const cq::Eigensystem<T>& result) {
  check_eigensystem(a, widen(result.values.read()), packed(result.vectors), Arithmetic::of<T>());
}
template <class T>
void check_decomposition(const Packed& a, const cq::SingularSystem<T>& result) {
  check_singular_system(a, packed(result.u), widen(result.s.read()), packed(result.v), Arithmetic::of<T>());
}

// Rounded to T.
template <class T>
Packed hermitian_matrix(Random& random, SpectrumKind kind, Index size) {
  return rounded_to<T>(matrix_with_spectrum(random, kind, Arithmetic::of<T>(), size, size, true));
}
template <class T>
Packed rectangular_matrix(Random& random, SpectrumKind kind, Index rows, Index cols) {
  return rounded_to<T>(matrix_with_spectrum(random, kind, Arithmetic::of<T>(), rows, cols, false));
}

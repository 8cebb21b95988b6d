// Test matrices for the factorizations, and LAPACK's scaled residuals. The host computes in complex double.
#pragma once

#include "support/oracle.hpp"

constexpr double lapack_threshold = 30;

enum class Kind {
  random,
  ill_conditioned,  // singular values fall from 1 to 10 times the roundoff
  graded,           // rows and columns are scaled by many orders of magnitude
  tiny,             // near underflow
  huge,             // near overflow
  shifted,          // each column's largest element lies below the diagonal
};
inline const std::vector<Kind> all_kinds{Kind::random, Kind::ill_conditioned, Kind::graded, Kind::tiny,
                                         Kind::huge,   Kind::shifted};

struct Arithmetic {
  bool is_complex;
  double roundoff;
  double smallest;  // normal number

  template <class T>
  static Arithmetic of() {
    using Limits = std::numeric_limits<decltype(std::abs(T()))>;
    return {::is_complex<T>, Limits::epsilon() / 2, Limits::min()};
  }
};

Packed zeros(Index rows, Index cols);
Packed identity(Index size);
Packed adjoint(Packed a);
Packed operator*(Packed a, Packed b);
Packed operator*(double factor, Packed a);
Packed operator-(Packed a, const Packed& b);
// With zeros in the other triangle.
Packed triangle_of(Packed a, cq::Uplo uplo, cq::Diag diag = cq::Diag::non_unit);
Packed corner_of(Packed a, Index rows, Index cols);
// NaN if it holds one.
double one_norm(Packed a);

Packed unitary_matrix(Random& random, Arithmetic arithmetic, Index size);
Packed general_matrix(Random& random, Kind kind, Arithmetic arithmetic, Index rows, Index cols);
Packed positive_definite_matrix(Random& random, Kind kind, Arithmetic arithmetic, Index size);

// |error| / (size |scale| roundoff), and 0 if there is no error.
double scaled_residual(const Packed& error, Index size, double scale, Arithmetic arithmetic);
// Of a x = b.
double solve_residual(const Packed& a, const Packed& x, const Packed& b, Arithmetic arithmetic);
// Of a = p l u.
double lu_residual(Packed a, const Packed& factors, const std::vector<Index>& pivots, Arithmetic arithmetic);
// LAPACK's own q, square, from the factors and tau.
Packed q_by_lapack(const Packed& factors, std::vector<Value> tau);
// LAPACK's own least-squares solution of a x = b, or for a wide a the shortest solution.
Packed least_squares_by_lapack(Packed a, const Packed& b);
// Of the normal equations, aᴴ (a x - b) = 0: the residual of a least-squares solution is orthogonal to a.
double orthogonality_residual(const Packed& a, const Packed& x, const Packed& b, Arithmetic arithmetic);

template <class T>
Packed rounded_to(Packed a) {
  a.values = widen(narrow<T>(a.values));
  return a;
}

template <class T>
cq::Matrix<T> placed(const cq::Placement& placement, const Packed& a) {
  cq::Matrix<T> matrix(placement, a.rows, a.cols);
  matrix.write(narrow<T>(a.values));
  return matrix;
}

template <class T>
Packed packed(const cq::Matrix<T>& matrix) {
  return {widen(matrix.read()), static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols())};
}

// How a routine takes a triangular, symmetric or Hermitian matrix.
#pragma once

namespace clquilt {

/// The triangle that holds the matrix, diagonal included. It is that of the view as passed, so the lower
/// triangle of a is the upper one of a.t(). The other triangle is never used or changed.
enum class Uplo { lower, upper };

/// The side on which the triangular, symmetric or Hermitian matrix stands in a product.
enum class Side { left, right };

/// With `unit`, the diagonal counts as ones, whatever it holds.
enum class Diag { non_unit, unit };

namespace detail {
enum class Symmetry { symmetric, hermitian };
}
/// Whether a matrix equals its transpose or its conjugate transpose.
using detail::Symmetry;

}  // namespace clquilt

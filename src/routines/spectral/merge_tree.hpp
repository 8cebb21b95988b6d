// Divide and conquer, for the eigenvalues of a tridiagonal matrix or the singular values of a bidiagonal one.
#pragma once

#include "kernels/spectral/merges.hpp"
#include "routines/spectral/reduction.hpp"

namespace clquilt::detail {

class MergeTree {
 public:
  // Leaves the values, which takes O(n²) operations and little memory. The matrix is not empty.
  MergeTree(Sequence& outer, Condensed form, const CondensedForm& matrix, const Operand& values);

  // The columns are n x n, and may be complex.
  void form_vectors(Sequence& outer, Vectors vectors, const Operand& columns) const;

  // Of form_vectors, for columns of this type.
  static double flops(ElementType type, std::int64_t size);
  static double workspace_bytes(ElementType type, std::int64_t size);

 private:
  Workspace records_;  // of the levels, side by side: see cl/spectral/tree.cl
};

}  // namespace clquilt::detail

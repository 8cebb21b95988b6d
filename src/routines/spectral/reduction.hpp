// Householder reductions to real tridiagonal and bidiagonal form. The matrix is workspace with a largest
// element near 1, and is left with the reflectors, as in LAPACK.
#pragma once

#include "routines/blas.hpp"

namespace clquilt::detail {

// One side's product of reflectors, whose first acts from row `top` on.
struct ReflectorProduct {
  Operand vectors;
  Operand tau;
  std::int64_t top = 0;
};

// a = left T rightᴴ. The two diagonals of T are real, but have a's type.
struct CondensedForm {
  Workspace results;  // holds the vectors below
  Operand diagonal;
  Operand off_diagonal;
  ReflectorProduct left;
  ReflectorProduct right;
};

// a is Hermitian, with both triangles filled in.
CondensedForm tridiagonalize(Sequence& run, const Operand& a);
// a is not wide, and T is upper bidiagonal.
CondensedForm bidiagonalize(Sequence& run, const Operand& a);

// Of bidiagonalize. tridiagonalize takes half as many.
double reduction_flops(ElementType type, std::int64_t rows, std::int64_t cols);

}  // namespace clquilt::detail

// What the kernels share that multiply by the tail of a column, before that becomes a reflector.
//
// The first `depth` columns of `panel` end with the column x, of `length` elements, whose first counts as 0.
// Each column of `sums` gets a partial sum of these, one below the other:
//   `count` rows  the product with the matrix
//   `depth` rows  panelᴴ x
//   the rest      for a Hermitian matrix, terms that add up to xᴴ a x
#include "factor/strips.cl"

// As Multiplier. The matrix a is column-major.
#define HERMITIAN 0  // a x, from the lower triangle
#define ADJOINT 1    // aᴴ x
#define PLAIN 2      // a x

#define PRODUCT_ARGUMENTS                                                                         \
  int form, int parts, int depth, long length, long count, const global value *a, long4 a_layout, \
      const global value *panel, long4 panel_layout, global value *sums, long4 sums_layout

// With index > 0 here, Mesa 22.3 on llvmpipe reads the first element too.
INLINED value tail_at(const global value* x, long index) { return index != 0 ? x[index] : (value)0; }
// A diagonal element enters the sum of its row and that of its column, so each takes half.
INLINED value half_of_diagonal(value element) { return real_part(element) * (real)0.5f; }

// What the kernels share that turn a column x into a reflector, and prepare the next column from the sums of
// product.cl.
//
// The reflectors so far are not yet applied to the matrix, whose true value is a - own otherᴴ. Those two
// panels have k finished columns, and x is column k of `own`. The reflector is v = e + factor x, where e is
// the first unit vector and the first element of x counts as 0. For the true matrix, let c be the product
// with e, and p that with x. Then tau (c + factor p) is the product with tau v, which the panels gain.
//   next     a's product with e
//   stored   gets the tail of v
//   results  gets beta and tau, and for a Hermitian matrix its next diagonal element
#include "factor/householder.cl"

#define REFLECTOR_ARGUMENTS                                                                        \
  int is_hermitian, int parts, int k, int total_count, long length, long count, global value *own, \
      long4 own_layout, global value *other, long4 other_layout, const global value *sums,         \
      long4 sums_layout, const global value *next, long4 next_layout, global value *stored,        \
      long4 stored_layout, global value *results, long4 results_layout
#define OWN(row, col) own[own_layout.x + (row) + (col)*own_layout.z]
#define OTHER(row, col) other[other_layout.x + (row) + (col)*other_layout.z]
#define SUM(row, part) sums[sums_layout.x + (row) + (part)*sums_layout.z]
#define NEXT(row) as_laid_out(next[position(next_layout, row, 0)], next_layout)
#define RESULT(index) results[position(results_layout, 0, index)]
#define ALL_OPERANDS                                                                              \
  is_hermitian, parts, k, total_count, length, count, own, own_layout, other, other_layout, sums, \
      sums_layout, next, next_layout, stored, stored_layout, results, results_layout

// The totals are the sums' rows from `count` on. The first k are ownᴴ x, and then comes xᴴ x.
#if GROUP == 1
#define TOTALS const value*
#else
#define TOTALS const local value*
#endif

// The matrix has a norm of about 1. Beside that, a tail with a smaller sum of squares is dropped, so no
// square that underflows matters.
#if DOUBLE
#define NEGLIGIBLE 0x1p-800
#else
#define NEGLIGIBLE 0x1p-80f
#endif

Reflection reflection_for(value alpha, real squares) {
  const bool has_tail = squares >= NEGLIGIBLE;
  Reflection result = reflect(has_tail || square_of(alpha) >= NEGLIGIBLE ? alpha : real_part(alpha), 1,
                              has_tail ? squares : 0);
  if (!has_tail) result.factor = 0;
  return result;
}

// A Hermitian matrix loses v wᴴ + w vᴴ, where w is the product with tau v, less this multiple of v. c and p
// are those of the first row. In `own` each v is followed by its w, and `other` has them the other way round.
INLINED real correction_for(value tau, value factor, value c, value p, int k, int total_count,
                            TOTALS totals) {
  real quadratic = 0;  // xᴴ a x, for the true matrix
  for (int index = k + 1; index < total_count; ++index) quadratic += real_of(totals[index]);
  for (int col = 0; col < k; col += 2)
    quadratic -= 2 * real_of(times(conjugate(totals[col]), totals[col + 1]));
  return square_of(tau) / 2 * (real_of(c) + 2 * real_of(times(factor, p)) + square_of(factor) * quadratic);
}

// Turns an element of the tail of x into one of v, and returns it.
INLINED value finish_tail(long row, value factor, REFLECTOR_ARGUMENTS) {
  const value v = times(OWN(row, k), factor);
  OWN(row, k) = v;
  stored[position(stored_layout, row, 0)] = as_laid_out(v, stored_layout);
  return v;
}

// The next column is one of the adjoint matrix, so the panels change roles for it.
INLINED void finish_general_row(long row, value c, value product, REFLECTOR_ARGUMENTS) {
  OTHER(row, k) = product;
  OTHER(row, k + 1) = c - product;
}

// For a row other than the first, whose element of w is `first_w`.
INLINED void finish_hermitian_row(long row, value c, value product, value factor, real correction,
                                  value first_w, REFLECTOR_ARGUMENTS) {
  const value v = finish_tail(row, factor, ALL_OPERANDS), w = product - correction * v;
  OWN(row, k + 1) = OTHER(row, k) = w;
  OTHER(row, k + 1) = v;
  OWN(row, k + 2) = c - times(v, conjugate(first_w)) - w;
}

INLINED void write_results(value beta, value tau, value c, value first_w, REFLECTOR_ARGUMENTS) {
  RESULT(0) = beta;
  RESULT(1) = tau;
  if (is_hermitian) RESULT(2) = real_part(c - first_w - first_w);
}

// Householder QR of one strip, stored as in LAPACK, by the first work-item.
#include "factor/columns_cpu.cl"
#include "factor/householder.cl"

// A tall column is summed in stretches, which keeps its error small.
#define STRETCH (128 * VALUES)

INLINED real sum_of(vec x) {
  Pair parts;
  parts.whole[0] = x;
  value sum = 0;
  UNROLLED(i, VALUES) sum += parts.at[i];
#if COMPLEX
  return sum.x + sum.y;
#else
  return sum;
#endif
}

// A real column's two sums take a vector each, and a complex one's are the two parts.
INLINED void add_terms(vec (*sums)[2], int rows, int cols, real scale, const global value* x,
                       const global value* y, long ld) {
  vec left[2], right[2];
  load_pair(left, rows, x);
  UNROLLED(j, 4) if (j < cols) {
    load_pair(right, rows, y + j * ld);
    UNROLLED(v, 2) {
      sums[j][COMPLEX ? 0 : v] += (left[v] * scale) * (right[v] * scale);
#if COMPLEX
      sums[j][1] += times_i(left[v] * scale) * (right[v] * scale);
#endif
    }
  }
}

// The sums of conj(scale x) (scale y), for up to four columns y.
INLINED void inner_products(value* products, long rows, int cols, real scale, const global value* x,
                            const global value* y, long ld) {
  UNROLLED(j, 4) if (j < cols) products[j] = 0;
  for (long row = 0; row < rows;) {
    vec sums[4][2];
    UNROLLED(j, 4) sums[j][0] = sums[j][1] = 0;
    const long end = min(rows, row + STRETCH);
    ROLLED(; row + 2 * VALUES <= end; row += 2 * VALUES)
    add_terms(sums, 2 * VALUES, cols, scale, x + row, y + row, ld);
    if (row < end) add_terms(sums, (end - row) % (2 * VALUES), cols, scale, x + row, y + row, ld);
    row = end;
#if COMPLEX
    UNROLLED(j, 4) if (j < cols) products[j] += (value)(sum_of(sums[j][0]), sum_of(sums[j][1]));
#else
    UNROLLED(j, 4) if (j < cols) products[j] += sum_of(sums[j][0] + sums[j][1]);
#endif
  }
}

// Applies the reflector below `top` to some columns. `shares` is room for as many values.
INLINED void reflect_columns(long count, int cols, value tau, const global value* top, global value* other,
                             long ld, global value* shares) {
  value products[4];
  inner_products(products, count, cols, 1, top + 1, other + 1, ld);
  UNROLLED(j, 4) if (j < cols) {
    shares[j] = times(conjugate(tau), other[j * ld] + products[j]);
    other[j * ld] -= shares[j];
  }
  const Factor row = {shares, 0, 1, false};
  subtract_product(count, cols, 1, top + 1, row, other + 1, ld);
}

GROUP_KERNEL void qr_cpu(long rows, int cols, global value* a, long offset, long ld, global value* tau,
                         long tau_offset) {
  if (get_group_id(0) > 0) return;
  tau += tau_offset;
  for (int j = 0; j < cols; ++j) {
    global value* const top = a + offset + j + j * ld;
    const long count = rows - j - 1;
    const real power = power_below(largest_rank(count + 1, top)), scale = inverse_power(power);
    value squares;
    inner_products(&squares, count, 1, scale, top + 1, top + 1, 0);
    const Reflection step = reflect(*top, power, real_of(squares));
    *top = step.beta;
    tau[j] = step.tau;
    for (long row = 1; row <= count; ++row) top[row] = times(top[row] * scale, step.factor);
    // The columns' own elements of tau are still free.
    int k = 1;
    ROLLED(; k + 4 <= cols - j; k += 4)
    reflect_columns(count, 4, step.tau, top, top + k * ld, ld, tau + j + k);
    ROLLED(; k < cols - j; ++k) reflect_columns(count, 1, step.tau, top, top + k * ld, ld, tau + j + k);
  }
}

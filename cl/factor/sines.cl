// For each column of an upper triangle r, whose first is column `first`: its diagonal element over its
// length. In a QR factorization that is the sine of the column's angle with the span of those before it.
#include "factor/powers.cl"

GROUP_KERNEL void sines(long cols, long first, const global value* r, long4 r_layout, global value* result,
                        long4 result_layout) {
  for (long col = get_global_id(0); col < cols; col += get_global_size(0)) {
    real largest = 0, squares = 0;
    for (long row = 0; row <= first + col; ++row)
      largest = fmax(largest, parts_of(r[position(r_layout, row, col)]));
    const real scale = 1 / power_below(largest);
    for (long row = 0; row <= first + col; ++row)
      squares += square_of(r[position(r_layout, row, col)] * scale);
    const real diagonal = parts_of(r[position(r_layout, first + col, col)]) * scale;
    result[position(result_layout, 0, col)] = from_real(squares == 0 ? 0 : diagonal / sqrt(squares));
  }
}

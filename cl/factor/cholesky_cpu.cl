// The Cholesky factor of the first columns of a matrix, by the first work-item. A pivot that is not positive
// stays on the diagonal. The elements above the diagonal are overwritten.
#include "factor/columns_cpu.cl"

GROUP_KERNEL void cholesky_cpu(long rows, int cols, global value* a, long offset, long ld) {
  if (get_group_id(0) > 0) return;
  a += offset;
  // What they held might be subnormal, and slow.
  for (int j = 0; j < cols; ++j) {
    for (int row = 0; row < j; ++row) a[row + j * ld] = 0;
  }
  for (int j = 0; j < cols; ++j) {
    global value* const top = a + j + j * ld;
    const int depth = half_at(j);
    const Factor l = {top - depth * ld, ld, 1, true};
    subtract_product(rows - j, min(depth, cols - j), depth, l.first, l, top, ld);
    const real pivot = real_of(*top), root = sqrt(pivot), scale = 1 / root;
    *top = from_real(pivot > 0 ? root : pivot);
    for (long row = 1; row < rows - j; ++row) top[row] *= scale;
  }
}

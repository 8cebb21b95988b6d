// The Cholesky factor of a lower triangle of up to SIZE rows, by the first work-group. A pivot that is not
// positive stays on the diagonal.
#include "strips.cl"

#define SIZE 32

GROUP_KERNEL void cholesky(int size, global value* a, long offset, long ld) {
  local value triangle[SIZE][SIZE + 1];
  const int item = get_local_id(0), rows = get_group_id(0) == 0 ? size : 0;
  a += offset;
  for (int row = item; row < rows; row += GROUP) {
    for (int col = 0; col <= row; ++col) triangle[row][col] = a[row + col * ld];
  }
  for (int col = 0; col < SIZE; ++col) {
#if GROUP > 1
    barrier(ALL_MEMORY);
#endif
    for (int row = col + item; row < rows; row += GROUP) {
      real pivot = real_of(triangle[col][col]);
      value sum = triangle[row][col];
      for (int k = 0; k < col; ++k) {
        pivot -= real_of(times(triangle[col][k], conjugate(triangle[col][k])));
        sum -= times(triangle[row][k], conjugate(triangle[col][k]));
      }
      const real root = pivot > 0 ? sqrt(pivot) : pivot;
      if (row > col) triangle[row][col] = sum / root;
      a[row + col * ld] = row > col ? sum / root : from_real(root);
    }
  }
}

// The Cholesky factor of a lower triangle of up to SIDE * EACH rows, by the first work-group. A pivot that is
// not positive stays on the diagonal.
//
// The work-items form a square of SIDE x SIDE, which is laid over the triangle again and again, so that each
// keeps EACH x EACH elements in registers. Only the column that is being finished passes through local
// memory.
#include "factor/strips.cl"

#define SIZE (SIDE * EACH)
#if UNROLLS
#define OWN(i, first) _Pragma("unroll") for (int i = 0; i < EACH; ++i) if (i >= (first))
#else
#define OWN(i, first) for (int i = (first); i < EACH; ++i)
#endif

GROUP_KERNEL void cholesky_square(int size, global value* a, long offset, long ld) {
  local value columns[2][SIZE];
  const int row = get_local_id(0) % SIDE, col = get_local_id(0) / SIDE;
  const int rows = get_group_id(0) == 0 ? size : 0;
  a += offset + row + col * ld;
#define IS_INSIDE(i, j) (row + i * SIDE < rows && row + i * SIDE >= col + j * SIDE)

  value own[EACH][EACH];
  OWN(j, 0) OWN(i, j) own[j][i] = IS_INSIDE(i, j) ? a[i * SIDE + j * SIDE * ld] : (value)0;
  OWN(lap, 0) {
    for (int turn = 0; turn < min(SIDE, rows - lap * SIDE); ++turn) {
      local value* const column = columns[turn % 2];
      if (col == turn) OWN(i, lap) column[row + i * SIDE] = own[lap][i];
      barrier(CLK_LOCAL_MEM_FENCE);
      const real pivot = real_of(column[turn + lap * SIDE]);
      const real scale = rsqrt(pivot);
      value factors[EACH];
      OWN(i, lap) factors[i] = column[row + i * SIDE] * scale;
      OWN(j, lap) {
        const value across = conjugate(column[col + j * SIDE] * scale);
        if (j > lap || col > turn) OWN(i, j) own[j][i] -= times(factors[i], across);
      }
      if (col == turn) OWN(i, lap) own[lap][i] = i == lap && row == turn ? from_real(pivot) : factors[i];
    }
  }
  if (row == col)
    OWN(i, 0) own[i][i] = real_of(own[i][i]) > 0 ? from_real(sqrt(real_of(own[i][i]))) : own[i][i];
  OWN(j, 0) OWN(i, j) if (IS_INSIDE(i, j)) a[i * SIDE + j * SIDE * ld] = own[j][i];
}

// The Cholesky factor of each member's panel of up to CAPACITY elements and WIDTH columns, a column at a time
// from those on its left.
#include "batch/packs.cl"

GROUP_KERNEL void batch_cholesky(CHOLESKY_PARAMETERS) {
  Pack l[CAPACITY], across[WIDTH];
  const int ld = padded(rows);
  EACH_PACK(pack) {
    Mask failed = 0;
    for (int col = 0; col < cols; ++col)
      read_column(l + col * ld, a, layout, false, pack, count, col, rows, col);
    for (int col = 0; col < cols; ++col) {
      Pack* const column = l + col * ld;
      LANE_BY_LANE(int k = 0; k < col; ++k) across[k] = conjugated(l[col + k * ld]);
      for (int top = col / BLOCK * BLOCK; top < ld; top += BLOCK) {
        Pack sums[BLOCK];
        UNROLLED(i, BLOCK) sums[i] = column[top + i];
        subtract_terms(sums, l + top, ld, across, col);
        UNROLLED(i, BLOCK) column[top + i] = sums[i];
      }
      const Reals pivots = reals_of(column[col]), roots = sqrt(pivots), scales = 1 / roots;
      failed = failed != 0 || (pivots > 0 && pivots < (real)INFINITY) ? failed : (Mask)(col + 1);
      LANE_BY_LANE(int row = col + 1; row < rows; ++row) column[row] = times_reals(column[row], scales);
      column[col] = from_reals(pivots > 0 ? roots : pivots);
    }
    for (int col = 0; col < cols; ++col)
      write_column(l + col * ld, a, layout, false, pack, count, col, rows, col);
    EACH_OF_PACK report(info + place(info_layout, MEMBER, 0, 0), first, lane_of(Flag, failed, lane));
  }
}

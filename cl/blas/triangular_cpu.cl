// As triangular_gpu.cl, for a CPU. A work-item holds LANES whole columns of b.
#include "common/elements.cl"
#include "common/prefetch.cl"
#include "common/segments.cl"

// Copies whole columns of b to x, or back. It follows b's order, since columns that are a power of two apart
// would evict each other from the cache.
INLINED void exchange(bool stores, value (*x)[LANES], int rows, int cols, global value* b, long4 layout) {
  const bool by_columns = layout.y == 1 || layout.y == -1;
  const int lines = by_columns ? cols : rows, length = by_columns ? rows : cols;
  const long step = by_columns ? layout.y : layout.z;
  for (int line = 0; line < lines; ++line) {
    global value* const element = b + line * (by_columns ? layout.z : layout.y);
    value* const copy = by_columns ? &x[0][line] : x[line];
    LANE_BY_LANE(int i = 0; i < length; ++i) {
      const int index = by_columns ? i * LANES : i;
      if (stores) {
        element[i * step] = as_laid_out(copy[index], layout);
      } else {
        copy[index] = as_laid_out(element[i * step], layout);
      }
    }
  }
}

GROUP_KERNEL void triangular_cpu(int solves, int has_unit_diagonal, int rows, long cols,
                                 const global value* a, long4 a_layout, global value* b, long4 b_layout) {
  value triangle[SIZE * (SIZE + 1) / 2];  // row after row
  for (int row = 0, index = 0; row < rows; ++row) {
    for (int col = 0; col <= row; ++col, ++index) {
      triangle[index] = col + has_unit_diagonal > row
                            ? from_real(1)
                            : as_laid_out(a[position(a_layout, row, col)], a_layout);
    }
  }

  for (long first = get_global_id(0) * LANES; first < cols; first += get_global_size(0) * LANES) {
    value x[SIZE][LANES];
    const int width = min(cols - first, (long)LANES);
    global value* const columns = b + position(b_layout, 0, first);
    for (int row = 0; width < LANES && row < rows; ++row) EACH_LANE x[row][lane] = 0;
    exchange(false, x, rows, width, columns, b_layout);
    LANE_BY_LANE(int turn = 0; turn < rows; ++turn) {
      // Each turn fetches two cache lines of the next columns.
      const global value* next = columns + (get_global_size(0) * LANES + turn % LANES) * b_layout.z;
      UNROLLED(i, 2) fetch_early(next + (turn / LANES * LANES + i * LANES / 2) * b_layout.y);
      // A solve needs the new values of the rows above, and a product their old ones.
      const int row = solves ? turn : rows - 1 - turn;
      const value* line = triangle + row * (row + 1) / 2;
      value sums[LANES];
      EACH_LANE sums[lane] = 0;
      LANE_BY_LANE(int col = 0; col < row; ++col) { EACH_LANE sums[lane] += times(line[col], x[col][lane]); }
      const value diagonal = line[row];
      if (solves) {
        EACH_LANE x[row][lane] = quotient(x[row][lane] - sums[lane], diagonal);
      } else {
        EACH_LANE x[row][lane] = sums[lane] + scaled(diagonal, x[row][lane]);
      }
    }
    exchange(true, x, rows, width, columns, b_layout);
  }
}

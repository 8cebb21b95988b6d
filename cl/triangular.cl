// b = a b, or b = inverse(a) b by substitution, for a lower triangle a of up to SIZE rows. An upper triangle
// comes with its rows and columns reversed. A work-item holds WIDTH whole columns of b.
#include "elements.cl"
#include "segments.cl"

#define SIZE 32
#define WIDTH (GROUP == 1 ? LANES : 1)
#define EACH_COLUMN _Pragma("unroll") for (int j = 0; j < WIDTH; ++j)
// Unrolled in full, the columns stay in registers. That takes a CPU's compiler too long.
#if UNROLLS
#define ROWS_LOOP _Pragma("unroll") for
#else
#define ROWS_LOOP LANE_BY_LANE
#endif

GROUP_KERNEL void triangular(int solves, int has_unit_diagonal, int rows, long cols, const global value* a,
                             long4 a_layout, global value* b, long4 b_layout) {
  local value triangle[SIZE * SIZE];  // row-major, and the identity beyond `rows`
  for (int index = get_local_id(0); index < SIZE * SIZE; index += GROUP) {
    const int row = index % SIZE, col = index / SIZE;
    value element = row == col ? real_part((value)1) : (value)0;
    if (row < rows && col + has_unit_diagonal <= row)
      element = as_laid_out(a[position(a_layout, row, col)], a_layout);
    triangle[row * SIZE + col] = element;
  }
#if GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE);
#endif

  for (long first = get_global_id(0) * WIDTH; first < cols; first += get_global_size(0) * WIDTH) {
    value x[SIZE][WIDTH];
    ROWS_LOOP(int row = 0; row < SIZE; ++row) {
      EACH_COLUMN x[row][j] =
          row < rows ? as_laid_out(b[position(b_layout, row, min(first + j, cols - 1))], b_layout) : (value)0;
    }
    ROWS_LOOP(int row = 0; row < (UNROLLS ? SIZE : rows); ++row) {
      value sums[WIDTH];
      EACH_COLUMN sums[j] = 0;
      ROWS_LOOP(int col = 0; col < (UNROLLS ? SIZE : row); ++col) {
        EACH_COLUMN if (col < row) sums[j] += times(triangle[row * SIZE + col], x[col][j]);
      }
      const value diagonal = triangle[row * SIZE + row];
      if (solves) {
        EACH_COLUMN sums[j] = x[row][j] = quotient(x[row][j] - sums[j], diagonal);
      } else {
        EACH_COLUMN sums[j] += scaled(diagonal, x[row][j]);
      }
      EACH_COLUMN if (row < rows && first + j < cols) b[position(b_layout, row, first + j)] =
          as_laid_out(sums[j], b_layout);
    }
  }
}

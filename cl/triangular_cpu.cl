// As triangular_gpu.cl, for a CPU. A work-item holds LANES whole columns of b.
#include "elements.cl"
#include "segments.cl"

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
    LANE_BY_LANE(int row = 0; row < rows; ++row) {
      EACH_LANE x[row][lane] = as_laid_out(b[position(b_layout, row, min(first + lane, cols - 1))], b_layout);
    }
    LANE_BY_LANE(int row = 0; row < rows; ++row) {
      const value* line = triangle + row * (row + 1) / 2;
      value sums[LANES];
      EACH_LANE sums[lane] = 0;
      LANE_BY_LANE(int col = 0; col < row; ++col) { EACH_LANE sums[lane] += times(line[col], x[col][lane]); }
      const value diagonal = line[row];
      if (solves) {
        EACH_LANE sums[lane] = x[row][lane] = quotient(x[row][lane] - sums[lane], diagonal);
      } else {
        EACH_LANE sums[lane] += scaled(diagonal, x[row][lane]);
      }
      EACH_LANE if (first + lane < cols) b[position(b_layout, row, first + lane)] =
          as_laid_out(sums[lane], b_layout);
    }
  }
}

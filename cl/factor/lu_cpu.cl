// LU with partial pivoting of one strip, by the first work-item. The pivots count from `first`. A zero pivot
// leaves its column as it is.
#include "common/division.cl"
#include "factor/columns_cpu.cl"

// The first element of the largest rank.
long find_pivot(long count, const global value* x) {
  const long stretch = 16 * LANES;
  long best = 0;
  real largest = 0;
  for (long row = 0; row < count; row += stretch) {
    const real rank = largest_rank(min(stretch, count - row), x + row);
    if (rank > largest) largest = rank, best = row;
  }
  while (rank_of(x[best]) < largest) ++best;
  return best;
}

// No element is larger than the pivot, so only the reciprocal can overflow.
void divide_column(long count, value pivot, global value* x) {
  const value reciprocal = quotient(from_real(1), pivot);
  if (isnormal(parts_of(reciprocal))) {
    for (long row = 0; row < count; ++row) x[row] = fast_quotient(x[row], pivot, reciprocal);
  } else if (!is_zero(pivot)) {
    ROLLED(long row = 0; row < count; ++row) x[row] = quotient(x[row], pivot);
  }
}

GROUP_KERNEL void lu_cpu(long rows, int cols, global value* a, long offset, long ld, global long* pivots,
                         long pivots_offset, long first) {
  if (get_group_id(0) > 0) return;
  a += offset;
  for (int j = 0; j < cols; ++j) {
    global value* const column = a + j * ld;
    // U12 = L11⁻¹ A12, by halves too. The last turn is A22 -= L21 U12.
    const int start = j - half_at(j);
    ROLLED(int row = start + 1; row <= j; ++row) {
      const int depth = half_at(row - start);
      const Factor u = {column + row - depth, 1, ld, false};
      subtract_product(row < j ? depth : rows - j, min(half_at(j), cols - j), depth,
                       a + row + (row - depth) * ld, u, column + row, ld);
    }

    const long best = j + find_pivot(rows - j, column + j);
    pivots[pivots_offset + j] = first + best;
    ROLLED(int k = 0; k < cols; ++k) {
      const value other = a[best + k * ld];
      a[best + k * ld] = a[j + k * ld];
      a[j + k * ld] = other;
    }
    divide_column(rows - j - 1, column[j], column + j + 1);
  }
}

// Exchanges row `top` + i of a with row pivots[i] - `first`, for each i in turn, forwards or backwards. A
// work-item takes WIDTH columns at a time.
#include "common/elements.cl"
#include "common/prefetch.cl"
#include "common/segments.cl"

#define WIDTH 2

GROUP_KERNEL void exchange_cpu(int backwards, long count, long top, long first, const global long* pivots,
                               long4 pivots_layout, long rows, long cols, global value* a, long4 layout) {
  for (long col = get_group_id(0) * WIDTH; col < cols; col += get_num_groups(0) * WIDTH) {
    for (long done = 0; done < count; ++done) {
      const long index = backwards ? count - 1 - done : done;
      const long one = top + index;
      const long other = clamp(pivots[position(pivots_layout, index, 0)] - first, 0L, rows - 1);
      // The hardware cannot foresee these, but the next columns have the same pivots.
      UNROLLED(j, WIDTH) fetch_early(a + position(layout, other, col + get_num_groups(0) * WIDTH + j));
      value to_one[WIDTH], to_other[WIDTH];
      UNROLLED(j, WIDTH) to_one[j] = a[position(layout, other, min(col + j, cols - 1))];
      UNROLLED(j, WIDTH) to_other[j] = a[position(layout, one, min(col + j, cols - 1))];
      UNROLLED(j, WIDTH) if (col + j < cols) {
        a[position(layout, one, col + j)] = to_one[j];
        a[position(layout, other, col + j)] = to_other[j];
      }
    }
  }
}

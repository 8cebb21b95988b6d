// Exchanges row `top` + i of a with row pivots[i] - `first`, for each i in turn, forwards or backwards. A
// work-group takes WIDTH columns through GROUP exchanges at a time. Each work-item traces its two rows back
// through those, so that all can move at once.
#include "common/elements.cl"
#include "common/prefetch.cl"
#include "common/segments.cl"

#define WIDTH (GROUP == 1 ? 2 : 8)
#define EACH_COLUMN _Pragma("unroll") for (int j = 0; j < WIDTH; ++j)
#if GROUP > 1
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define MEET()
#endif

GROUP_KERNEL void exchange(int backwards, long count, long top, long first, const global long* pivots,
                           long4 pivots_layout, long rows, long cols, global value* a, long4 layout) {
  local long ones[GROUP], others[GROUP];
  const int item = get_local_id(0);
  for (long col = get_group_id(0) * WIDTH; col < cols; col += get_num_groups(0) * WIDTH) {
    for (long done = 0; done < count; done += GROUP) {
      const int turns = min(count - done, (long)GROUP);
      const long index = backwards ? count - 1 - done - item : done + item;
      const long one = item < turns ? top + index : 0;
      const long other =
          item < turns ? clamp(pivots[position(pivots_layout, index, 0)] - first, 0L, rows - 1) : 0;
      long for_one = other, for_other = one;
      bool is_last_for_other = true;
#if GROUP > 1
      ones[item] = for_one = one;
      others[item] = for_other = other;
      MEET();
      for (int turn = turns - 1; turn >= 0; --turn) {
        const long x = ones[turn], y = others[turn];
        for_one = for_one == x ? y : for_one == y ? x : for_one;
        for_other = for_other == x ? y : for_other == y ? x : for_other;
        // Only one work-item writes each row.
        if (other == x || (other == y && turn > item)) is_last_for_other = false;
      }
#else
      // The hardware cannot foresee these, but the next columns have the same pivots.
      EACH_COLUMN fetch_early(a + position(layout, other, col + get_num_groups(0) * WIDTH + j));
#endif
      value to_one[WIDTH], to_other[WIDTH];
      EACH_COLUMN to_one[j] = a[position(layout, for_one, min(col + j, cols - 1))];
      EACH_COLUMN to_other[j] = a[position(layout, for_other, min(col + j, cols - 1))];
      MEET();
      EACH_COLUMN if (item < turns && col + j < cols) {
        a[position(layout, one, col + j)] = to_one[j];
        if (is_last_for_other) a[position(layout, other, col + j)] = to_other[j];
      }
      MEET();
    }
  }
}

// Cuts the columns of the pivots into a stretch for each flag, which says whether one of them is no row.
#include "common/elements.cl"
#include "common/segments.cl"

GROUP_KERNEL void check_pivots(int rows, long cols, const global long* pivots, long4 layout, long flag_count,
                               global long* flags, long flags_offset) {
  local int found[GROUP];
  const int item = get_local_id(0);
  for (long flag = get_group_id(0); flag < flag_count; flag += get_num_groups(0)) {
    const long begin = cols * flag / flag_count, width = cols * (flag + 1) / flag_count - begin;
    // Neighbouring items go down a column, and on into the next.
    const int down = clamp(rows, 1, GROUP), across = GROUP / down;
    int is_wrong = 0;
    for (long col = item / down; item < down * across && col < width; col += across) {
      for (int row = item % down; row < rows; row += down)
        is_wrong |= (ulong)pivots[position(layout, row, begin + col)] >= (ulong)rows;
    }
    found[item] = is_wrong;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item == 0) {
      for (int other = 1; other < GROUP; ++other) is_wrong |= found[other];
      flags[flags_offset + flag] = is_wrong;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

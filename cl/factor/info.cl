// Finds the first failing element of a factor's diagonal, with the first work-group. It fails if it is not
// finite; with `may_be_negative` if it is 0, and otherwise if it is at most `least`. info gets its index plus
// 1, or 0. If info has a second element, that says whether the failing element is finite.
#include "factor/strips.cl"

bool is_finite(value x) { return is_zero(x - x); }

GROUP_KERNEL void find_failure(int may_be_negative, real least, long count, const global value* diagonal,
                               long4 layout, long info_size, global long* info, long info_offset) {
  local long firsts[GROUP];
  long first = count;
  // With no early exit, several loads can be in flight.
  for (long index = get_local_id(0); index < count; index += GROUP) {
    const value element = diagonal[position(layout, index, 0)];
    if (!is_finite(element) || (may_be_negative ? is_zero(element) : real_of(element) <= least))
      first = min(first, index);
  }
  firsts[get_local_id(0)] = first;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_global_id(0) > 0 || info_size == 0) return;
  for (int item = 1; item < GROUP; ++item) first = min(first, firsts[item]);
  info[info_offset] = first < count ? first + 1 : 0;
  if (info_size > 1)
    info[info_offset + 1] = first >= count || is_finite(diagonal[position(layout, first, 0)]);
}

// Inverts the descending singular values that exceed `cutoff` times the first, gives 0 for the others, and
// counts the former.
#include "factor/strips.cl"

// The inverse of a smaller value might overflow, and turn the whole result into NaN.
#if DOUBLE
#define LEAST_VALUE 0x1p-1022
#else
#define LEAST_VALUE 0x1p-126f
#endif

GROUP_KERNEL void invert_values(real cutoff, long count, const global real* values, long offset,
                                global value* inverses, long inverses_offset, global long* rank,
                                long rank_offset) {
  for (long index = get_global_id(0); index < count; index += get_global_size(0)) {
    const real least = fmax(cutoff * values[offset], LEAST_VALUE), own = values[offset + index];
    inverses[inverses_offset + index] = from_real(own > least ? 1 / own : 0);
    const bool is_last = own > least && !(index + 1 < count && values[offset + index + 1] > least);
    if (is_last || (index == 0 && !(own > least))) rank[rank_offset] = is_last ? index + 1 : 0;
  }
}

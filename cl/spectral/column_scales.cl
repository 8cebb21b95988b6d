// For a x = b, where a has been divided by `power`. From the largest modulus in each column of b, a column of
// `scales` gets the power of two that brings that column near 1, and then two factors that turn the scaled
// system's solution into the original's. The product of those two may be beyond the type's range.
#include "factor/powers.cl"

GROUP_KERNEL void column_scales(long count, const global real* largest, long offset, const global real* power,
                                long power_offset, global value* scales, long4 layout) {
  for (long col = get_global_id(0); col < count; col += get_global_size(0)) {
    const real own = power_below(largest[offset + col]);
    const int exponent = ilogb(own) - ilogb(power_below(power[power_offset]));
    scales[position(layout, 0, col)] = from_real(inverse_power(own));
    scales[position(layout, 1, col)] = from_real(ldexp((real)1, exponent / 2));
    scales[position(layout, 2, col)] = from_real(ldexp((real)1, exponent - exponent / 2));
  }
}

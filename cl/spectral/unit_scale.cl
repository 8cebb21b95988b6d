// Replaces the largest modulus of a matrix by the power of two that brings it near 1, and puts the inverse of
// that behind it. After a NaN the inverse is NaN.
#include "factor/powers.cl"

GROUP_KERNEL void unit_scale(global real* values, long offset) {
  if (get_global_id(0) > 0 || !values) return;
  const real largest = values[offset], power = largest > 0 ? power_below(largest) : 1;
  values[offset] = inverse_power(power);
  values[offset + 1] = isnan(largest) ? largest : power;
}

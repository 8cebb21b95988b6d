// From the largest moduli in a and b, the powers of two that move each away from overflow and underflow, and the
// one that turns the scaled system's solution into the original's.
#include "common/elements.cl"
#include "common/segments.cl"

real scale_for(real largest) {
#if DOUBLE
  return largest > 0x1p960 ? 0x1p-64 : largest < 0x1p-900 ? 0x1p180 : 1;
#else
  return largest > 0x1p96f ? 0x1p-32f : largest < 0x1p-76f ? 0x1p76f : 1;
#endif
}

GROUP_KERNEL void scales(global real* values, long offset) {
  if (get_global_id(0) > 0 || !values) return;
  values += offset;
  values[0] = scale_for(values[0]);
  values[1] = scale_for(values[1]);
  values[2] = values[0] / values[1];
}

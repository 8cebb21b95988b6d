// From the largest moduli in a and b, the powers of two that move each away from overflow and underflow, and
// the one that turns the scaled system's solution into the original's.
#include "factor/powers.cl"

// The bounds are those of LAPACK's gels. Scaling any further could make the scaled solution overflow.
#if DOUBLE
#define BOUND 0x1p970
#else
#define BOUND 0x1p103f
#endif

real scale_for(real largest) {
  if (largest > BOUND) return BOUND / power_below(largest);
  // power_below takes no subnormal number.
  return largest > 0 && largest < 1 / BOUND ? 1 / power_below(largest * BOUND) : 1;
}

GROUP_KERNEL void scales(global real* values, long offset) {
  if (get_global_id(0) > 0 || !values) return;
  values += offset;
  values[0] = scale_for(values[0]);
  values[1] = scale_for(values[1]);
  values[2] = values[0] / values[1];
}

#include "common/elements.cl"
#include "common/segments.cl"

// x / divisor, in a quarter of a division's time, unless something overflows or underflows. The second step
// restores the bits that the reciprocal lacks.
INLINED value fast_quotient(value x, value divisor, value reciprocal) {
  const value rough = scaled(reciprocal, x);
  return rough + times(x - times(rough, divisor), reciprocal);
}

// The same for any values.
INLINED value divided(value x, value divisor, value reciprocal) {
  const value fine = fast_quotient(x, divisor, reciprocal);
  return isnormal(parts_of(reciprocal)) && isfinite(parts_of(fine)) ? fine : quotient(x, divisor);
}

#include "common/elements.cl"
#include "common/segments.cl"

// x / divisor, in a quarter of a division's time. The second step restores the bits that the reciprocal
// lacks.
INLINED value divided(value x, value divisor, value reciprocal) {
  const value rough = scaled(reciprocal, x), fine = rough + times(x - times(rough, divisor), reciprocal);
  return isnormal(parts_of(reciprocal)) && isfinite(parts_of(fine)) ? fine : quotient(x, divisor);
}

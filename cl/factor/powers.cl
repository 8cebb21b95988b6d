#include "factor/strips.cl"

// The power of two at or below x, within the range where its reciprocal is exact too. Elements that are
// divided by that of their largest can be squared with no overflow or underflow that matters.
#if DOUBLE
real power_below(real x) { return as_double(as_ulong(fmin(fmax(x, 0x1p-1022), 0x1p1022)) >> 52 << 52); }
real inverse_power(real x) { return as_double(as_ulong(0x1p1023) - as_ulong(x)); }
#else
real power_below(real x) { return as_float(as_uint(fmin(fmax(x, 0x1p-126f), 0x1p126f)) >> 23 << 23); }
real inverse_power(real x) { return as_float(as_uint(0x1p127f) - as_uint(x)); }
#endif

real square_of(value x) { return real_of(times(conjugate(x), x)); }

// Powers of two, within the range where their reciprocals are exact too. Elements that are divided by the
// power at or below their largest can be squared with no overflow or underflow that matters.
#include "factor/strips.cl"

// exponent_of gives a word that starts with the sign and the exponent.
#if DOUBLE
uint exponent_of(real x) { return as_ulong(x) >> 32; }
real power_at(uint word) { return as_double((ulong)clamp(word >> 20, 1u, 2045u) << 52); }
real inverse_power(real x) { return as_double(as_ulong(0x1p1023) - as_ulong(x)); }
#else
uint exponent_of(real x) { return as_uint(x); }
real power_at(uint word) { return as_float(clamp(word >> 23, 1u, 253u) << 23); }
real inverse_power(real x) { return as_float(as_uint(0x1p127f) - as_uint(x)); }
#endif

// x is not negative. A NaN counts as 0.
real power_below(real x) { return power_at(exponent_of(fmax(x, (real)0))); }

real square_of(value x) { return real_of(times(conjugate(x), x)); }

// The operations on the complex type TYPE, whose parts have the type PART. A program holds this file once for
// each of its complex types, and has a WIDTH of 1. The functions that call the math library are left out
// unless it uses them, since they take long to build.
#define NAME(suffix) JOIN(TYPE, _##suffix)
#define DOUBLE PART_IS_DOUBLE
#define value TYPE
#define real PART
#define parts_of NAME(parts_of)
#define safe_scale NAME(safe_scale)
#define quotient NAME(divide)

typedef real NAME(part);
typedef JOIN(PART, 2) value, NAME(cell), NAME(pack);

#include "common/complex_quotient.cl"

value NAME(complex)(real x, real y) { return (value)(x, y); }
value NAME(number)(long x, long y) {
#if DOUBLE
  return (value)(as_double(x), as_double(y));
#else
  return (value)(as_float((int)x), as_float((int)y));
#endif
}
value NAME(conj)(value z) { return (value)(z.x, -z.y); }
value NAME(widen)(value z, long conjugates) { return (value)(z.x, conjugates ? -z.y : z.y); }
value NAME(narrow)(value z, long conjugates) { return NAME(widen)(z, conjugates); }
value NAME(add)(value a, value b) { return a + b; }
value NAME(subtract)(value a, value b) { return a - b; }
value NAME(multiply)(value a, value b) { return (value)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
value NAME(negate)(value z) { return -z; }
condition NAME(equal)(value a, value b) { return a.x == b.x && a.y == b.y; }
condition NAME(isnan)(value z) { return z.x != z.x || z.y != z.y; }
value NAME(where)(condition holds, value a, value b) { return holds ? a : b; }
real NAME(real)(value z) { return z.x; }
real NAME(imag)(value z) { return z.y; }

#if USES_DOUBLE && DOUBLE
value NAME(cast)(float2 z) { return (value)(z.x, z.y); }
#elif USES_DOUBLE
value NAME(cast)(double2 z) { return (value)((float)z.x, (float)z.y); }
#endif

#if USES_abs
// PoCL's hypot takes ten times as long as the plain formula, which is as good unless a square leaves the
// range.
real NAME(abs)(value z) {
  const real squares = z.x * z.x + z.y * z.y;
  if (squares > 0x1p-80f && squares < 0x1p120f) return sqrt(squares);
  return z.x == 0 && z.y == 0 ? 0 : hypot(z.x, z.y);
}
#endif

#if USES_sqrt
value NAME(sqrt)(value z) {
  if (isinf(z.y)) return (value)(INFINITY, z.y);
  if (z.x == 0 && z.y == 0) return (value)(0, z.y);
  const real root_scale = parts_of(z) > 0x1p100f ? 0.5f : parts_of(z) < 0x1p-100f ? 0x1p30f : 1;
  const value scaled = z * (root_scale * root_scale);
  const real larger = sqrt((fabs(scaled.x) + hypot(scaled.x, scaled.y)) / 2) / root_scale;
  const real smaller = fabs(z.y) / (2 * larger);
  return z.x >= 0 ? (value)(larger, copysign(smaller, z.y)) : (value)(smaller, copysign(larger, z.y));
}
#endif

#if USES_exp || USES_expm1 || USES_pow
value NAME(exp)(value z) {
  if (z.y == 0) return (value)(exp(z.x), z.y);
  if (z.x == -INFINITY && !isfinite(z.y)) return 0;
  const value turn = (value)(cos(z.y), sin(z.y));
  // The modulus may overflow where a part does not.
  return z.x > 64 ? turn * exp(z.x / 2) * exp(z.x / 2) : turn * exp(z.x);
}
#endif

#if USES_expm1
value NAME(expm1)(value z) {
  if (!(fabs(z.x) < 1)) return NAME(exp)(z) - (value)(1, 0);
  const real half_sine = sin(z.y / 2);
  return (value)(expm1(z.x) * cos(z.y) - 2 * half_sine * half_sine, exp(z.x) * sin(z.y));
}
#endif

#if USES_log || USES_log1p || USES_pow
value NAME(log)(value z) {
  const real scale = safe_scale(z), modulus = hypot(z.x * scale, z.y * scale);
  const bool is_near_one = modulus > 0.5f && modulus < 2;
  return (value)(is_near_one ? log1p((z.x - 1) * (z.x + 1) + z.y * z.y) / 2 : log(modulus) - log(scale),
                 atan2(z.y, z.x));
}
#endif

#if USES_log1p
value NAME(log1p)(value z) {
  if (!(parts_of(z) < 0.5f)) return NAME(log)((value)(1 + z.x, z.y));
  return (value)(log1p(z.x * (2 + z.x) + z.y * z.y) / 2, atan2(z.y, 1 + z.x));
}
#endif

#if USES_pow
value NAME(pow)(value a, value b) {
  if (b.x == 0 && b.y == 0) return (value)(1, 0);
  if (a.x == 0 && a.y == 0 && b.x > 0) return 0;
  return NAME(exp)(NAME(multiply)(b, NAME(log)(a)));
}
#endif

// On the imaginary axis, these two keep an overflow from making NaN of a part that is 0.
#if USES_sin
value NAME(sin)(value z) { return (value)(z.x == 0 ? z.x : sin(z.x) * cosh(z.y), cos(z.x) * sinh(z.y)); }
#endif
#if USES_cos
value NAME(cos)(value z) {
  return (value)(cos(z.x) * cosh(z.y), -sin(z.x) * (z.x == 0 ? copysign((real)1, z.y) : sinh(z.y)));
}
#endif

#if USES_tanh
value NAME(tanh)(value z) {
  const real sine = sin(z.y), cosine = cos(z.y);
  if (fabs(z.x) > 20)
    return (value)(copysign((real)1, z.x),
                   isinf(z.x) && !isfinite(z.y) ? 0 : 4 * sine * cosine * exp(-2 * fabs(z.x)));
  const real hyperbolic = sinh(z.x);
  return (value)(hyperbolic * cosh(z.x), sine * cosine) / (hyperbolic * hyperbolic + cosine * cosine);
}
#endif

#undef NAME
#undef DOUBLE
#undef value
#undef real
#undef parts_of
#undef safe_scale
#undef quotient

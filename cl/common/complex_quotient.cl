// Division of complex values. It needs `value`, `real` and DOUBLE.
real parts_of(value x) { return fabs(x.x) + fabs(x.y); }
// A power of two that moves x away from overflow and from underflow.
real safe_scale(value x) {
#if DOUBLE
  return parts_of(x) > 0x1p1020 ? 0.125 : parts_of(x) < 0x1p-960 ? 0x1p110 : 1;
#else
  return parts_of(x) > 0x1p124f ? 0.125f : parts_of(x) < 0x1p-100f ? 0x1p52f : 1;
#endif
}
// Smith's way, which squares nothing. Its sums could still overflow, so both sides are scaled first.
value quotient(value a, value b) {
  if (b.y == 0) return a / b.x;
  const real a_scale = safe_scale(a), b_scale = safe_scale(b);
  a *= a_scale;
  b *= b_scale;
  if (fabs(b.x) < fabs(b.y)) {
    a = (value)(a.y, -a.x);
    b = (value)(b.y, -b.x);
  }
  const real ratio = b.y / b.x;
  const value result = (value)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  return a_scale == b_scale ? result : result * (b_scale / a_scale);
}

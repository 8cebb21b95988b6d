// The 16-bit types convert by integer arithmetic: that needs no cl_khr_fp16, and Clover cannot build
// vload_half. It serves scalars and vectors: PACK(name) adds the width to a name, and CONVERT(type, x)
// converts to that type at that width.
typedef PACK(ushort) bits16;
typedef PACK(uint) bits32;

PACK(float) from_half(bits16 narrow) {
  const bits32 bits = CONVERT(uint, narrow), magnitude = bits & 0x7fffu;
  const bits32 bias = magnitude < 0x7c00u ? (bits32)112u : (bits32)224u;
  const bits32 wide = magnitude < 0x400u ? PACK(as_uint)(CONVERT(float, magnitude) * 0x1p-24f)
                                         : (magnitude << 13) + (bias << 23);
  return PACK(as_float)((bits & 0x8000u) << 16 | wide);
}
bits16 to_half(PACK(float) x) {
  const bits32 magnitude = PACK(as_uint)(x) & 0x7fffffffu;
  const bits32 normal = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1u)) >> 13;
  // Adding 0.5 rounds to the spacing of the subnormals.
  const bits32 subnormal = PACK(as_uint)(PACK(as_float)(magnitude) + 0.5f) - 0x3f000000u;
  const bits32 beyond = magnitude > 0x7f800000u ? (bits32)0x7e00u : (bits32)0x7c00u;
  const bits32 narrow = magnitude >= 0x47800000u ? beyond : magnitude < 0x38800000u ? subnormal : normal;
  return CONVERT(ushort, (PACK(as_uint)(x) >> 16 & 0x8000u) | narrow);
}

PACK(float) from_bfloat16(bits16 bits) { return PACK(as_float)(CONVERT(uint, bits) << 16); }
bits16 to_bfloat16(PACK(float) x) {
  const bits32 bits = PACK(as_uint)(x);
  const bits32 rounded =
      (bits & 0x7fffffffu) > 0x7f800000u ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1u);
  return CONVERT(ushort, rounded >> 16);
}

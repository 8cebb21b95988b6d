// Philox4x32-10, of Salmon, Moraes, Dror and Shaw: 128 random bits from a counter and a key. The counter is
// an element's row and column, and the key is the seed.
typedef PACK(uint) u32;

INLINED void philox(i64 row, i64 col, i64 seed, u32* bits) {
  u32 low_key = CONVERT(uint, seed), high_key = CONVERT(uint, seed >> 32);
  bits[0] = CONVERT(uint, row);
  bits[1] = CONVERT(uint, row >> 32);
  bits[2] = CONVERT(uint, col);
  bits[3] = CONVERT(uint, col >> 32);
  UNROLLED(turn, 10) {
    const PACK(ulong) first = CONVERT(ulong, bits[0]) * 0xd2511f53ul,
                      second = CONVERT(ulong, bits[2]) * 0xcd9e8d57ul;
    bits[0] = CONVERT(uint, second >> 32) ^ bits[1] ^ low_key;
    bits[1] = CONVERT(uint, second);
    bits[2] = CONVERT(uint, first >> 32) ^ bits[3] ^ high_key;
    bits[3] = CONVERT(uint, first);
    low_key += 0x9e3779b9u;
    high_key += 0xbb67ae85u;
  }
}

// The words `first` and `first + 1` are the binary digits of a fraction, which is cut to the type's
// precision.
INLINED f32 f32_uniform(i64 row, i64 col, i64 seed, int first) {
  u32 bits[4];
  philox(row, col, seed, bits);
  return CONVERT(float, PACK(as_int)(bits[first] >> 8)) * 0x1p-24f;
}

#if USES_DOUBLE
INLINED f64 f64_uniform(i64 row, i64 col, i64 seed, int first) {
  u32 bits[4];
  philox(row, col, seed, bits);
  const u32 low = (bits[first] & 0xffu) << 21 | bits[first + 1] >> 11;
  return CONVERT(double, PACK(as_int)(bits[first] >> 8)) * 0x1p-24 +
         CONVERT(double, PACK(as_int)(low)) * 0x1p-53;
}
#endif

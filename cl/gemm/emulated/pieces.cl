// Turns PIECE_REALS scaled numbers into a piece of each plane, for split.cl.

// Rounding changes a scaled number by at most this much, or in float by two unit roundoffs if that is more.
#define ROUNDING_ERROR (DOUBLE ? 0.5f : 0x1p-25f)

#if DOUBLE
#include "gemm/emulated/moduli.cl"

// A line is scaled to a 2-norm of about 2^58, or 2^62 with the last modulus. In this range its squares
// neither overflow nor vanish.
#define LEAST_LARGEST 0x1p-440
#define MOST_SUM 0x1p440
INLINE int scaling_exponent(real largest, real squares, bool takes_last_modulus) {
  return ilogb(MOST_SQUARES(takes_last_modulus) / squares) >> 1;
}

// Makes the integers positive.
#define BIAS (1UL << 63)

INLINE void write_pieces(const real* scaled, global uint4* to, long plane_bytes) {
  uint2 integers[PIECE_REALS];
  UNROLLED(i, PIECE_REALS) integers[i] = as_uint2(convert_long_rte(scaled[i]) + BIAS);
  EACH_PLANE(plane) {
    const uint p = moduli[plane], start = p - BIAS % p + p / 2, reciprocal = 0xffffffff / p + 1;
    uint words[4];
    UNROLLED(word, 4) {
      // Each byte is a residue plus 128, until the last step leaves it between -p / 2 and p / 2.
      uint bytes = (128 - p / 2) * 0x01010101;
      UNROLLED(i, 4) {
        const uint2 x = integers[4 * word + i];
        const uint sum = add_byte_products(x.x, (uint)byte_weights[plane],
                                           add_byte_products(x.y, byte_weights[plane] >> 32, start));
        bytes += (sum - mul_hi(sum, reciprocal) * p) << 8 * i;
      }
      words[word] = bytes ^ 0x80808080;
    }
    *to = (uint4)(words[0], words[1], words[2], words[3]);
    to += opaque(plane_bytes / 16);
  }
}
#else
// A line is scaled so that its largest number is just under 2^15.
#define LEAST_LARGEST 0x1p-112f
#define MOST_SUM FLT_MAX
INLINE int scaling_exponent(real largest, real squares, bool takes_last_modulus) {
  return 14 - ilogb(largest);
}

// Returns the two nearest halves, and leaves what they lack.
INLINE uint take_halves(float2* x) {
  uint halves;
#if PORTABLE
  vstore_half2_rte(*x, 0, (half*)&halves);
  *x -= vload_half2(0, (const half*)&halves);
#else
  float first, second;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(halves) : "f"(x->y), "f"(x->x));
  asm("{ .reg .b16 x, y; mov.b32 {x, y}, %2; cvt.f32.f16 %0, x; cvt.f32.f16 %1, y; }"
      : "=f"(first), "=f"(second)
      : "r"(halves));
  *x -= (float2)(first, second);
#endif
  return halves;
}

INLINE void write_pieces(const real* scaled, global uint4* to, long plane_bytes) {
  float2 rest[4];
  UNROLLED(i, 4) rest[i] = (float2)(scaled[2 * i], scaled[2 * i + 1]);
  UNROLLED(plane, PLANES) {
    uint words[4];
    UNROLLED(i, 4) words[i] = take_halves(rest + i);
    to[plane * plane_bytes / 16] = (uint4)(words[0], words[1], words[2], words[3]);
  }
}
#endif

// Puts the integer product together from its residues by the Chinese remainder theorem, and updates c. A
// work-group takes 128 lines and 32 columns.
#include "gemm/emulated/split_operand.cl"

#define JOINS 1
#define BLOCKS_M 1
#define BLOCKS_N 4
#include "gemm/emulated/product.cl"

// The integer is the sum of residue times weight, less the nearest multiple of P.
INLINE double integer_of(const uint* words, int byte, bool takes_last_modulus) {
  constant Basis* basis = bases + takes_last_modulus;
  long limbs[4] = {0, 0, 0, 0};
  EACH_PLANE(plane) {
    const uint residue = words[plane] >> 8 * byte & 255;
    UNROLLED(i, 4) limbs[i] += (ulong)residue * basis->weights[plane][i];
  }
  // The top limbs give the quotient to 0.003, and the integer is within 0.49 P of zero.
  const uint multiples = convert_uint_rte((uint)(limbs[3] >> 10) * (1024.0f / basis->product[3]));
  UNROLLED(i, 4) limbs[i] += (i > 0 ? limbs[i - 1] >> 32 : 0) - (long)((ulong)multiples * basis->product[i]);
  const double upper = limbs[3] * 0x100000000 + (uint)limbs[2];
  return fma(fma(upper, 0x1p32, (double)(uint)limbs[1]), 0x1p32, (double)(uint)limbs[0]);
}

INLINE void join_planes(double* sums, const Product* product, int line, int col, bool takes_last_modulus) {
  uint words[BLOCKS_N][PLANES];
  UNROLLED(plane, PLANES) {
    const uint4 piece =
        plane < PLANES - 1 || takes_last_modulus ? *residues_at(product, plane, line, col) : (uint4)0;
    words[0][plane] = piece.x, words[1][plane] = piece.y, words[2][plane] = piece.z,
    words[3][plane] = piece.w;
  }
  UNROLLED(i, SUMS) sums[i] = integer_of(words[i / 4], i % 4, takes_last_modulus);
}

kernel void join(PRODUCT_PARAMETERS) {
  const Product product = PRODUCT;
  const uint down = product.a_lines / 128, tasks = down * (padded(n, 32) / 32);
  for (uint task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
    const int line = task % down * 128 + get_local_id(0) / 32 * 16, col = task / down * 32;
    const int verdict = verdict_at(&product, line, col);
    if (verdict & NOT_EMULATED) continue;
    double sums[SUMS];
    // On a GPU each basis gets code of its own, with the weights as constants.
    if (PORTABLE) {
      join_planes(sums, &product, line, col, verdict & LAST_MODULUS);
    } else if (verdict & LAST_MODULUS) {
      join_planes(sums, &product, line, col, true);
    } else {
      join_planes(sums, &product, line, col, false);
    }
    write_sums(sums, &product, 0, line, col);
  }
}

// Multiplies the planes with no tensor cores, so that any device can run the rest. It is slow.
#include "gemm/emulated/split_operand.cl"

#define BLOCKS_M 1
#define BLOCKS_N 4
#include "gemm/emulated/product.cl"

// Of one piece of a line of a, and one of b.
INLINE SUM piece_product(const Product* product, int plane, int line, int col, int byte) {
#if DOUBLE
  const int16 terms = convert_int16(as_char16(*piece_at(product->a, plane, line, byte))) *
                      convert_int16(as_char16(*piece_at(product->b, plane, col, byte)));
  const int8 eight = terms.lo + terms.hi;
  const int4 four = eight.lo + eight.hi;
#else
#define HALVES(operand, plane, line) \
  vload_half8(0, (const global half*)piece_at(product->operand, plane, line, byte))
  const float8 a = HALVES(a, 0, line), b = HALVES(b, 0, col);
  const float8 eight = a * b + (HALVES(a, 1, line) * b + a * HALVES(b, 1, col));
  const float4 four = eight.lo + eight.hi;
#endif
  return (four.x + four.y) + (four.z + four.w);
}

kernel void multiply(PRODUCT_PARAMETERS) {
  const Product product = PRODUCT;
  const int lane = get_local_id(0) % 32;
  for (uint index = get_group_id(0); index < count_tiles(&product); index += get_num_groups(0)) {
    const Task tile = find_tile(&product, index);
    const int line = tile.row + get_local_id(0) / 32 * 16;
    for (int col = tile.col; col < tile.col + TILE_N; col += 32) {
      if (!takes_plane(&product, tile.batch, line, col)) continue;
      SUM sums[SUMS];
      NO_UNROLL for (int i = 0; i < SUMS; ++i) {
        const int my_line = line + lane / 4 + i / 2 % 2 * 8, my_col = col + i / 4 * 8 + lane % 4 * 2 + i % 2;
        sums[i] = 0;
        for (int step = 0; step < count_steps(&product); ++step) {
          SUM stage = 0;
          for (int byte = 0; byte < LINE_BYTES; byte += 16)
            stage += piece_product(&product, tile.batch, my_line, my_col, step * LINE_BYTES + byte);
          sums[i] += stage;
        }
      }
      write_sums(sums, &product, tile.batch, line, col);
    }
  }
}

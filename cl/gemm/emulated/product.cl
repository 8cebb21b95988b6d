// What the kernels that multiply and join the planes share. They hold sums as mma does: see store.cl. Each
// defines BLOCKS_M and BLOCKS_N first, and join.cl defines JOINS.
#if DOUBLE && !JOINS
#define MULTIPLIES_BYTES 1
#define SUM int
#else
#define SUM real
#endif
#include "gemm/nvidia/store.cl"

#define PRODUCT_PARAMETERS                                                                                  \
  int m, int n, int k, int lowest, int highest, const global uchar *a_memory, const global uchar *b_memory, \
      const global uchar *verdicts, long first_verdict, int verdicts_down, global uint4 *residues,          \
      value alpha, value beta, global value *c, long c_offset, long c_leading
#define PRODUCT                                                                                  \
  {                                                                                              \
    m, n, lowest, highest, PARTS *padded(m, TILE_M), padded(n, TILE_N), split_a(a_memory, m, k), \
        split_b(b_memory, n, k), verdicts + first_verdict, verdicts_down, residues, alpha, beta, \
        c + c_offset, c_leading                                                                  \
  }

typedef struct {
  int m, n, lowest, highest;
  int a_lines, b_lines;  // of a plane
  SplitOperand a, b;
  const global uchar* verdicts;
  int verdicts_down;
  global uint4* residues;
  value alpha, beta;
  global value* c;
  long c_leading;
} Product;

INLINE int verdict_at(const Product* product, uint line, uint col) {
  if (line >= PARTS * padded(product->m, 8) || col >= product->n) return OUTSIDE_BAND;
  return product->verdicts[line / PARTS / SQUARE + (long)(col / SQUARE) * product->verdicts_down];
}

INLINE bool takes_plane(const Product* product, int plane, uint line, uint col) {
  const int verdict = verdict_at(product, line, col);
  if (verdict & NOT_EMULATED) return false;
  return DOUBLE ? plane < PLANES - 1 || (verdict & LAST_MODULUS) : true;
}

// A tile's row is a line of a, and in double its batch is the plane.
INLINE uint count_tiles(const Product* product) {
  return product->a_lines / TILE_M * (product->b_lines / TILE_N) * (DOUBLE ? PLANES : 1);
}
INLINE Task find_tile(const Product* product, uint index) {
  return find_task(index, product->a_lines, product->b_lines, 1, 1, TILE_M, TILE_N, DOUBLE ? 16 : 12);
}
INLINE bool is_wanted(const Product* product, Task tile) {
  return takes_plane(product, tile.batch, tile.row, tile.col) ||
         (DOUBLE && takes_plane(product, tile.batch, tile.row, tile.col + SQUARE));
}

// A stage holds the boxes of a, and then two of b. In float those are the high and the low plane. In double b
// has two boxes of one plane.
#define A_BOXES (DOUBLE ? 1 : 2)
#define BOXES (A_BOXES + 2)
#define STAGE_BYTES (BOXES * PLANE_BOX)

INLINE int count_steps(const Product* product) { return product->a.spans * (SPAN_BYTES / LINE_BYTES); }

INLINE const global uchar* first_box(const Product* product, Task tile, int box) {
  if (box < A_BOXES) return boxes_of(product->a, tile.batch + box, tile.row);
  box -= A_BOXES;
  return DOUBLE ? boxes_of(product->b, tile.batch, tile.col + 128 * box)
                : boxes_of(product->b, box, tile.col);
}

// A thread's 16 residues, of the 16 lines and 32 columns from there on.
INLINE global uint4* residues_at(const Product* product, int plane, uint line, uint col) {
  return product->residues + ((long)plane * product->b_lines + col) * (product->a_lines / 16) + line * 2 +
         get_local_id(0) % 32;
}

#if DOUBLE
#include "gemm/emulated/moduli.cl"
#endif

#if MULTIPLIES_BYTES
// Takes the sums of a warp, from a line and a column on.
INLINE void write_sums(SUM* sums, const Product* product, int plane, int line, int col) {
  // No sum is below -2^30, so this multiple of p makes them positive.
  const uint p = moduli[plane], bias = (0x40000000 / p + 1) * p, reciprocal = 0xffffffff / p;
  UNROLLED(i, BLOCKS_M) UNROLLED(j, BLOCKS_N / 4) {
    uint words[4] = {0, 0, 0, 0};
    UNROLLED(e, 16) {
      const uint sum = sums[block_start(i, 4 * j) + e] + bias, rough = sum - mul_hi(sum, reciprocal) * p;
      words[e / 4] += min(rough, rough - p) << e % 4 * 8;
    }
    *residues_at(product, plane, line + 16 * i, col + 32 * j) =
        (uint4)(words[0], words[1], words[2], words[3]);
  }
}
#else
// Takes the sums of a warp, from a line and a column on. The scaling is undone in two steps, since its whole
// factor may not be a normal number.
INLINE void write_sums(SUM* sums, const Product* product, int plane, int line, int col) {
  const int row = line / PARTS, lane = get_local_id(0) % 32;
  const global Line *rows = product->a.lines + row + lane / 4, *cols = product->b.lines + col + lane % 4 * 2;
#define EACH_SUM UNROLLED(i, BLOCKS_M) UNROLLED(j, BLOCKS_N) UNROLLED(e, 4)
#define ITS_ROW rows[COMPLEX ? 8 * i : 16 * i + e / 2 * 8]
#define ITS_COL cols[8 * j + e % 2]
  // short_sums.cl adds these later.
  if (verdict_at(product, line, col) & SHORT_SUMS) {
    EACH_SUM {
      if (shared_terms(ITS_ROW.first, ITS_ROW.last, ITS_COL.first, ITS_COL.last) <= SHORT_SUM)
        sums[block_start(i, j) + e] = 0;
    }
  }
  EACH_SUM {
    const int exponent = -ITS_ROW.exponent - ITS_COL.exponent;
    SUM* sum = sums + block_start(i, j) + e;
    *sum = *sum * power_of_two(exponent >> 1) * power_of_two(exponent - (exponent >> 1));
  }
  store(sums, product->c, product->c_leading, row, col, product->m, product->n, product->lowest,
        product->highest, product->alpha, product->beta);
}
#endif

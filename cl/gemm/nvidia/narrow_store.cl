// Writes a warp's 16-bit results in pieces of 16 bytes, for mma.cl. Straight from the sums, each write would
// be one element.
#define WARP_ROWS (BLOCKS_M * BLOCK_M)
#define WARP_COLS (BLOCKS_N * 8)
#define PIECES (WARP_ROWS / 8)  // of a column
// In pieces. The odd pitch keeps the columns in different banks.
#define WARP_ROOM (WARP_COLS * (PIECES + 1))

// c is the warp's first element, with `rows` and `cols` left from there. Its columns start on 16 bytes, and
// `rows` is a multiple of 8.
INLINE void store_pieces(const float* sums, local uint4* room, global output* c, long leading, int rows,
                         int cols, value alpha) {
  const uint lane = thread_index() % 32;
  UNROLLED(i, PIECES) UNROLLED(j, BLOCKS_N) {
    const float* const pair = sums + block_start(i / 2, j) + i % 2 * 2;
    uint word;
    asm("cvt.rn." PTX_INPUT "x2.f32 %0, %1, %2;" : "=r"(word) : "f"(alpha * pair[1]), "f"(alpha * pair[0]));
    // From two columns of a row to two rows of a column.
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;" : "+r"(word));
    ((local uint*)(room + (8 * j + lane / 4) * (PIECES + 1) + i))[lane % 4] = word;
  }
  asm volatile("bar.warp.sync -1;" ::: "memory");
  const int piece = lane % PIECES, col = lane / PIECES;
  c += col * leading + 8 * piece;
  UNROLLED(turn, WARP_COLS * PIECES / 32) {
    const int across = turn * (32 / PIECES);
    if (8 * piece < rows && col + across < cols)
      *(global uint4*)c = room[(col + across) * (PIECES + 1) + piece];
    c += opaque(32 / PIECES * leading);
  }
}

// Updates c from the sums of one warp, which mma and wgmma lay out alike: BLOCKS_M x BLOCKS_N blocks, with
// four numbers of the type SUM in each thread. They are two adjacent columns of two rows that lie eight
// apart, or the real and imaginary parts of two adjacent columns.
#define SUMS (BLOCKS_M * BLOCKS_N * 4)
#define THREAD_ROWS (BLOCKS_M * (COMPLEX ? 1 : 2))
#define THREAD_COLS (BLOCKS_N * 2)

INLINE int block_start(int block_row, int block_col) { return (block_row * BLOCKS_N + block_col) * 4; }

INLINE value sum_at(const SUM* sums, int i, int j) {
#if COMPLEX
  const int index = block_start(i, j / 2) + j % 2;
  return (value)((real)sums[index], (real)sums[index + 2]);
#else
  return (value)sums[block_start(i / 2, j / 2) + i % 2 * 2 + j % 2];
#endif
}

// A read of c cannot pass an earlier write, so this many columns are read together before any is written.
#define RUN (THREAD_ROWS * THREAD_COLS <= 16 ? THREAD_COLS : 16 / THREAD_ROWS)

// The warp's blocks start at (row, col) of the m x n matrix c.
INLINE void store(const SUM* sums, global output* c, long leading, int row, int col, int m, int n, int lowest,
                  int highest, value alpha, value beta) {
  row += get_local_id(0) % 32 / 4;
  col += get_local_id(0) % 4 * 2;
  c += col * leading + row;
  const int rows = m - row, cols = n - col;
#define IS_WANTED(down, across) (down < rows && across < cols && IN_BAND(row - col + down - (across)))
  UNROLLED(run, THREAD_COLS / RUN) {
    const int first = run * RUN;
    value results[RUN][THREAD_ROWS];
    global output* columns[RUN];
    UNROLLED(j, RUN) {
      columns[j] = c;
      c += opaque(j % 2 ? 7 * leading : leading);
      UNROLLED(i, THREAD_ROWS) results[j][i] = times(alpha, sum_at(sums, i, first + j));
    }
    if (!is_zero(beta)) {
      UNROLLED(j, RUN) {
        UNROLLED(i, THREAD_ROWS) {
          output old = 0;
          if (IS_WANTED(8 * i, (first + j) / 2 * 8 + j % 2)) old = columns[j][8 * i];
          results[j][i] += times(beta, widened(old));
        }
      }
    }
    UNROLLED(j, RUN) {
      UNROLLED(i, THREAD_ROWS) {
        const output result = rounded(results[j][i]);
        if (IS_WANTED(8 * i, (first + j) / 2 * 8 + j % 2)) columns[j][8 * i] = result;
      }
    }
  }
}

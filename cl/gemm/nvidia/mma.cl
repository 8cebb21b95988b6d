// GEMM with mma.sync.
//   NARROW                  for half, bfloat16 and TF32. Float, double and their complex types sum in double.
//   TILE_M, TILE_N, TILE_K  a group's tile of c, and the depth of one stage in local memory
//   WARPS_M, WARPS_N        how the warps share the tile
//   STAGES                  how many stages local memory holds
//   A_ALONG_K, B_ALONG_K    whether the operand is contiguous along k
//   COPY                    the elements in one asynchronous copy: one, or 16 bytes' worth
//   CAPABILITY              the compute capability
#include "gemm/nvidia/common.cl"

#define THREADS (32 * WARPS_M * WARPS_N)
#define BAND 8
#include "gemm/nvidia/feed.cl"

// The blocks are read from the panels that the feed lays out.
#if NARROW
#include "gemm/nvidia/narrow_blocks.cl"
#else
#include "gemm/nvidia/blocks.cl"
#endif

#define BLOCKS_M (TILE_M / WARPS_M / BLOCK_M)
#define BLOCKS_N (TILE_N / WARPS_N / 8)
#define B_BLOCKS (TILE_N / WARPS_N / BLOCK_N)
#define SLICES (TILE_K / BLOCK_K)
#include "gemm/nvidia/store.cl"
#if NARROW_OUTPUT
#include "gemm/nvidia/narrow_store.cl"
#endif

// A warp's blocks at one depth.
typedef struct {
  ABlock a[BLOCKS_M];
  BBlock b[B_BLOCKS];
} Slice;

INLINE void read_slice(Slice* to, const local input* a, const local input* b, int slice, int conjugate_a,
                       int conjugate_b) {
  UNROLLED(j, B_BLOCKS) to->b[j] = read_b(b + b_index(j * BLOCK_N, slice * BLOCK_K), conjugate_b);
  UNROLLED(i, BLOCKS_M) to->a[i] = read_a(a + a_index(i * BLOCK_M, slice * BLOCK_K), conjugate_a);
  // Keeps the compiler from moving these reads to where they are used.
  asm volatile("" ::: "memory");
}

INLINE void multiply_slice(SUM* sums, const Slice* slice) {
  UNROLLED(i, BLOCKS_M) {
    UNROLLED(j, B_BLOCKS) {
      multiply_blocks(sums + block_start(i, j * BLOCK_N / 8), slice->a[i], slice->b[j]);
    }
  }
}

// A short sum leaves little to overlap with the reads of c, so they start before it.
INLINE void prefetch_tile(const global output* tile, long leading, int rows, int cols) {
  const int step = 128 / sizeof(output), per_col = (TILE_M + step - 1) / step;
  UNROLLED(i, (per_col * TILE_N + THREADS - 1) / THREADS) {
    const int index = i * THREADS + thread_index(), row = index % per_col * step, col = index / per_col;
    if (row < rows && col < min(cols, TILE_N))
      asm volatile("prefetch.global.L2 [%0];" ::"l"(tile + col * leading + row));
  }
}

// A required group size would make the assembler ignore the host's limit on registers.
kernel void gemm(GEMM_PARAMETERS, int conjugate_a, int conjugate_b, const global uchar* verdicts) {
  local input stages[STAGES * STAGE] __attribute__((aligned(128)));
  const Task task = find_task(get_group_id(0), m, n, k, split_depth, TILE_M, TILE_N, BAND);
  if (MISSES_BAND(task) || is_emulated(verdicts, m, task.row, task.col)) return;
  Feed a_feed =
      make_feed(a + a_offset + task.batch * a_batch, a_leading, task.row, m, task, TILE_M, A_ALONG_K);
  Feed b_feed = make_feed(b + b_offset + task.batch * b_batch, b_leading, task.col,
                          TILE_N < PANEL_N ? min(n, task.col + TILE_N) : n, task, PANEL_N, B_ALONG_K);
  UNROLLED(stage, STAGES - 1) { fetch(&a_feed, &b_feed, stages + stage * STAGE, 0, 1); }
  if (!is_zero(beta) && task.depths <= 128) {
    prefetch_tile(c + c_offset + task.result * c_batch + task.col * c_leading + task.row, c_leading,
                  m - task.row, n - task.col);
  }

  const uint warp = thread_index() / 32, lane = thread_index() % 32;
  const int warp_row = warp % WARPS_M * (TILE_M / WARPS_M), warp_col = warp / WARPS_M * (TILE_N / WARPS_N);
  const local input* a_mine = stages + a_index(warp_row, 0) + a_start(lane);
  const local input* b_mine = stages + A_PANEL + b_index(warp_col, 0) + b_start(lane);
  SUM sums[SUMS];
  UNROLLED(i, SUMS) sums[i] = 0;

  // Each slice is read while the one before it is multiplied, so the tensor cores have work across a barrier.
  // The copies are spread over the slices, since a burst of them would hold up the reads.
  Slice slices[2];
  int reading = 0, writing = (STAGES - 1) * STAGE;
  await_stage();
  read_slice(&slices[0], a_mine, b_mine, 0, conjugate_a, conjugate_b);
  NO_UNROLL for (int left = task.depths; left > 0; left -= TILE_K) {
    UNROLLED(slice, SLICES) {
      const int next = slice + 1;
      if (next == SLICES) {
        await_stage();
        writing = reading;
        reading = reading == (STAGES - 1) * STAGE ? 0 : reading + STAGE;
      }
      read_slice(&slices[next % 2], a_mine + reading, b_mine + reading, next % SLICES, conjugate_a,
                 conjugate_b);
      if (next < SLICES) fetch(&a_feed, &b_feed, stages + writing, slice, SLICES - 1);
      multiply_slice(sums, &slices[slice % 2]);
    }
  }

  const long start = c_offset + task.result * c_batch;
  const int row = task.row + warp_row, col = task.col + warp_col;
#if NARROW_OUTPUT
  if (!TRIANGLE && beta == 0 && (start | c_leading | m) % 8 == 0) {
    // The stages become room for the results.
    asm volatile("cp.async.wait_all;" ::: "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    return store_pieces(sums, (local uint4*)stages + warp * WARP_ROOM, c + start + col * c_leading + row,
                        c_leading, m - row, n - col, alpha);
  }
#endif
  store(sums, c + start, c_leading, row, col, m, n, lowest, highest, alpha, beta);
}

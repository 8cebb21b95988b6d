// GEMM on the FP64 tensor cores, for float, double and their complex types. All of them sum in double.
//   TILE_M, TILE_N, TILE_K  a group's tile of c, and the depth of one stage in local memory
//   WARPS_M, WARPS_N        how the warps share the tile
//   STAGES                  how many stages local memory holds
//   A_ALONG_K, B_ALONG_K    whether the operand is contiguous along k
//   COPY                    the elements in one asynchronous copy
//   CAPABILITY              the compute capability
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#include "nvidia_common.cl"

#define THREADS (32 * WARPS_M * WARPS_N)
#ifndef QUADS
#define QUADS 2
#endif
#ifndef PREFETCH
#define PREFETCH 1
#endif
#ifndef BAND
#define BAND 8
#endif

// One instruction multiplies 16 x 8 by 8 x 8 reals. A complex element of a takes 2 x 2 of them.
#define BLOCK_M (COMPLEX ? 8 : 16)
#define BLOCK_N 8
#define BLOCK_K ((COMPLEX ? 2 : 4) * QUADS)
#define BLOCKS_M (TILE_M / WARPS_M / BLOCK_M)
#define BLOCKS_N (TILE_N / WARPS_N / BLOCK_N)
#define SLICES (TILE_K / BLOCK_K)
#ifndef SPREAD
#define SPREAD (SLICES - PREFETCH)
#endif

#define SUM double
#include "nvidia_store.cl"

// A stage holds a panel of a and one of b, each oriented as in global memory. The padding puts the 8 x 4
// elements that a warp reads at once in different banks.
#define PITCH(width, along_k) ((along_k) ? TILE_K + 4 : (width) + 32 / (int)sizeof(input))
#define PANEL(width, along_k) (PITCH(width, along_k) * ((along_k) ? (width) : TILE_K))
#define A_PANEL PANEL(TILE_M, A_ALONG_K)
#define STAGE (A_PANEL + PANEL(TILE_N, B_ALONG_K))

// One thread's part in copying an operand. A line is a contiguous run in memory.
typedef struct {
  int width;  // TILE_M or TILE_N
  bool along_k;
  const global input* from;
  long leading;
  int to;
  int width_left, depth_left;  // from the thread's first element to the operand's edges
} Feed;

INLINE int copies_per_line(int width, bool along_k) { return (along_k ? TILE_K : width) / COPY; }

INLINE Feed make_feed(const global input* matrix, long leading, int start, int extent, Task task, int width,
                      bool along_k) {
  const uint id = get_local_id(0), per_line = copies_per_line(width, along_k);
  const int line = id / per_line, place = id % per_line * COPY;
  Feed feed;
  feed.width = width;
  feed.along_k = along_k;
  feed.from = matrix + ((along_k ? start : task.depth) + line) * leading + (along_k ? task.depth : start) + place;
  feed.leading = leading;
  feed.to = line * PITCH(width, along_k) + place;
  feed.width_left = extent - start - (along_k ? line : place);
  feed.depth_left = task.depths - (along_k ? place : line);
  return feed;
}

// Only copies of 16 bytes can bypass the L1 cache.
#if COPY > 1 || INPUT == COMPLEX128
#define CACHE "cg"
#else
#define CACHE "ca"
#endif

// Outside the operand it reads nothing and writes zeros, so the edges need no branch.
INLINE void copy_async(local input* to, const global input* from, int inside) {
  asm volatile("{ .reg .pred p; setp.eq.s32 p, %2, 0; cp.async." CACHE ".shared.global [%0], [%1], %3, p; }" ::"r"(shared_address(to)), "l"(from),
                 "r"(inside), "n"(COPY * (int)sizeof(input)));
}

// Starts one of `parts` shares of the copies for a panel. The last share moves the feed to the next panel.
INLINE void fetch_panel(Feed* feed, local input* panel, int part, int parts) {
  const int lines = THREADS / copies_per_line(feed->width, feed->along_k);
  const int copies = feed->width * TILE_K / COPY / THREADS;
  const int lines_left = feed->along_k ? (feed->depth_left > 0 ? feed->width_left : 0) : (feed->width_left > 0 ? feed->depth_left : 0);
  UNROLL for (int i = 0; i < copies; ++i) {
    if (i * parts / copies != part) continue;
    copy_async(panel + feed->to + i * lines * PITCH(feed->width, feed->along_k), feed->from,
               i * lines < lines_left);
    feed->from += opaque(lines * feed->leading);
  }
  if (part < parts - 1) return;
  if (feed->along_k) feed->from += TILE_K - feed->width * feed->leading;
  feed->depth_left -= TILE_K;
}

INLINE void fetch(Feed* a, Feed* b, local input* stage, int part, int parts) {
  fetch_panel(a, stage, part, parts);
  fetch_panel(b, stage + A_PANEL, part, parts);
  if (part == parts - 1) asm volatile("cp.async.commit_group;");
}

INLINE void await_stage(void) {
  asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
  barrier(CLK_LOCAL_MEM_FENCE);
}

// What one thread holds of a slice, in the order of the instruction's registers.
typedef struct {
  double a[BLOCKS_M][2 * QUADS], b[BLOCKS_N][QUADS];
} Fragments;

INLINE int panel_index(int width, bool along_k, int across, int depth) {
  return along_k ? across * PITCH(width, 1) + depth : depth * PITCH(width, 0) + across;
}
INLINE int a_index(int row, int depth) { return panel_index(TILE_M, A_ALONG_K, row, depth); }
INLINE int b_index(int col, int depth) { return panel_index(TILE_N, B_ALONG_K, col, depth); }

// Flips the sign on the integer units, which are idle.
INLINE double negated_if(double x, int flip) { return as_double(as_ulong(x) ^ (ulong)flip << 63); }

INLINE void load_slice(Fragments* to, const local input* a, const local input* b, int slice, int conjugate_a,
                       int conjugate_b) {
  UNROLL for (int q = 0; q < BLOCK_K / 4; ++q) {
  const int depth = slice * BLOCK_K + 4 * q;
  UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
    const input x = b[b_index(j * BLOCK_N, depth)];
#if COMPLEX
    to->b[j][2 * q] = x.x;
    to->b[j][2 * q + 1] = negated_if(x.y, conjugate_b);
#else
    to->b[j][q] = x;
#endif
  }
  UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
    const input x = a[a_index(i * BLOCK_M, depth)];
#if COMPLEX
    to->a[i][4 * q] = to->a[i][4 * q + 3] = x.x;
    to->a[i][4 * q + 1] = negated_if(x.y, conjugate_a);
    to->a[i][4 * q + 2] = negated_if(x.y, conjugate_a ^ 1);
#else
    to->a[i][2 * q] = x;
    to->a[i][2 * q + 1] = a[a_index(i * BLOCK_M + 8, depth)];
#endif
  }
  }
  // Keeps the compiler from moving these reads to where they are used.
  asm volatile("" ::: "memory");
}

INLINE void multiply_block(double* sums, const double* a, const double* b) {
#if CAPABILITY >= 90 && QUADS == 4
  asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]), "d"(b[0]), "d"(b[1]), "d"(b[2]), "d"(b[3]));
#elif CAPABILITY >= 90 && QUADS == 1
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(b[0]));
#elif CAPABILITY >= 90
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  UNROLL for (int i = 0; i < 2 * QUADS; ++i) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
        : "d"(a[i]), "d"(b[i / 2]));
  }
#endif
}

kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(
    int m, int n, int k, int split_depth, value alpha, MATRIX(const input, a), MATRIX(const input, b),
    value beta, MATRIX(output, c), int conjugate_a, int conjugate_b) {
  local input stages[STAGES * STAGE] __attribute__((aligned(128)));
  const Task task = find_task(get_group_id(0), m, n, k, split_depth, TILE_M, TILE_N, BAND);
  Feed a_feed = make_feed(a + a_offset + task.batch * a_batch, a_leading, task.row, m, task, TILE_M, A_ALONG_K);
  Feed b_feed = make_feed(b + b_offset + task.batch * b_batch, b_leading, task.col, n, task, TILE_N, B_ALONG_K);
  UNROLL for (int stage = 0; stage < STAGES - 1; ++stage) fetch(&a_feed, &b_feed, stages + stage * STAGE, 0, 1);

  const uint id = get_local_id(0), warp = id / 32, quad = id % 32 / 4, member = id % 4;
  const int warp_row = warp % WARPS_M * (TILE_M / WARPS_M), warp_col = warp / WARPS_M * (TILE_N / WARPS_N);
  const local input* a_mine = stages + a_index(warp_row + quad, member);
  const local input* b_mine = stages + A_PANEL + b_index(warp_col + quad, member);
  double sums[SUMS];
  UNROLL for (int i = 0; i < SUMS; ++i) sums[i] = 0;

  // Each slice is read while the one before it is multiplied, so the tensor cores have work across a barrier.
  Fragments fragments[2];
  int reading = 0, writing = (STAGES - 1) * STAGE;
#if PREFETCH
  await_stage();
  load_slice(&fragments[0], a_mine, b_mine, 0, conjugate_a, conjugate_b);
#endif
  _Pragma("unroll 1") for (int left = task.depths; left > 0; left -= TILE_K) {
#if !PREFETCH
    await_stage();
#endif
    UNROLL for (int slice = 0; slice < SLICES; ++slice) {
#if PREFETCH
      if (slice == SLICES - 1) {
        await_stage();
        writing = reading;
        reading = reading == (STAGES - 1) * STAGE ? 0 : reading + STAGE;
      }
      load_slice(&fragments[(slice + 1) % 2], a_mine + reading, b_mine + reading, (slice + 1) % SLICES,
                 conjugate_a, conjugate_b);
#else
      load_slice(&fragments[slice % 2], a_mine + reading, b_mine + reading, slice, conjugate_a, conjugate_b);
#endif
      if (slice < SPREAD) fetch(&a_feed, &b_feed, stages + writing, slice, SPREAD);
      UNROLL for (int i = 0; i < BLOCKS_M; ++i) {
        UNROLL for (int j = 0; j < BLOCKS_N; ++j) {
          multiply_block(sums + block_start(i, j), fragments[slice % 2].a[i], fragments[slice % 2].b[j]);
        }
      }
    }
#if !PREFETCH
    writing = reading;
    reading = reading == (STAGES - 1) * STAGE ? 0 : reading + STAGE;
#endif
  }

  store(sums, c + c_offset + task.result * c_batch, c_leading, task.row + warp_row, task.col + warp_col, m, n, alpha, beta);
}

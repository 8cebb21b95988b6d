// The Cholesky factor of the first columns of a matrix, in one launch, on NVIDIA's FP64 tensor cores. A pivot
// that is not positive stays on the diagonal.
//
// A work-group holds a tile in the sums of mma instructions, and each of its eight warps a run of CHUNK rows.
// It goes through the columns a chunk at a time. It first subtracts the products of the chunks on its left,
// and then finishes its own. For each row of tiles, `progress` counts the chunks that are finished.
//
// A group draws its tile when it starts, in column-major order. So it only waits for groups that have
// started.
#include "factor/waits_nvidia.cl"
#include "factor/warps_nvidia.cl"
#include "gemm/nvidia/common.cl"

#define CHUNK (COMPLEX ? 8 : 16)
#define TILE (8 * CHUNK)
#define PITCH (TILE + 32 / (int)sizeof(value))
INLINE int a_index(int row, int depth) { return depth * PITCH + row; }
INLINE int b_index(int col, int depth) { return depth * PITCH + col; }
#include "gemm/nvidia/blocks.cl"

#define BLOCKS (TILE / 8)             // that a warp holds, side by side
#define SHARE (TILE * CHUNK / GROUP)  // a thread's elements of a chunk on their way to local memory
#define HALVES (COMPLEX ? 1 : 2)      // a thread's rows of a block
#define LANE ((int)get_local_id(0) % 32)

typedef struct {
  volatile global value* a;  // volatile, since the L1 cache does not see other groups' writes
  long ld;
  int rows, cols;
} Matrix;

// The sums hold the negative of the tile, so that products are added.
INLINE void set_element(double* sums, int block, int half_index, int col, value x) {
#if COMPLEX
  sums[4 * block + col] = -x.x, sums[4 * block + 2 + col] = -x.y;
#else
  sums[4 * block + 2 * half_index + col] = -x;
#endif
}

INLINE value element(const double* sums, int block, int half_index, int col) {
#if COMPLEX
  return (value)((real)-sums[4 * block + col], (real)-sums[4 * block + 2 + col]);
#else
  return -sums[4 * block + 2 * half_index + col];
#endif
}

INLINE void load_run(double* sums, Matrix matrix, int top, int left) {
  top += LANE / 4, left += LANE % 4 * 2;
  const volatile global value* from = matrix.a + top + left * matrix.ld;
  UNROLLED(block, BLOCKS) UNROLLED(j, 2) {
    UNROLLED(i, HALVES) {
      const int row = top + 8 * i, col = left + 8 * block + j;
      set_element(sums, block, i, j,
                  row < matrix.rows && col < matrix.cols && col <= row ? from[8 * i] : (value)0);
    }
    from += opaque(j ? 7 * matrix.ld : matrix.ld);
  }
}

// Copies a chunk of the warp's run to local memory. The compiler would turn a comparison with `chunk` into an
// index, and move the sums out of the registers.
INLINE void extract_chunk(const double* sums, int chunk, volatile local value* run) {
  const int mask = opaque(1 << chunk);
  UNROLLED(block, BLOCKS) if (mask & 1 << block * 8 / CHUNK) {
    UNROLLED(i, HALVES) UNROLLED(j, 2) {
      run[a_index(LANE / 4 + 8 * i, block * 8 % CHUNK + LANE % 4 * 2 + j)] = element(sums, block, i, j);
    }
  }
}

INLINE void fetch_chunk(value* share, Matrix matrix, int top, int left) {
  const int row = top + get_local_id(0) % TILE, col = left + get_local_id(0) / TILE;
  const int cols = row < matrix.rows ? min(matrix.cols, row + 1) - col : 0;
  const volatile global value* from = matrix.a + row + col * matrix.ld;
  UNROLLED(i, SHARE) {
    share[i] = i * (GROUP / TILE) < cols ? *from : (value)0;
    from += opaque(GROUP / TILE * matrix.ld);
  }
}

INLINE void put_chunk(const value* share, local value* chunk) {
  UNROLLED(i, SHARE)
  chunk[a_index(get_local_id(0) % TILE, get_local_id(0) / TILE + i * (GROUP / TILE))] = share[i];
}

// Subtracts run x across.h() from the warp's chunks from `begin` up to `end`.
INLINE void subtract_chunk(double* sums, const local value* run, const local value* across, int begin,
                           int end) {
  ABlock a[CHUNK / BLOCK_K];
  UNROLLED(k, CHUNK / BLOCK_K) a[k] = read_a(run + a_index(0, k * BLOCK_K) + a_start(LANE), 0);
  UNROLLED(chunk, 8) if (chunk >= begin && chunk < end) {
    UNROLLED(k, CHUNK / BLOCK_K) UNROLLED(part, CHUNK / 8) {
      const int block = chunk * CHUNK / 8 + part;
      multiply_blocks(sums + 4 * block, a[k],
                      read_b(across + b_index(8 * block, k * BLOCK_K) + b_start(LANE), 1));
    }
  }
}

// Returns the count once it is at least `least`.
INLINE int await_count(const global int* count, int known, int least) {
  for (uint polls = 0; known < least; count_poll(&polls))
    asm volatile("ld.acquire.gpu.global.s32 %0, [%1];" : "=r"(known) : "l"(count) : "memory");
  return known;
}

// By one warp. Each of its first lanes takes a row.
INLINE void factor_square(local value* square, local real* reciprocals) {
  const int row = LANE % CHUNK;
  value x[CHUNK];
  real own_pivot = 0;
  meet_warp();
  UNROLLED(k, CHUNK) x[k] = square[a_index(row, k)];
  meet_warp();
  UNROLLED(k, CHUNK) {
    if (LANE < CHUNK) square[a_index(row, k)] = x[k];
    meet_warp();
    const real pivot = real_of(square[a_index(k, k)]), scale = rsqrt(pivot);
    if (LANE == k) own_pivot = pivot, reciprocals[k] = scale;
    x[k] *= scale;
    UNROLLED(j, CHUNK) if (j > k) x[j] -= times(x[k] * scale, conjugate(square[a_index(j, k)]));
  }
  meet_warp();
  const value root = from_real(own_pivot > 0 ? sqrt(own_pivot) : own_pivot);
  UNROLLED(k, CHUNK) if (LANE < CHUNK) square[a_index(row, k)] = k == row ? root : x[k];
}

// row = row inverse(square.h())
INLINE void solve_row(local value* row, const local value* square, const local real* reciprocals) {
  value x[CHUNK];
  UNROLLED(k, CHUNK) x[k] = row[a_index(0, k)];
  UNROLLED(k, CHUNK) {
    asm volatile("" ::: "memory");  // or else the whole square is read at once, and spills
    x[k] *= reciprocals[k];
    UNROLLED(j, CHUNK) if (j > k) x[j] -= times(x[k], conjugate(square[a_index(j, k)]));
  }
  UNROLLED(k, CHUNK) row[a_index(0, k)] = x[k];
}

INLINE void store_row(const local value* x, Matrix matrix, int row, int left) {
  const int cols = row < matrix.rows ? min(matrix.cols, row + 1) - left : 0;
  global value* to = (global value*)matrix.a + row + left * matrix.ld;
  UNROLLED(k, CHUNK) {
    if (k < cols) *to = x[a_index(0, k)];
    to += opaque(matrix.ld);
  }
}

// The last of the `counts` is that of the tiles that were drawn. A launch that `clears` them comes first.
GROUP_KERNEL void cholesky_nvidia(int clears, int rows, int cols, global value* a, long offset, long ld,
                                  global int* counts) {
  local value down[2][CHUNK * PITCH] __attribute__((aligned(16)));
  local value across[2][CHUNK * PITCH] __attribute__((aligned(16)));
  local real reciprocals[CHUNK];
  local int drawn[1];
  const int item = get_local_id(0), tiles_down = (rows + TILE - 1) / TILE;
  if (clears) {
    for (int index = item; index <= tiles_down; index += GROUP) counts[index] = 0;
    return;
  }
  if (item == 0) *drawn = atomic_inc(counts + tiles_down);
  barrier(CLK_LOCAL_MEM_FENCE);
  int tile_row = *drawn, tile_col = 0;
  while (tile_row >= tiles_down) tile_row -= tiles_down - ++tile_col;

  // Warps w and w + 4 share a tensor core. In a triangle, one of them gets a long run and one a short.
  const int run = item < 128 ? item / 32 : 11 - item / 32;
  const int top = tile_row * TILE, left = tile_col * TILE, first = 8 * tile_col;
  const bool is_diagonal = tile_row == tile_col;
  const int end = is_diagonal ? run + 1 : 8;
  const Matrix matrix = {a + offset, ld, rows, cols};
  double sums[4 * BLOCKS];
  load_run(sums, matrix, top + run * CHUNK, left);

  int row_progress = 0, col_progress = 0;
  value own[SHARE], other[SHARE];
  NO_UNROLL for (int chunk = -1; chunk < first; ++chunk) {
    if (chunk >= 0) put_chunk(own, down[chunk & 1]), put_chunk(other, across[chunk & 1]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (chunk + 1 < first) {
      row_progress = await_count(counts + tile_row, row_progress, chunk + 2);
      col_progress = is_diagonal ? row_progress : await_count(counts + tile_col, col_progress, chunk + 2);
      fetch_chunk(own, matrix, top, (chunk + 1) * CHUNK);
      fetch_chunk(other, matrix, left, (chunk + 1) * CHUNK);
    }
    if (chunk < 0) continue;
    const local value* const mine = down[chunk & 1] + run * CHUNK;
    // With constant bounds, the reads run ahead of the products.
    if (is_diagonal) subtract_chunk(sums, mine, across[chunk & 1], 0, end);
    if (!is_diagonal) subtract_chunk(sums, mine, across[chunk & 1], 0, 8);
  }

  NO_UNROLL for (int chunk = 0; chunk < 8 && left + chunk * CHUNK < cols; ++chunk) {
    local value* const mine = down[chunk & 1] + run * CHUNK;
    local value* const factors = is_diagonal ? down[chunk & 1] : across[chunk & 1];
    extract_chunk(sums, chunk, mine);
    if (is_diagonal && run == chunk) factor_square(mine, reciprocals);
    if (!is_diagonal) {
      col_progress = await_count(counts + tile_col, col_progress, first + chunk + 1);
      fetch_chunk(other, matrix, left, left + chunk * CHUNK);
      const int diagonal = left + chunk * CHUNK + item;
      if (item < CHUNK) reciprocals[item] = diagonal < cols ? 1 / real_of(matrix.a[diagonal * (ld + 1)]) : 1;
      put_chunk(other, factors);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LANE < CHUNK && chunk < end) {
      if (!is_diagonal || run > chunk) solve_row(mine + LANE, factors + chunk * CHUNK, reciprocals);
      store_row(mine + LANE, matrix, top + run * CHUNK + LANE, left + chunk * CHUNK);
    }
    barrier(ALL_MEMORY);
    if (item == 0)
      asm volatile("st.release.gpu.global.s32 [%0], %1;" ::"l"(counts + tile_row), "r"(first + chunk + 1)
                   : "memory");
    subtract_chunk(sums, mine, factors, chunk + 1, end);
  }
}

// GEMM for CPUs. A work-group is one work-item, which is one core's whole share; docs/kernels/cpu.md has
// more.
//   WORKERS        work-groups in the grid
//   WIDTH          reals in a vector
//   PANEL_VECTORS  vectors in a column of the register tile
//   A_VECTORS      room for the packed block of a
//   MAX_DEPTH      the greatest extent of a packed block along k
//   STRIP_COLS     columns of b that are packed at once
#include "elements.cl"

#pragma OPENCL FP_CONTRACT ON

int least(int a, int b) { return a < b ? a : b; }
int pieces(uint total, uint piece) { return (total + piece - 1) / piece; }

// Each part uses those before it.
// clang-format off
#include "gemm_cpu_vector.cl"
#include "gemm_cpu_pack.cl"
#include "gemm_cpu_tile.cl"
// clang-format on

#define CONJUGATE_A 1
#define CONJUGATE_B 2
#define ROW_MAJOR_A 4
#define ROW_MAJOR_B 8
#define ADD_SLICES 16
// A 16-bit c cannot hold sums that are still growing.
#define NARROW_OUTPUT (sizeof(output) == 2)

// The block of a stays in the core's cache while strips of b pass by.
SEPARATE void multiply_tile(Target target, Block a, Block b, int block_depth, local vec* packed_a,
                            local vec* packed_b) {
  const int panel_step = block_depth * PANEL_VECTORS;
  ROLLED for (int done = 0; done < a.cols; done += block_depth) {
    const int depth = least(block_depth, a.cols - done);
    Block block = a;
    block.first += done * a.col_step;
    block.cols = depth;
    pack(&block, packed_a, PANEL_VECTORS, panel_step);

    ROLLED for (int col = 0; col < b.cols; col += STRIP_COLS) {
      Block strip = b;
      strip.first += done * b.row_step + col * b.col_step;
      strip.rows = depth;
      strip.cols = least(STRIP_COLS, b.cols - col);
      pack(&strip, packed_b, B_STEP, PANEL_VECTORS);
      // Stale values in the last register tile would not reach the result, but subnormal ones are slow.
      ROLLED for (int j = strip.cols; j % TILE_COLS != 0; ++j) {
        ROLLED for (int v = 0; v * LANES < depth; ++v) packed_b[j * B_STEP + v] = 0;
      }
      Block next_strip = strip;
      next_strip.cols = least(STRIP_COLS, b.cols - col - strip.cols);
      if (next_strip.cols > 0) next_strip.first += STRIP_COLS * b.col_step;
      Target part = target;
      part.first += col * target.col_step;
      multiply_packed(&part, packed_a, panel_step, packed_b, a.rows, strip.cols, depth, &next_strip);
    }
    target.beta = ONE;
  }
}

// c = alpha * (the slices' sums, added in order) + beta * c
SEPARATE void finish_tile(global output* c, long col_step, int rows, int cols, value alpha, value beta,
                          const global value* sums, int sums_col_step, long slice_step, int slices) {
  ROLLED for (int col = 0; col < cols; ++col, c += col_step, sums += sums_col_step) {
    ROLLED for (int row = 0; row < rows; row += LANES) {
      lanes total;
      total.whole = 0;
      ROLLED for (int slice = 0; slice < slices; ++slice) {
        total.whole += load_vec(0, (const global real*)(sums + slice * slice_step + row));
      }
      ROLLED for (int i = row; i < least(row + LANES, rows); ++i) {
        const value result = times(alpha, total.lane[i - row]);
        c[i] = to_output(is_zero(beta) ? result : result + times(beta, from_output(c[i])));
      }
    }
  }
}

// Tiles differ by one panel at most, so that no worker is left with a short one.
int first_row(long tile, int row_tiles, int m) {
  return tile * pieces(m, PANEL_ROWS) / row_tiles * PANEL_ROWS;
}

// A task is one slice along k of one tile of one c. With several slices, their sums go to `sums`, and a
// second launch with ADD_SLICES finishes the tiles: PoCL would compile a second kernel separately.
// The numbers come in one vector, because PoCL spends two allocations on each argument of each launch.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm(const global input* a, const global input* b,
                                                                global output* c, global value* sums,
                                                                value alpha, value beta, int flags,
                                                                int block_depth, long16 numbers) {
  local vec packed_a[A_VECTORS];
  local vec packed_b[STRIP_COLS * B_STEP];

  const int m = numbers.s0, n = numbers.s1, k = numbers.s2, batch = numbers.s3;
  const int tile_rows = numbers.s4, tile_cols = numbers.s5, slice_depth = numbers.s6;
  const long a_offset = numbers.s7, a_leading = numbers.s8, a_batch_step = numbers.s9;
  const long b_offset = numbers.sa, b_leading = numbers.sb, b_batch_step = numbers.sc;
  const long c_offset = numbers.sd, c_col_step = numbers.se, c_batch_step = numbers.sf;
  const long a_row_step = flags & ROW_MAJOR_A ? a_leading : 1,
             a_col_step = flags & ROW_MAJOR_A ? 1 : a_leading;
  const long b_row_step = flags & ROW_MAJOR_B ? b_leading : 1,
             b_col_step = flags & ROW_MAJOR_B ? 1 : b_leading;

  const int row_tiles = pieces(m, tile_rows), col_tiles = pieces(n, tile_cols);
  const int slices = pieces(k, slice_depth);
  const int tile_tasks = flags & ADD_SLICES ? 1 : slices;
  const long tasks = (long)batch * row_tiles * col_tiles * tile_tasks;
  const long tile_size = (long)tile_rows * tile_cols;
  const long worker = get_group_id(0), share = (tasks + WORKERS - 1) / WORKERS;

  ROLLED for (long task = worker * share; task < (worker + 1) * share && task < tasks; ++task) {
    const long tile = task / tile_tasks, product = tile / row_tiles / col_tiles;
    const int row = first_row(tile % row_tiles, row_tiles, m);
    const int rows = least(first_row(tile % row_tiles + 1, row_tiles, m), m) - row;
    const int col = tile / row_tiles % col_tiles * tile_cols, cols = least(tile_cols, n - col);
    global output* const c_tile = c + c_offset + product * c_batch_step + row + col * c_col_step;
    global value* const tile_sums = sums + (slices > 1 ? tile * slices : worker) * tile_size;

    if (!(flags & ADD_SLICES)) {
      const int slice = task % slices, start = slice * slice_depth, depth = least(slice_depth, k - start);
      const long a_first = a_offset + product * a_batch_step + row * a_row_step + start * a_col_step;
      const long b_first = b_offset + product * b_batch_step + start * b_row_step + col * b_col_step;
      const Block a_rows = {a + a_first, a_row_step, a_col_step, rows, depth, flags & CONJUGATE_A};
      const Block b_cols = {b + b_first, b_row_step, b_col_step, depth, cols, flags & CONJUGATE_B};
      const Target direct = {(global value*)c_tile, c_col_step, alpha, beta};
      const Target deferred = {tile_sums + slice * tile_size, tile_rows, ONE, (value)0};
      const bool defer = NARROW_OUTPUT | (slices > 1);
      multiply_tile(defer ? deferred : direct, a_rows, b_cols, block_depth, packed_a, packed_b);
    }
    if (slices > 1 ? flags & ADD_SLICES : NARROW_OUTPUT) {
      finish_tile(c_tile, c_col_step, rows, cols, alpha, beta, tile_sums, tile_rows, tile_size, slices);
    }
  }
}

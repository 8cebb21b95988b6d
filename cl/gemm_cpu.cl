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

#include "gemm_cpu_pack.cl"
#include "gemm_cpu_tile.cl"
#include "gemm_cpu_vector.cl"

#define CONJUGATE_A 1
#define CONJUGATE_B 2
#define ADD_SLICES 4
// A 16-bit c cannot hold sums that are still growing.
#define NARROW_OUTPUT (sizeof(output) == 2)

// `a` and `b` are whole here: their lines are the columns of a tile's rows of a, and its columns of b.
SEPARATE void multiply_tile(Target target, Block a, Block b, int block_depth, local vec* packed_a,
                            local vec* packed_b) {
  ROLLED for (int done = 0; done < b.length; done += block_depth) {
    const int depth = least(block_depth, b.length - done);
    Block block = a;
    block.first += done * a.line_step;
    block.lines = depth;
    pack(&block, packed_a, PANEL_VECTORS, depth * PANEL_VECTORS);

    Block strip = b;
    strip.first += done * b.element_step;
    strip.length = depth;
    strip.lines = least(STRIP_COLS, b.lines);
    Target part = target;
    ROLLED for (int col = 0; col < b.lines; col += STRIP_COLS) {
      const int cols = strip.lines;
      pack(&strip, packed_b, B_STEP, PANEL_VECTORS);
      // Stale values would do no harm to the result, but subnormal ones are slow.
      ROLLED for (int line = cols; line % TILE_COLS != 0; ++line) {
        ROLLED for (int v = 0; v * LANES < depth; ++v) packed_b[line * B_STEP + v] = 0;
      }
      strip.first += STRIP_COLS * b.line_step;
      strip.lines = least(STRIP_COLS, b.lines - col - cols);
      multiply_packed(&part, packed_a, packed_b, a.length, cols, depth, &strip);
      part.first += STRIP_COLS * part.col_step;
    }
    target.beta = 0;
    *(real*)&target.beta = 1;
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

// A task is one slice along k of one tile of one c. With several slices, their sums go to `sums`, and a
// second launch with ADD_SLICES finishes the tiles: PoCL would compile a second kernel separately.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm(
    const global input* a, long a_offset, long a_row_step, long a_col_step, long a_batch_step,
    const global input* b, long b_offset, long b_row_step, long b_col_step, long b_batch_step,
    global output* c, long c_offset, long c_col_step, long c_batch_step, global value* sums, int m, int n,
    int k, int batch, value alpha, value beta, int tile_rows, int tile_cols, int slice_depth, int block_depth,
    int flags) {
  local vec packed_a[A_VECTORS];
  local vec packed_b[STRIP_COLS * B_STEP];

  const int row_tiles = pieces(m, tile_rows), col_tiles = pieces(n, tile_cols);
  const int slices = pieces(k, slice_depth);
  const int tile_tasks = flags & ADD_SLICES ? 1 : slices;
  const long tasks = (long)batch * row_tiles * col_tiles * tile_tasks;
  const long tile_size = (long)tile_rows * tile_cols;
  const long worker = get_group_id(0), share = (tasks + WORKERS - 1) / WORKERS;

  ROLLED for (long task = worker * share; task < (worker + 1) * share && task < tasks; ++task) {
    const long tile = task / tile_tasks, product = tile / row_tiles / col_tiles;
    const int row = tile % row_tiles * tile_rows, col = tile / row_tiles % col_tiles * tile_cols;
    const int rows = least(tile_rows, m - row), cols = least(tile_cols, n - col);
    global output* const c_tile = c + c_offset + product * c_batch_step + row + col * c_col_step;
    global value* const tile_sums = sums + (slices > 1 ? tile * slices : worker) * tile_size;

    if (!(flags & ADD_SLICES)) {
      const int slice = task % slices, start = slice * slice_depth, depth = least(slice_depth, k - start);
      const Block a_rows = {a + a_offset + product * a_batch_step + row * a_row_step + start * a_col_step,
                            a_row_step,
                            a_col_step,
                            rows,
                            depth,
                            flags & CONJUGATE_A};
      const Block b_cols = {b + b_offset + product * b_batch_step + start * b_row_step + col * b_col_step,
                            b_row_step,
                            b_col_step,
                            depth,
                            cols,
                            flags & CONJUGATE_B};
      Target target = {(global value*)c_tile, c_col_step, alpha, beta};
      if (slices > 1 ? true : NARROW_OUTPUT) {
        target.first = tile_sums + slice * tile_size;
        target.col_step = tile_rows;
        target.alpha = target.beta = 0;
        *(real*)&target.alpha = 1;
      }
      multiply_tile(target, a_rows, b_cols, block_depth, packed_a, packed_b);
    }
    if (slices > 1 ? flags & ADD_SLICES : NARROW_OUTPUT) {
      finish_tile(c_tile, c_col_step, rows, cols, alpha, beta, tile_sums, tile_rows, tile_size, slices);
    }
  }
}

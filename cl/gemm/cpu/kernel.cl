// GEMM for CPUs. A work-group is one work-item, which is one core's whole share; docs/kernels/cpu.md has
// more.
//   WORKERS        work-groups in the grid
//   WIDTH          reals in a vector
//   PANEL_VECTORS  vectors in a column of the register tile
//   A_VECTORS      room for the packed block of a
//   MAX_DEPTH      the greatest extent of a packed block along k
//   STRIP_COLS     columns of b that are packed at once
#include "common/elements.cl"

#pragma OPENCL FP_CONTRACT ON

int least(int a, int b) { return a < b ? a : b; }
int pieces(uint total, uint piece) { return (total + piece - 1) / piece; }

#include "gemm/cpu/vector.cl"
#include "gemm/cpu/pack.cl"
#include "gemm/cpu/tile.cl"

#define CONJUGATE_A 1
#define CONJUGATE_B 2
#define ROW_MAJOR_A 4
#define ROW_MAJOR_B 8
#define ADD_SLICES 16
#define KEEP_STRIPS 32
#define SHARE_BY_AREA 64
// A 16-bit c cannot hold sums that are still growing.
#define NARROW_OUTPUT (sizeof(output) == 2)

// The first of `rows` that part number `part` takes. Parts differ by one panel at most, so none is short.
int first_row(long part, int parts, int rows) {
  return least(part * pieces(rows, PANEL_ROWS) / parts * PANEL_ROWS, rows);
}

// The first column of a worker's share, where each share holds an equal part of the band.
int first_col(long worker, long2 band, int m, int n) {
  long area = 0, before = 0;
  ROLLED for (int col = 0; col < n; col += TILE_COLS) {
    const int2 rows = rows_in_band(band, col, 1, m);
    area += rows.y - rows.x;
  }
  int col = 0;
  ROLLED for (; col < n && before * WORKERS < area * worker; col += TILE_COLS) {
    const int2 rows = rows_in_band(band, col, 1, m);
    before += rows.y - rows.x;
  }
  return worker == WORKERS ? n : least(col, n);
}

// Room for packed operands. With `keeps_strips`, b has room for all strips of a tile, and otherwise for one.
typedef struct {
  local vec* a;
  local vec* b;
  bool keeps_strips;
} Room;

// The packed block of a stays in the core's cache while strips of b pass by.
INLINED void multiply_block(Target target, Block a, Block b, int panel_step, Room room, bool b_is_packed) {
  pack(&a, room.a, PANEL_VECTORS, panel_step);
  ROLLED for (int col = 0; col < b.cols; col += STRIP_COLS) {
    local vec* const packed = room.b + (room.keeps_strips ? col * B_STEP : 0);
    Block strip = b;
    strip.first += col * b.col_step;
    strip.cols = least(STRIP_COLS, b.cols - col);
    Block next_strip = strip;
    next_strip.cols = least(STRIP_COLS, b.cols - col - strip.cols);
    if (b_is_packed) {
      next_strip.first = (const global input*)(size_t)packed;
      next_strip.row_step = 1;
      next_strip.col_step = B_STEP * sizeof(vec) / sizeof(input);
    } else {
      pack(&strip, packed, B_STEP, PANEL_VECTORS);
      // Stale values in the last register tile would not reach the result, but subnormal ones are slow.
      ROLLED for (int j = strip.cols; j % TILE_COLS != 0; ++j) {
        ROLLED for (int v = 0; v * LANES < b.rows; ++v) packed[j * B_STEP + v] = 0;
      }
    }
    if (next_strip.cols > 0) next_strip.first += STRIP_COLS * next_strip.col_step;
    const Target part = moved(target, 0, col);
    multiply_packed(&part, room.a, panel_step, packed, a.rows, strip.cols, b.rows, &next_strip);
  }
}

// A tile has several blocks of rows only if it keeps its strips.
SEPARATE void multiply_tile(Target target, Block a, Block b, int block_depth, Room room) {
  const int panel_step = block_depth * PANEL_VECTORS;
  const int blocks = pieces(a.rows, A_VECTORS / panel_step * PANEL_ROWS);
  ROLLED for (int done = 0; done < a.cols; done += block_depth) {
    Block b_rows = b;
    b_rows.first += done * b.row_step;
    b_rows.rows = least(block_depth, a.cols - done);
    ROLLED for (int index = 0; index < blocks; ++index) {
      const int row = first_row(index, blocks, a.rows);
      Block block = a;
      block.first += row * a.row_step + done * a.col_step;
      block.rows = first_row(index + 1, blocks, a.rows) - row;
      block.cols = b_rows.rows;
      multiply_block(moved(target, row, 0), block, b_rows, panel_step, room, index > 0);
    }
    target.beta = ONE;
  }
}

// c = alpha * (the slices' sums, added in order) + beta * c
SEPARATE void finish_tile(global output* c, long col_step, int rows, int cols, long2 band, value alpha,
                          value beta, const global value* sums, int sums_col_step, long slice_step,
                          int slices) {
  ROLLED for (int col = 0; col < cols; ++col, c += col_step, sums += sums_col_step) {
    ROLLED for (int row = 0; row < rows; row += LANES) {
      lanes total;
      total.whole = 0;
      ROLLED for (int slice = 0; slice < slices; ++slice) {
        total.whole += load_vec(0, (const global real*)(sums + slice * slice_step + row));
      }
      const int2 wanted = rows_in_band(band, col, 1, least(row + LANES, rows));
      ROLLED for (int i = wanted.x > row ? wanted.x : row; i < wanted.y; ++i) {
        const value result = times(alpha, total.lane[i - row]);
        c[i] = to_output(is_zero(beta) ? result : result + times(beta, from_output(c[i])));
      }
    }
  }
}

// A task is one slice along k of one tile of one c. With several slices, their sums go to `sums`, and a
// second launch with ADD_SLICES finishes the tiles: PoCL would compile a second kernel separately.
// With SHARE_BY_AREA, each worker has its own columns of a triangular c, and does all of their tasks.
// The numbers come in vectors, because PoCL spends two allocations on each argument of each launch.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void gemm(const global input* a, const global input* b,
                                                                global output* c, global value* sums,
                                                                value alpha, value beta, long4 options,
                                                                long16 numbers) {
  local vec packed_a[A_VECTORS];
  local vec packed_b[STRIP_COLS * B_STEP];

  const int flags = options.x, block_depth = options.y;
  const long2 band = options.zw;
  const int m = numbers.s0, n = numbers.s1, k = numbers.s2, batch = numbers.s3;
  const int tile_rows = numbers.s4, tile_cols = numbers.s5, slice_depth = numbers.s6;
  const long a_offset = numbers.s7, a_leading = numbers.s8, a_batch_step = numbers.s9;
  const long b_offset = numbers.sa, b_leading = numbers.sb, b_batch_step = numbers.sc;
  const long c_offset = numbers.sd, c_col_step = numbers.se, c_batch_step = numbers.sf;
  const long a_row_step = flags & ROW_MAJOR_A ? a_leading : 1,
             a_col_step = flags & ROW_MAJOR_A ? 1 : a_leading;
  const long b_row_step = flags & ROW_MAJOR_B ? b_leading : 1,
             b_col_step = flags & ROW_MAJOR_B ? 1 : b_leading;

  const long worker = get_group_id(0);
  const int left = flags & SHARE_BY_AREA ? first_col(worker, band, m, n) : 0;
  const int right = flags & SHARE_BY_AREA ? first_col(worker + 1, band, m, n) : n;
  const int row_tiles = pieces(m, tile_rows), col_tiles = pieces(right - left, tile_cols);
  const int slices = pieces(k, slice_depth);
  const int tile_tasks = flags & ADD_SLICES ? 1 : slices;
  const long tasks = (long)batch * row_tiles * col_tiles * tile_tasks;
  const long tile_size = (long)tile_rows * tile_cols;
  const long share = flags & SHARE_BY_AREA ? tasks : (tasks + WORKERS - 1) / WORKERS;
  const long first_task = flags & SHARE_BY_AREA ? 0 : worker * share;
  Room room = {packed_a, packed_b, flags & KEEP_STRIPS};
  // Kept strips outgrow local memory. The host asks for them only where all address spaces are one.
  if (room.keeps_strips)
    room.b = (local vec*)(size_t)sums + worker * pieces(tile_cols, STRIP_COLS) * STRIP_COLS * B_STEP;

  ROLLED for (long task = first_task; task < first_task + share && task < tasks; ++task) {
    const long tile = task / tile_tasks, product = tile / row_tiles / col_tiles;
    // The tile, cut down to the rows and columns that meet the band.
    const int top = first_row(tile % row_tiles, row_tiles, m),
              bottom = first_row(tile % row_tiles + 1, row_tiles, m);
    const int tile_left = left + tile / row_tiles % col_tiles * tile_cols,
              width = least(tile_cols, right - tile_left);
    const int2 down = rows_in_band(band - top, tile_left, width, bottom - top);
    const int2 across = rows_in_band(-band.yx - tile_left, top, bottom - top, width);
    const int row = top + down.x, rows = down.y - down.x, col = tile_left + across.x,
              cols = across.y - across.x;
    if (rows <= 0 || cols <= 0) continue;
    const long2 tile_band = band - (row - col);
    global output* const c_tile = c + c_offset + product * c_batch_step + row + col * c_col_step;
    global value* const tile_sums = sums + (slices > 1 ? tile * slices : worker) * tile_size;

    if (!(flags & ADD_SLICES)) {
      const int slice = task % slices, start = slice * slice_depth, depth = least(slice_depth, k - start);
      const long a_first = a_offset + product * a_batch_step + row * a_row_step + start * a_col_step;
      const long b_first = b_offset + product * b_batch_step + start * b_row_step + col * b_col_step;
      const Block a_rows = {a + a_first, a_row_step, a_col_step, rows, depth, flags & CONJUGATE_A};
      const Block b_cols = {b + b_first, b_row_step, b_col_step, depth, cols, flags & CONJUGATE_B};
      const Target direct = {(global value*)c_tile, c_col_step, alpha, beta, tile_band};
      const Target deferred = {tile_sums + slice * tile_size, tile_rows, ONE, (value)0, tile_band};
      const bool defer = NARROW_OUTPUT | (slices > 1);
      multiply_tile(defer ? deferred : direct, a_rows, b_cols, block_depth, room);
    }
    if (slices > 1 ? flags & ADD_SLICES : NARROW_OUTPUT) {
      finish_tile(c_tile, c_col_step, rows, cols, tile_band, alpha, beta, tile_sums, tile_rows, tile_size,
                  slices);
    }
  }
}

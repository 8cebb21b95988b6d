// GEMM in plain OpenCL C 1.1. A work-group computes TILE_ROWS x TILE_COLS of c, TILE_DEPTH terms at a time,
// and each of its work-items keeps ITEM_ROWS x ITEM_COLS sums in registers. See docs/kernels/portable.md.
#include "common/elements.cl"
#include "gemm/verdicts.cl"

#define ITEMS_DOWN (TILE_ROWS / ITEM_ROWS)
#define ITEMS_ACROSS (TILE_COLS / ITEM_COLS)
#define ITEMS (ITEMS_DOWN * ITEMS_ACROSS)
#define TILE_SIZE (TILE_ROWS * TILE_COLS)

#include "gemm/portable/panel.cl"

// The bits of `flags`. FIXED_FLAGS, where defined, gives the first two at build time.
#define A_ALONG_DEPTH 1
#define B_ALONG_DEPTH 2
#define A_CONJUGATED 4
#define B_CONJUGATED 8
#define SETS_PARTIAL 16
#define ADDS_TO_PARTIAL 32

// Tiles are numbered down bands of this many columns of tiles, a row at a time, so that the groups that run
// together share their panels in the cache.
#define BAND 8

#if OUTPUT == INPUT
typedef input_vector output_vector;
#else
typedef value_vector output_vector;
#endif

typedef union {
  output_vector whole;
  output at[WIDTH];
} output_run;

// The first row and column of a tile, and its matrix of the batch.
int4 corner_of(long tile, int m, int n) {
  const uint down = (m + TILE_ROWS - 1) / TILE_ROWS;
  const uint across = (n + TILE_COLS - 1) / TILE_COLS;
  const ulong matrix = (ulong)tile / ((ulong)down * across);
  const ulong in_matrix = tile - matrix * down * across;
  const uint band_start = in_matrix / ((ulong)down * BAND) * BAND;
  const uint in_band = in_matrix - (ulong)band_start * down;
  const uint band_width = across - band_start < BAND ? across - band_start : BAND;
  return (int4)(in_band / band_width * TILE_ROWS, (band_start + in_band % band_width) * TILE_COLS, matrix, 0);
}

// Written so that each line contracts to one multiply-add. fma() is slow where the hardware has none.
value plus_product(value sum, value a, value b) {
#if COMPLEX
  sum.x += a.x * b.x;
  sum.y += a.x * b.y;
  sum.x -= a.y * b.y;
  sum.y += a.y * b.x;
  return sum;
#else
  return sum + a * b;
#endif
}

// The factors of one term of each of a work-item's sums.
typedef struct {
  value a[ITEM_ROWS];
  value b[ITEM_COLS];
} factors;

// A work-item's rows and columns come in runs that interleave with those of the others, so that neighbours
// read neighbouring banks of local memory and write neighbouring parts of c.
int row_offset(int i) { return i / WIDTH * WIDTH * ITEMS_DOWN + i % WIDTH; }
int col_offset(int j) { return j / WIDTH * WIDTH * ITEMS_ACROSS + j % WIDTH; }

INLINED void read_run(value* to, const local value* from) {
  value_run run;
  run.whole = *(const local value_vector*)from;
  UNROLLED(i, WIDTH) to[i] = run.at[i];
}

INLINED void read_factors(factors* to, const local value* a, const local value* b, int depth) {
  UNROLLED(i, ITEM_ROWS / WIDTH) {
    read_run(to->a + i * WIDTH, a + depth * PITCH(TILE_ROWS) + row_offset(i * WIDTH));
  }
  UNROLLED(j, ITEM_COLS / WIDTH) {
    read_run(to->b + j * WIDTH, b + depth * PITCH(TILE_COLS) + col_offset(j * WIDTH));
  }
}

INLINED void add_terms(value* sums, const factors* from) {
  UNROLLED(j, ITEM_COLS) UNROLLED(i, ITEM_ROWS) {
    sums[j * ITEM_ROWS + i] = plus_product(sums[j * ITEM_ROWS + i], from->a[i], from->b[j]);
  }
}

output result_of(value sum, value alpha, value beta, output old) {
  const value scaled = times(alpha, sum);
  return to_output(is_zero(beta) ? scaled : plus_product(scaled, beta, from_output(old)));
}

// `c` is the work-item's first element, and `rows` and `cols` count from there to the matrix's end. Only the
// elements whose row - col, counted from there too, is from `lowest` to `highest` are written.
INLINED void write_sums(global output* c, long leading, int rows, int cols, long lowest, long highest,
                        const value* sums, value alpha, value beta) {
  const bool takes_vectors = rows > row_offset(ITEM_ROWS - 1) && lowest <= -col_offset(ITEM_COLS - 1) &&
                             highest >= row_offset(ITEM_ROWS - 1) && leading % WIDTH == 0 &&
                             (size_t)c % sizeof(output_vector) == 0;
  UNROLLED(j, ITEM_COLS) {
    if (col_offset(j) >= cols) continue;
    global output* column = c + col_offset(j) * leading;
    const value* from = sums + j * ITEM_ROWS;
    const int begin = lowest + col_offset(j) > 0 ? lowest + col_offset(j) : 0;
    const int end = highest + col_offset(j) < 0      ? 0
                    : highest + col_offset(j) < rows ? highest + col_offset(j) + 1
                                                     : rows;
    // All of a column's reads come before its writes, so that they wait for memory together.
    output_run runs[ITEM_ROWS / WIDTH];
    UNROLLED(run, ITEM_ROWS / WIDTH) {
      const int row = row_offset(run * WIDTH);
      if (takes_vectors && !is_zero(beta)) {
        runs[run].whole = *(global output_vector*)(column + row);
      } else {
        UNROLLED(i, WIDTH)
        runs[run].at[i] = !is_zero(beta) && row + i >= begin && row + i < end ? column[row + i] : (output)(0);
      }
    }
    UNROLLED(run, ITEM_ROWS / WIDTH) {
      const int row = row_offset(run * WIDTH);
      UNROLLED(i, WIDTH) runs[run].at[i] = result_of(from[run * WIDTH + i], alpha, beta, runs[run].at[i]);
      if (takes_vectors) {
        *(global output_vector*)(column + row) = runs[run].whole;
      } else {
        UNROLLED(i, WIDTH) if (row + i >= begin && row + i < end) column[row + i] = runs[run].at[i];
      }
    }
  }
}

// `partial` is the work-item's first element in a packed tile.
INLINED void write_partial(global value* partial, const value* sums, bool adds) {
  UNROLLED(j, ITEM_COLS) UNROLLED(i, ITEM_ROWS) {
    global value* to = partial + col_offset(j) * TILE_ROWS + row_offset(i);
    *to = sums[j * ITEM_ROWS + i] + (adds ? *to : (value)(0));
  }
}

// Multiplies `tiles` tiles from `first_tile` on, each in `slices` slices of k from `first_depth` on. The sums
// go to c, or under one of the PARTIAL flags to packed tiles of values that `c` then points to.
kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void multiply(
    int m, int n, int k, int lowest, int highest, int flags, long first_tile, int tiles, int slices,
    int first_depth, int slice_depth, const global input* restrict a, long a_offset, long a_leading,
    long a_batch_stride, const global input* restrict b, long b_offset, long b_leading, long b_batch_stride,
    global output* restrict c, long c_offset, long c_leading, long c_batch_stride, value alpha, value beta,
    const global uchar* verdicts) {
  // Two of each, so that one barrier a panel is enough.
  local value_vector a_vectors[2][TILE_DEPTH * PITCH(TILE_ROWS) / WIDTH];
  local value_vector b_vectors[2][TILE_DEPTH * PITCH(TILE_COLS) / WIDTH];
#ifdef FIXED_FLAGS
  const int layouts = FIXED_FLAGS;
#else
  const int layouts = flags;
#endif

  // Each four work-items form a square. NVIDIA's local memory serves 16-byte reads twice as fast when they
  // come in equal pairs, and this gives pairs for both a and b.
  const uint item = get_local_id(0);
  const uint pair = ITEMS_ACROSS > 1 ? 2 : 1;
  const int row = item / pair % ITEMS_DOWN * WIDTH;
  const int col = (item / (pair * ITEMS_DOWN) * pair + item % pair) * WIDTH;

  const uint tasks = tiles * slices;
  for (uint task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
    const int4 corner = corner_of(first_tile + task % tiles, m, n);
    const int start = first_depth + task / tiles * slice_depth;
    int depth_left = k - start < slice_depth ? k - start : slice_depth;
    if (corner.x - corner.y + TILE_ROWS <= lowest || corner.x - corner.y - TILE_COLS >= highest ||
        is_emulated(verdicts, m, corner.x, corner.y))
      depth_left = 0;

    panel a_panel, b_panel;
    open_panel(&a_panel, TILE_ROWS, a + a_offset + corner.z * a_batch_stride, a_leading,
               layouts & A_ALONG_DEPTH, flags & A_CONJUGATED, corner.x, m, start);
    open_panel(&b_panel, TILE_COLS, b + b_offset + corner.z * b_batch_stride, b_leading,
               layouts & B_ALONG_DEPTH, flags & B_CONJUGATED, corner.y, n, start);
    value sums[ITEM_COLS * ITEM_ROWS];
    UNROLLED(i, ITEM_COLS * ITEM_ROWS) sums[i] = (value)(0);

    int side = 0;
    fetch_panel(&a_panel, depth_left);
    fetch_panel(&b_panel, depth_left);
    share_panel(&a_panel, (local value*)a_vectors[side]);
    share_panel(&b_panel, (local value*)b_vectors[side]);
    barrier(CLK_LOCAL_MEM_FENCE);

    // Each read runs ahead of its use: global memory by a panel, and local memory by a term. So a panel's
    // last term is added after the barrier, while the next panel's first is on its way.
    factors terms[2];
    UNROLLED(i, ITEM_ROWS) terms[1].a[i] = (value)(0);
    UNROLLED(j, ITEM_COLS) terms[1].b[j] = (value)(0);
    do {
      depth_left -= TILE_DEPTH;
      fetch_panel(&a_panel, depth_left);
      fetch_panel(&b_panel, depth_left);
      UNROLLED(depth, TILE_DEPTH) {
        read_factors(terms + depth % 2, (local value*)a_vectors[side] + row,
                     (local value*)b_vectors[side] + col, depth);
        add_terms(sums, terms + (depth + 1) % 2);
      }
      side ^= 1;
      share_panel(&a_panel, (local value*)a_vectors[side]);
      share_panel(&b_panel, (local value*)b_vectors[side]);
      barrier(CLK_LOCAL_MEM_FENCE);
    } while (depth_left > 0);
    add_terms(sums, terms + 1);
    if (flags & (SETS_PARTIAL | ADDS_TO_PARTIAL)) {
      write_partial((global value*)c + (long)task * TILE_SIZE + col * TILE_ROWS + row, sums,
                    flags & ADDS_TO_PARTIAL);
    } else if (!is_emulated(verdicts, m, corner.x, corner.y)) {
      const long diagonal = corner.x + row - corner.y - col;
      write_sums(c + c_offset + corner.z * c_batch_stride + (corner.y + col) * c_leading + corner.x + row,
                 c_leading, m - corner.x - row, n - corner.y - col, lowest - diagonal, highest - diagonal,
                 sums, alpha, beta);
    }
#ifndef FIXED_GRID
    break;  // each task has a group, and a real loop would cost some thirty registers
#endif
  }
}

// Adds up the slices that `multiply` left in `partial`, in order, and writes c.
kernel void finish(int m, int n, int lowest, int highest, long first_tile, int tiles, int slices,
                   const global value* partial, global output* c, long c_offset, long c_leading,
                   long c_batch_stride, value alpha, value beta) {
  const int size = tiles * TILE_SIZE;
  for (int element = get_global_id(0); element < size; element += get_global_size(0)) {
    const int4 corner = corner_of(first_tile + element / TILE_SIZE, m, n);
    const int row = corner.x + element % TILE_ROWS;
    const int col = corner.y + element / TILE_ROWS % TILE_COLS;
    if (row >= m || col >= n || row - col < lowest || row - col > highest) continue;
    value sum = partial[element];
    for (int slice = 1; slice < slices; ++slice) sum += partial[slice * size + element];
    global output* to = c + c_offset + corner.z * c_batch_stride + col * c_leading + row;
    *to = result_of(sum, alpha, beta, is_zero(beta) ? (output)(0) : *to);
  }
}

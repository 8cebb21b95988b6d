// Decides which squares of c may be emulated. docs/kernels/emulation.md has the proof.
//
// The product of the magnitudes is a lower bound on |a| |b|, and it only grows along k. So a warp stops as
// soon as each of its elements has enough, which on most data is after a few terms.
#include "gemm/emulated/split_operand.cl"
#ifdef cl_khr_int64_base_atomics
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#endif

// The part of k u |a| |b| that the terms with too few bits may take. The rest covers this kernel's rounding.
#define ABSOLUTE_SHARE (DOUBLE ? 0x1p-53f * 0.625f / 1.05f : 0x1p-24f * 0.125f / 1.05f)
// With the exponents of two lines of float adding up to these, their largest terms have a product from 2^-110
// to 2^109. The range of a line of double is narrow enough by itself.
INLINE bool is_in_range(int exponents) { return DOUBLE ? true : -79 <= exponents && exponents <= 138; }

// A warp takes 32 rows and 64 columns. A thread has every 8th row, and two of every 8 columns.
#define ROWS 4
#define COLS 16
#define STEP 64
INLINE int col_of(int j) { return j / 2 * 8 + j % 2; }

#if PORTABLE
INLINE bool in_any_lane(bool condition) { return condition; }

INLINE void add_step(uint sums[ROWS][COLS], const global uchar* a, const global uchar* b, long pitch) {
  const int lane = get_local_id(0) % 32;
  NO_UNROLL for (int i = 0; i < ROWS; ++i) NO_UNROLL for (int j = 0; j < COLS; ++j) {
    const global uint* row = (const global uint*)(a + (lane / 4 + 8 * i) * pitch);
    const global uint* col = (const global uint*)(b + (lane % 4 * 2 + col_of(j)) * pitch);
    for (int word = 0; word < STEP / 4; ++word)
      sums[i][j] = add_byte_products(row[word], col[word], sums[i][j]);
  }
}
#define EACH(i, count) NO_UNROLL for (int i = 0; i < (count); ++i)
#else
// The lanes of a warp must stay together for mma.
INLINE bool in_any_lane(bool condition) {
  uint result;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.any.pred p, p, -1; selp.u32 %0, 1, 0, p; }"
               : "=r"(result)
               : "r"((uint)condition));
  return result;
}

INLINE void add_block(uint* upper, uint* lower, uint2 upper_row, uint2 lower_row, uint2 col) {
  asm volatile(
      "mma.sync.aligned.m16n8k32.row.col.s32.u8.u8.s32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, "
      "%1, %2, %3};"
      : "+r"(upper[0]), "+r"(upper[1]), "+r"(lower[0]), "+r"(lower[1])
      : "r"(upper_row.x), "r"(lower_row.x), "r"(upper_row.y), "r"(lower_row.y), "r"(col.x), "r"(col.y));
}

INLINE void add_step(uint sums[ROWS][COLS], const global uchar* a, const global uchar* b, long pitch) {
  const long mine = get_local_id(0) % 32 / 4 * pitch + get_local_id(0) % 4 * 16;
  uint4 rows[ROWS], cols[COLS / 2];
  UNROLLED(i, ROWS) rows[i] = *(const global uint4*)(a + mine + 8 * i * pitch);
  UNROLLED(j, COLS / 2) cols[j] = *(const global uint4*)(b + mine + 8 * j * pitch);
  UNROLLED(i, ROWS / 2) UNROLLED(j, COLS / 2) {
    add_block(sums[2 * i] + 2 * j, sums[2 * i + 1] + 2 * j, rows[2 * i].lo, rows[2 * i + 1].lo, cols[j].lo);
    add_block(sums[2 * i] + 2 * j, sums[2 * i + 1] + 2 * j, rows[2 * i].hi, rows[2 * i + 1].hi, cols[j].hi);
  }
}
#define EACH UNROLLED
#endif

INLINE int terms_of(Line a, Line b) { return shared_terms(a.first, a.last, b.first, b.last); }

// Whether `factor` times the sum of some element of the warp is less than it needs.
INLINE bool falls_short(uint sums[ROWS][COLS], float factor, const local Line* rows, const local Line* cols) {
  bool result = false;
  EACH(j, COLS) EACH(i, ROWS) {
    const Line a = rows[8 * i], b = cols[col_of(j)];
    result |= (terms_of(a, b) > SHORT_SUM) & (factor * sums[i][j] < a.error * b.sum + b.error * a.sum);
  }
  return in_any_lane(result);
}

// From the first to the last term that is not zero in some of the lines.
INLINE int2 reach_of(const local Line* lines, int count) {
  int2 reach = (int2)(NO_TERM, -1);
  for (int i = 0; i < count; ++i) reach = (int2)(min(reach.x, lines[i].first), max(reach.y, lines[i].last));
  return reach;
}

// The arguments start at the warp's first row and column.
INLINE int judge(const local Line* rows, const local Line* cols, const global uchar* a, const global uchar* b,
                 long pitch, int k) {
  const local Line *my_rows = rows + get_local_id(0) % 32 / 4, *my_cols = cols + get_local_id(0) % 4 * 2;
  int verdict = 0;
  uint sums[ROWS][COLS];
  EACH(j, COLS) EACH(i, ROWS) {
    const Line row = my_rows[8 * i], col = my_cols[col_of(j)];
    const int terms = terms_of(row, col);
    verdict |= row.verdict | col.verdict;
    if (terms > 0 && terms <= SHORT_SUM) verdict |= SHORT_SUMS;
    if (terms > 0 && !is_in_range(row.exponent + col.exponent)) verdict |= OUT_OF_RANGE;
    sums[i][j] = 0;
  }
  if (in_any_lane(verdict & OUT_OF_RANGE)) return OUT_OF_RANGE;

  const int2 down = reach_of(rows, 32), across = reach_of(cols, 64);
  const int start = max(down.x, across.x) / SPAN_TERMS * SPAN_TERMS;
  const int length = padded(min(down.y, across.y) + 1, SPAN_TERMS) - start;
  const float factor = ABSOLUTE_SHARE * k;
  for (int done = 0; falls_short(sums, factor, my_rows, my_cols);) {
    if (done >= length) return UNPROVEN;
    // Giving up is always safe, and leaves more time for the native kernel.
    if (done >= max(length / 8, 512) && falls_short(sums, 64 * factor, my_rows, my_cols)) return UNPROVEN;
    NO_UNROLL for (const int end = min(max(2 * done, STEP), length); done < end; done += STEP) {
      add_step(sums, a + start + done, b + start + done, pitch);
    }
  }
  return verdict;
}

// `tally` is null, or counts the real terms that are emulated, unproven and out of range.
kernel void guard(int m, int n, int k, int lowest, int highest, const global uchar* a_memory,
                  const global uchar* b_memory, global uchar* verdicts, long first_verdict, int verdicts_down,
                  global long* tally) {
  local Line lines[2 * SQUARE];
  local int verdict;
  const SplitOperand a = split_a(a_memory, m, k), b = split_b(b_memory, n, k);
  const int id = get_local_id(0), tasks = padded(m, SQUARE) / SQUARE * (padded(n, SQUARE) / SQUARE);
  for (int index = get_group_id(0); index < tasks; index += get_num_groups(0)) {
    const Task task = find_task(index, m, n, 1, 1, SQUARE, SQUARE, 16);
    const bool misses_band =
        task.row - task.col + SQUARE <= lowest || task.row - task.col - SQUARE >= highest;
    lines[id] = id < SQUARE ? a.lines[task.row + id] : b.lines[task.col + id - SQUARE];
    if (id == 0) verdict = misses_band ? OUTSIDE_BAND : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const int row = id / 32 % 4 * 32, col = id / 128 * 64;
    const long pitch = a.spans * SPAN_TERMS;
    const int mine = misses_band
                         ? 0
                         : judge(lines + row, lines + SQUARE + col, a.magnitudes + (task.row + row) * pitch,
                                 b.magnitudes + (task.col + col) * pitch, pitch, k);
    if (mine != 0) atomic_or(&verdict, mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
      verdicts[first_verdict + task.row / SQUARE + (long)(task.col / SQUARE) * verdicts_down] = verdict;
      if (tally != 0 && !misses_band)
        atom_add(tally + min(verdict & NOT_EMULATED, OUT_OF_RANGE),
                 (long)min(SQUARE, m - task.row) * min(SQUARE, n - task.col) * k * PARTS * PARTS);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

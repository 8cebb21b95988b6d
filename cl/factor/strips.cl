// What the kernels that factor a strip share. A strip is up to STRIP columns of a panel, from their diagonal
// down, and is column-major.
//
// On a CPU one work-item factors it in one launch. On a GPU each work-group owns a stretch of the rows.
// In portable code groups cannot wait for each other, so there is a launch for each `step` from -1. It
// finishes column `step` from what the groups left on a board, and leaves on the board's other half what the
// next column needs.
#include "common/elements.cl"
#include "common/segments.cl"

#define STRIP (GROUP == 1 ? 16 : GROUP < 32 ? GROUP : 32)
#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#if COMPLEX
real real_of(value x) { return x.x; }
#else
real real_of(value x) { return x; }
#endif

#if GROUP == 1
// It passes over NaN.
real largest_size(long count, const global value* x) {
  real lanes[LANES];
  EACH_LANE lanes[lane] = 0;
  long row = 0;
  LANE_BY_LANE(; row + LANES <= count; row += LANES) {
    EACH_LANE lanes[lane] = parts_of(x[row + lane]) > lanes[lane] ? parts_of(x[row + lane]) : lanes[lane];
  }
  real largest = 0;
  EACH_LANE largest = lanes[lane] > largest ? lanes[lane] : largest;
  for (; row < count; ++row) largest = parts_of(x[row]) > largest ? parts_of(x[row]) : largest;
  return largest;
}

// y -= factor x
void subtract_multiple(long count, value factor, const global value* x, global value* y) {
  long row = 0;
  LANE_BY_LANE(; row + LANES <= count; row += LANES) {
    value results[LANES];
    EACH_LANE results[lane] = y[row + lane] - times(factor, x[row + lane]);
    EACH_LANE y[row + lane] = results[lane];
  }
  for (; row < count; ++row) y[row] -= times(factor, x[row]);
}
#else
// For the choice of a pivot.
real rank_of(value x) { return isnan(parts_of(x)) ? INFINITY : parts_of(x); }

Segment own_rows(long rows) {
  const long length = count_parts(rows, get_num_groups(0));
  Segment own;
  own.begin = min(rows, (long)get_group_id(0) * length);
  own.end = min(rows, own.begin + length);
  return own;
}

// A board has two halves. Each has a line for every group, then one for the row of the diagonal.
long line_at(int step, long group) { return (step & 1) * (get_num_groups(0) + 1) + group; }
#endif

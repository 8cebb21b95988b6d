// y = alpha a x + beta y. A first launch cuts the sum into splits of `depth` terms, and leaves each split's
// sums in scratch. A second adds them in order, unless there is only one. A conjugated a comes as a
// conjugated x and sum.
#include "common/elements.cl"
#include "common/segments.cl"

// The launches.
#define ALONG_COLUMNS 0
#define ALONG_ROWS 1
#define ADD_SPLITS 2

// Further unrolling would spill a GPU's registers.
#define ROLLED _Pragma("unroll 1") for
// The work-items that share a row of a row-major a.
#define TEAM (GROUP < 32 ? GROUP : 32)

// For a column-major a. `length` rows from `a` and `sums` on.
void sum_along_columns(long length, int terms, const global value* a, long leading, const global value* x,
                       long4 x_layout, global value* sums) {
#if GROUP == 1
  // Several columns at a time, so that the sums pass through the cache less often.
  for (long row = 0; row < length; ++row) sums[row] = 0;
  long term = 0;
  for (; term + 4 <= terms; term += 4, a += 4 * leading) {
    value factors[4];
    for (int j = 0; j < 4; ++j) factors[j] = as_laid_out(x[(term + j) * x_layout.y], x_layout);
    long row = 0;
    LANE_BY_LANE(; row + LANES <= length; row += LANES) {
      value next[LANES];
      EACH_LANE next[lane] = sums[row + lane];
      _Pragma("unroll") for (int j = 0; j < 4; ++j) {
        EACH_LANE next[lane] += times(a[row + lane + j * leading], factors[j]);
      }
      EACH_LANE sums[row + lane] = next[lane];
    }
    for (; row < length; ++row) {
      for (int j = 0; j < 4; ++j) sums[row] += times(a[row + j * leading], factors[j]);
    }
  }
  for (; term < terms; ++term, a += leading) {
    const value factor = as_laid_out(x[term * x_layout.y], x_layout);
    for (long row = 0; row < length; ++row) sums[row] += times(a[row], factor);
  }
#else
  const int row = get_local_id(0);
  if (row >= length) return;
  value sum = 0;
  a += row;
  ROLLED(; terms >= LANES; terms -= LANES) {
    value elements[LANES];
    EACH_LANE elements[lane] = *a, a += leading;
    EACH_LANE sum += times(elements[lane], as_laid_out(*x, x_layout)), x += x_layout.y;
  }
  ROLLED(; terms > 0; --terms, a += leading, x += x_layout.y) sum += times(*a, as_laid_out(*x, x_layout));
  sums[row] = sum;
#endif
}

#if GROUP == 1
// For a row-major a. Four rows share their reads of x, and one stream would not fill a core's path to memory.
// Where fewer are left, the last is taken again.
INLINED void sum_along_rows(int rows, int terms, const global value* a, long leading, const global value* x,
                            long4 x_layout, global value* sums) {
  const int width = LANES / 2;
  const global value* lines[4];
  value parts[4][LANES / 2];
  UNROLLED(row, 4) {
    lines[row] = a + min(row, rows - 1) * leading;
    UNROLLED(lane, width) parts[row][lane] = 0;
  }
  long first = 0;
  LANE_BY_LANE(; first + width <= terms; first += width) {
    UNROLLED(row, 4) {
      UNROLLED(lane, width)
      parts[row][lane] +=
          times(lines[row][first + lane], as_laid_out(x[(first + lane) * x_layout.y], x_layout));
    }
  }
  value totals[4 * (LANES / 2)];
  UNROLLED(row, 4) UNROLLED(lane, width) totals[row * width + lane] = parts[row][lane];
  for (int row = 0; row < min(rows, 4); ++row) {
    value sum = 0;
    for (long term = first; term < terms; ++term)
      sum += times(a[row * leading + term], as_laid_out(x[term * x_layout.y], x_layout));
    for (int lane = 0; lane < width; ++lane) sum += totals[row * width + lane];
    sums[row] = sum;
  }
}
#else
// One work-item's part of one row of a row-major a.
value sum_along_row(int member, int terms, const global value* a, const global value* x, long4 x_layout) {
  value sum = 0;
  const long step = TEAM * x_layout.y;
  a += member;
  x += member * x_layout.y;
  ROLLED(terms -= member; terms > (LANES - 1) * TEAM; terms -= LANES * TEAM, a += LANES * TEAM) {
    value elements[LANES];
    EACH_LANE elements[lane] = a[lane * TEAM];
    EACH_LANE sum += times(elements[lane], as_laid_out(*x, x_layout)), x += step;
  }
  ROLLED(; terms > 0; terms -= TEAM, a += TEAM, x += step) sum += times(*a, as_laid_out(*x, x_layout));
  return sum;
}
#endif

// A task is `length` rows of one split. A group takes one, but with a row-major a each of its teams does.
GROUP_KERNEL void gemv(int launch, long rows, long terms, long length, long depth, value alpha,
                       const global value* a, long4 a_layout, const global value* x, long4 x_layout,
                       value beta, global value* y, long4 y_layout, global value* sums) {
#if GROUP > 1
  local value shared[GROUP];
#endif
  const int item = get_local_id(0);
  const int team = launch == ALONG_ROWS ? TEAM : GROUP, teams = GROUP / team, member = item & (team - 1);
  const long splits = count_parts(terms, depth);
  const long tasks = count_parts(rows, length) * (launch == ADD_SPLITS ? 1 : splits);
  for (long first_task = get_group_id(0) * teams; first_task < tasks;
       first_task += get_num_groups(0) * teams) {
    // A team with no task repeats the last, since it must meet the others at the barriers.
    const long task = first_task + item / team;
    const Segment part = segment_at(min(task, tasks - 1), rows, length);
    const long first = part.col * depth;
    const int count = min(depth, terms - first);
    const global value* factors = x + position(x_layout, first, 0);
    if (launch == ALONG_COLUMNS) {
      sum_along_columns(part.end - part.begin, count, a + position(a_layout, part.begin, first), a_layout.z,
                        factors, x_layout, sums + part.col * rows + part.begin);
    }
#if GROUP == 1
    for (long row = part.begin; launch == ALONG_ROWS && row < part.end; row += 4) {
      const global value* line = a + position(a_layout, row, first);
      global value* const target = sums + part.col * rows + row;
      // Constants let the compiler make vectors of the common case.
      if (x_layout.y == 1 && !x_layout.w) {
        sum_along_rows(part.end - row, count, line, a_layout.y, factors, (long4)(0, 1, 0, 0), target);
      } else {
        sum_along_rows(part.end - row, count, line, a_layout.y, factors, x_layout, target);
      }
    }
#else
    shared[item] =
        launch == ALONG_ROWS
            ? sum_along_row(member, count, a + position(a_layout, part.begin, first), factors, x_layout)
            : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (launch == ALONG_ROWS && member == 0 && task < tasks) {
      value sum = 0;
      _Pragma("unroll 4") for (int other = 0; other < TEAM; ++other) sum += shared[item + other];
      sums[part.col * rows + part.begin] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    const bool finishes = (launch == ADD_SPLITS || splits == 1) && task < tasks;
    for (long row = part.begin + member; finishes && row < part.end; row += team) {
      value sum = 0;
      _Pragma("unroll 4") for (long split = 0; split < splits; ++split) sum += sums[split * rows + row];
      sum = times(alpha, as_laid_out(sum, a_layout));
      global value* const target = y + position(y_layout, row, 0);
      *target = is_zero(beta) ? sum : sum + times(beta, *target);
    }
  }
}

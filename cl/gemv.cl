// y = alpha a x + beta y. A first launch cuts the sum into splits of `depth` terms, and leaves each split's
// sums in scratch. A second adds them in order, unless there is only one. A conjugated a comes as a
// conjugated x and sum.
#include "elements.cl"
#include "segments.cl"

// The launches.
#define ALONG_COLUMNS 0
#define ALONG_ROWS 1
#define ADD_SPLITS 2

#define LEAST_TEAM (GROUP < 32 ? GROUP : 32)

// For a column-major a. `length` rows from `a` and `sums` on.
void sum_along_columns(long length, long terms, const global value* a, long leading, const global value* x,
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
  const long row = get_local_id(0);
  if (row >= length) return;
  value sum = 0;
  _Pragma("unroll 8") for (long term = 0; term < terms; ++term) sum +=
      times(a[row + term * leading], as_laid_out(x[term * x_layout.y], x_layout));
  sums[row] = sum;
#endif
}

// One work-item's part of one row of a row-major a. It is the `member` of a `team` that shares the row.
INLINED value sum_along_row(int member, int team, long terms, const global value* a, const global value* x,
                            long4 x_layout) {
  value sums[LANES];
  EACH_LANE sums[lane] = 0;
  // A core reads four quarters side by side, since one stream does not fill its path to memory.
  const int streams = GROUP == 1 ? 4 : 1, width = LANES / streams;
  const long part = (terms & -(LANES * team)) / streams;
  LANE_BY_LANE(long first = member; first < part; first += width * team) {
    EACH_LANE {
      const long term = first + lane % width * team + lane / width * part;
      sums[lane] += times(a[term], as_laid_out(x[term * x_layout.y], x_layout));
    }
  }
  long term = streams * part + member;
  value sum = 0;
  for (; term < terms; term += team) sum += times(a[term], as_laid_out(x[term * x_layout.y], x_layout));
  EACH_LANE sum += sums[lane];
  return sum;
}

// A task is `length` rows of one split. With a row-major a, a CPU takes them one after another, and a GPU all
// at once.
GROUP_KERNEL void gemv(int launch, long rows, long terms, long length, long depth, value alpha,
                       const global value* a, long4 a_layout, const global value* x, long4 x_layout,
                       value beta, global value* y, long4 y_layout, global value* sums) {
#if GROUP > 1
  local value shared[GROUP];
#endif
  const int item = get_local_id(0);
  const int team = GROUP > 1 && launch == ALONG_ROWS ? GROUP / (int)length : 1, member = item % team;
  const long splits = count_parts(terms, depth);
  const long tasks = count_parts(rows, length) * (launch == ADD_SPLITS ? 1 : splits);
  for (long task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
    const Segment part = segment_at(task, rows, length);
    const long first = part.col * depth, count = min(depth, terms - first);
    const global value* factors = x + position(x_layout, first, 0);
    if (launch == ALONG_COLUMNS) {
      sum_along_columns(part.end - part.begin, count, a + position(a_layout, part.begin, first), a_layout.z,
                        factors, x_layout, sums + part.col * rows + part.begin);
    }
    for (long top = part.begin; launch == ALONG_ROWS && top < part.end; top += GROUP / team) {
      const long row = top + item / team;
      const global value* line = a + position(a_layout, min(row, part.end - 1), first);
      // Constants turn the steps of the common case into parts of the instructions.
      value sum = x_layout.y == 1 && !x_layout.w && team == LEAST_TEAM
                      ? sum_along_row(member, LEAST_TEAM, count, line, factors, (long4)(0, 1, 0, 0))
                      : sum_along_row(member, team, count, line, factors, x_layout);
#if GROUP > 1
      shared[item] = sum;
      for (int half_way = team / 2; half_way > 0; half_way /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < half_way) shared[item] += shared[item + half_way];
      }
      sum = shared[item];
#endif
      if (member == 0 && row < part.end) sums[part.col * rows + row] = sum;
#if GROUP > 1
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
    }
    for (long row = part.begin + item; (launch == ADD_SPLITS || splits == 1) && row < part.end;
         row += GROUP) {
      value sum = 0;
      for (long split = 0; split < splits; ++split) sum += sums[split * rows + row];
      sum = times(alpha, as_laid_out(sum, a_layout));
      global value* const target = y + position(y_layout, row, 0);
      *target = is_zero(beta) ? sum : sum + times(beta, *target);
    }
  }
}

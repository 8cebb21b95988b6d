// As lu_cpu.cl, with a launch for each column: see steps.cl.
#include "factor/steps.cl"

// Brings the largest rank to the front, with the least of its numbers.
INLINED void elect(local real* ranks, local long* numbers) {
  const int item = get_local_id(0);
  barrier(ALL_MEMORY);
  for (int reach = GROUP / 2; reach > 0; reach /= 2) {
    const int other = item + reach;
    if (item < reach &&
        (ranks[other] > ranks[item] || (ranks[other] == ranks[item] && numbers[other] < numbers[item])))
      ranks[item] = ranks[other], numbers[item] = numbers[other];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// A group's line holds the best of its rows, and `leaders` that row's number, or -1.
GROUP_KERNEL void lu_steps(int step, long rows, int cols, global value* a, long offset, long ld,
                           global long* pivots, long pivots_offset, long first, global value* board,
                           global long* leaders) {
  local real ranks[GROUP];
  local long numbers[GROUP];
  local value pivot_row[STRIP], old_row[STRIP];
  const int item = get_local_id(0), next = step + 1;
  const long groups = get_num_groups(0);
  const Segment own = own_rows(rows);
  a += offset;

  ranks[item] = numbers[item] = -1;
  for (long group = item; group < (step < 0 ? 0 : groups); group += GROUP) {
    const long line = line_at(step, group);
    const real rank = leaders[line] < 0 ? -1 : rank_of(board[line * STRIP + step]);
    if (rank > ranks[item]) ranks[item] = rank, numbers[item] = line;
  }
  elect(ranks, numbers);
  const long winner = numbers[0], best = step < 0 ? -1 : leaders[winner];
  if (step >= 0 && item < cols) {
    pivot_row[item] = board[winner * STRIP + item];
    old_row[item] = board[line_at(step, groups) * STRIP + item];
    if (own.begin <= step && step < own.end) a[step + item * ld] = pivot_row[item];
  }
  if (step >= 0 && get_global_id(0) == 0) pivots[pivots_offset + step] = first + best;
  barrier(ALL_MEMORY);

  ranks[item] = numbers[item] = -1;
  for (long row = max(own.begin, (long)next) + item; row < own.end; row += GROUP) {
    for (int k = 0; k < (row == best ? cols : 0); ++k) a[row + k * ld] = old_row[k];
    if (step >= 0 && !is_zero(pivot_row[step])) {
      // All loads come before the first store, so they are in flight together.
      value values[STRIP];
      const value factor = quotient(a[row + step * ld], pivot_row[step]);
      _Pragma("unroll") for (int k = 0; k < STRIP; ++k) values[k] =
          k > step && k < cols ? a[row + k * ld] : factor;
      _Pragma("unroll") for (int k = 0; k < STRIP; ++k) {
        if (k >= step && k < cols)
          a[row + k * ld] = k == step ? factor : values[k] - times(factor, pivot_row[k]);
      }
    }
    const real rank = next < cols ? rank_of(a[row + next * ld]) : -1;
    if (rank > ranks[item]) ranks[item] = rank, numbers[item] = row;
  }
  elect(ranks, numbers);

  const long line = line_at(next, get_group_id(0));
  if (item == 0) leaders[line] = numbers[0];
  if (item < cols && numbers[0] >= 0) board[line * STRIP + item] = a[numbers[0] + item * ld];
  if (item < cols && own.begin <= next && next < own.end)
    board[line_at(next, groups) * STRIP + item] = a[next + item * ld];
}

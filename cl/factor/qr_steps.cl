// As qr_cpu.cl, with a launch for each column: see steps.cl.
#include "factor/householder.cl"
#include "factor/steps.cl"

#define SHARERS (GROUP / STRIP)

// A group's line holds the products of its part of the tail, divided by its entry of `powers`, with each
// column to the right, and the sum of that part's squares.
GROUP_KERNEL void qr_steps(int step, long rows, int cols, global value* a, long offset, long ld,
                           global value* tau, long tau_offset, global value* board, global real* powers) {
  local real sizes[GROUP];
  local value sums[GROUP], shares[STRIP];
  const int item = get_local_id(0), next = step + 1;
  const int col = item / SHARERS, sharer = item % SHARERS;
  const long groups = get_num_groups(0);
  const Segment own = own_rows(rows);
  const global value* top = board + line_at(step, groups) * STRIP;
  a += offset;

  const value alpha = step < 0 ? (value)0 : top[step];
  real power = power_below(parts_of(alpha));
  for (long group = 0; group < (step < 0 ? 0 : groups); ++group)
    power = fmax(power, powers[line_at(step, group)]);
  const real scale = 1 / power;
  value sum = 0;
  for (long group = sharer; group < (step >= 0 && col >= step && col < cols ? groups : 0); group += SHARERS) {
    const real weight = powers[line_at(step, group)] * scale;
    sum += board[line_at(step, group) * STRIP + col] * (col == step ? weight * weight : weight);
  }
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  value squares = 0, product = 0;
  for (int part = 0; part < SHARERS; ++part) {
    squares += sums[max(step, 0) * SHARERS + part];
    product += sums[item % STRIP * SHARERS + part];
  }
  const Reflection reflection = reflect(alpha, power, real_of(squares));
  if (step >= 0 && item >= step && item < cols) {
    shares[item] = times(conjugate(reflection.tau), top[item] + times(conjugate(reflection.factor), product));
    if (own.begin <= step && step < own.end)
      a[step + item * ld] = item == step ? reflection.beta : top[item] - shares[item];
  }
  if (step >= 0 && get_global_id(0) == 0) tau[tau_offset + step] = reflection.tau;
  barrier(ALL_MEMORY);

  real largest = 0;
  for (long row = max(own.begin, (long)next) + item; row < own.end; row += GROUP) {
    if (step >= 0) {
      // All loads come before the first store, so they are in flight together.
      value values[STRIP];
      const value element = times(a[row + step * ld] * scale, reflection.factor);
      _Pragma("unroll") for (int k = 0; k < STRIP; ++k) values[k] =
          k > step && k < cols ? a[row + k * ld] : element;
      _Pragma("unroll") for (int k = 0; k < STRIP; ++k) {
        if (k >= step && k < cols)
          a[row + k * ld] = k == step ? element : values[k] - times(element, shares[k]);
      }
    }
    if (next < cols && row > next) largest = fmax(largest, parts_of(a[row + next * ld]));
  }
  sizes[item] = largest;
  barrier(ALL_MEMORY);
  for (int reach = GROUP / 2; reach > 0; reach /= 2) {
    if (item < reach) sizes[item] = fmax(sizes[item], sizes[item + reach]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  const real own_power = power_below(sizes[0]), own_scale = 1 / own_power;
  sum = 0;
  const long end = col >= next && col < cols ? own.end : 0;
  for (long row = max(own.begin, next + 1L) + sharer; row < end; row += SHARERS)
    sum +=
        times(conjugate(a[row + next * ld] * own_scale), a[row + col * ld] * (col == next ? own_scale : 1));
  sums[item] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);

  const long line = line_at(next, get_group_id(0));
  if (item == 0) powers[line] = own_power;
  if (item < cols) {
    sum = 0;
    for (int part = 0; part < SHARERS; ++part) sum += sums[item * SHARERS + part];
    board[line * STRIP + item] = sum;
    if (own.begin <= next && next < own.end)
      board[line_at(next, groups) * STRIP + item] = a[next + item * ld];
  }
}

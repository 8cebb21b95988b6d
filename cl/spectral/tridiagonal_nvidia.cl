// A panel of the reduction to tridiagonal form: see panel_nvidia.cl. The work-groups take the columns of the
// lower triangle in turn. Each leaves the sums of all rows over its columns, followed by its part of xᴴ a x.
// One more column of `sums` gets the sums down the columns.
#include "spectral/panel_nvidia.cl"

// A warp reads COLS columns of 32 x ROWS rows at once.
#define ROWS 4
#define COLS (32 / (int)sizeof(value))

// For the work-group's columns of the matrix.
typedef struct {
  value x[MOST_OWN];  // and at the end the terms of xᴴ a x
  value dots[WARPS][MOST_OWN];
} Columns;

INLINED int own_cols_before(int end) { return (end - GROUP_ID + GROUPS - 1) / GROUPS; }

// Each run of 32 / COLS lanes gets the warp's sum of one of the dots.
INLINED value sum_across_warp(value* dots) {
  UNROLLED(step, 5) {
    const int reach = 16 >> step, kept = COLS >> (step + 1);
    const bool is_upper = LANE & reach;
    if (kept == 0) dots[0] += from_lane(dots[0], reach);
    UNROLLED(i, COLS / 2) {
      if (i >= kept) continue;
      const value lower = dots[i], upper = dots[i + kept];
      dots[i] = (is_upper ? upper : lower) + from_lane(is_upper ? lower : upper, reach);
    }
  }
  return dots[0];
}

// One warp's rows, from `top` on, of the work-group's columns. It leaves out the diagonal.
INLINED void multiply_rows(const global value* a, long ld, int m, const global value* x, int first, int top,
                           bool goes_backwards, global value* row_sums, local Columns* columns) {
  value x_of_rows[ROWS], sums[ROWS];
  int ends[ROWS];  // of the rows in the triangle
  UNROLLED(i, ROWS) {
    const int row = top + 32 * i + LANE;
    ends[i] = row < m ? row : 0;
    x_of_rows[i] = ends[i] > first ? x[row] : (value)0;
    sums[i] = 0;
  }
  const int runs = (own_cols_before(min(top + 32 * ROWS, m)) + COLS - 1) / COLS;
  _Pragma("unroll 1") for (int turn = 0; turn < runs; ++turn) {
    const int own = (goes_backwards ? runs - 1 - turn : turn) * COLS;
    value elements[COLS][ROWS], dots[COLS];
    UNROLLED(j, COLS) {
      const int col = GROUP_ID + (own + j) * GROUPS;
      const global value* const from = a + top + LANE + col * ld;
      UNROLLED(i, ROWS) elements[j][i] = col < ends[i] ? from[32 * i] : (value)0;
    }
    UNROLLED(j, COLS) {
      dots[j] = 0;
      UNROLLED(i, ROWS) {
        sums[i] += times(elements[j][i], columns->x[own + j]);
        dots[j] += times(conjugate(elements[j][i]), x_of_rows[i]);
      }
    }
    const value dot = sum_across_warp(dots);
    if (LANE % (32 / COLS) == 0) columns->dots[WARP][own + LANE / (32 / COLS)] += dot;
  }
  UNROLLED(i, ROWS) if (top + 32 * i + LANE < m) row_sums[top + 32 * i + LANE] = sums[i];
}

// The partial sums of a x, where x counts as 0 down to the row `first`. Every other product goes backwards,
// and so starts with what the cache still holds.
INLINED void multiply_triangle(const global value* a, long ld, int m, const global value* x, int first,
                               global value* sums, int sums_ld, local Columns* columns) {
  const int col = GROUP_ID + ITEM * GROUPS;
  const value x_of_col = col > first && col < m ? x[col] : (value)0;
  const real diagonal = col < m ? real_of(a[col + col * ld]) : 0;
  if (ITEM < MOST_OWN) {
    columns->x[ITEM] = x_of_col;
    UNROLLED(warp, WARPS) columns->dots[warp][ITEM] = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int tasks = (m + 32 * ROWS - 1) / (32 * ROWS), rounds = (tasks + WARPS - 1) / WARPS;
  const bool goes_backwards = first % 2;
  for (int turn = 0; turn < rounds; ++turn) {
    // A warp that has longer rows than the others in one round has shorter ones in the next.
    const int round = goes_backwards ? rounds - 1 - turn : turn;
    const int task = tasks - 1 - round * WARPS - (round % 2 ? WARPS - 1 - WARP : WARP);
    if (task < 0) continue;
    multiply_rows(a, ld, m, x, first, task * 32 * ROWS, goes_backwards, sums + GROUP_ID * sums_ld, columns);
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (col < m) {
    value dot = 0;
    UNROLLED(warp, WARPS) dot += columns->dots[warp][ITEM];
    sums[GROUPS * sums_ld + col] = dot + diagonal * x_of_col;
    columns->x[ITEM] = real_part(times(conjugate(x_of_col), dot + dot + diagonal * x_of_col));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (WARP > 0) return;
  value quadratic = 0;
  UNROLLED(i, MOST_OWN / 32) quadratic += columns->x[32 * i + LANE];
  quadratic = sum_of_lanes(quadratic, 32);
  if (LANE == 0) sums[GROUP_ID * sums_ld + m] = quadratic;
}

GROUP_KERNEL void tridiagonal_nvidia(PANEL_ARGUMENTS) {
  local Scratch scratch;
  local Columns columns;
  local Sums of_first_row;
  if (clears) {
    *arrivals = 0;
    return;
  }
  a += a_layout.x;
  const long ld = a_layout.z;
  // As in reflector.cl, `own` is the panel that holds x.
  const Panel own = panel_of(right_memory, right_layout, m), other = panel_of(left_memory, left_layout, m);
  // The last two slots are for the first row, and for xᴴ a x.
  const Role role = role_among(own.own_rows + 2);
  const bool has_first_row = role.slot == own.own_rows, has_quadratic = role.slot > own.own_rows;
  uint expected = 0;
  for (int col = 0; col < width; ++col) {
    const int first = col + 1, k = 2 * col;
    // A slow work-group may still read the dots of the column before.
    global value* const its_dots = dots + col % 2 * DOTS * GROUPS;
    post_dots(own, first, k, its_dots);
    meet_groups(arrivals, &expected);
    multiply_triangle(a, ld, m, &AT(own, 0, k), first, sums, sums_ld, &columns);
    arrive(arrivals);

    const int row = has_first_row ? first : has_quadratic ? m : own.top + role.slot;
    const bool takes_part = role.sharer < role.sharers && row >= first, in_matrix = takes_part && row < m;
    const bool finishes = role.sharer == 0 && row > first && row < m;
    const value next = in_matrix && role.sharer == 0 ? a[row + first * ld] : (value)0;
    const value x = finishes ? AT(own, row, k) : (value)0;
    add_dots(own, first, k, its_dots, &scratch);
    // Only those who need it, since most cards have little FP64.
    Reflection h;
    if (role.sharer == 0) h = reflection_at(k, &scratch);
    Sums share = share_of_panel(role, other, row, in_matrix ? k : 0, &scratch);
    share.c += next;
    await_groups(arrivals, &expected);

    share.p += share_of_product(role, sums + row, sums_ld, takes_part ? GROUPS + in_matrix : 0);
    const Sums of_row = add_shares(role, share, &scratch);
    if (role.sharer == 0 && has_first_row) of_first_row.c = real_part(of_row.c), of_first_row.p = of_row.p;
    if (role.sharer == 0 && has_quadratic) scratch.totals[k + 1] = of_row.p;
    barrier(CLK_LOCAL_MEM_FENCE);

    if (role.sharer == 0) {
      const real correction =
          correction_for(h.tau, h.factor, of_first_row.c, of_first_row.p, k, k + 2, scratch.totals);
      const value first_w = reflected(h, of_first_row) - from_real(correction);
      if (finishes) {
        const value v = times(x, h.factor), w = reflected(h, of_row) - correction * v;
        a[row + col * ld] = AT(own, row, k) = AT(other, row, k + 1) = v;
        AT(own, row, k + 1) = AT(other, row, k) = w;
        AT(own, row, k + 2) = of_row.c - times(v, conjugate(first_w)) - w;
      }
      if (GROUP_ID == 0 && ITEM == 0) {
        RESULT_OF(col, 0) = h.beta;
        RESULT_OF(col, 1) = h.tau;
        RESULT_OF(col, 2) = real_part(of_first_row.c - first_w - first_w);
      }
    }
  }
}

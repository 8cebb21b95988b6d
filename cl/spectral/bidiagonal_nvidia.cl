// A panel of the reduction to bidiagonal form: see panel_nvidia.cl.
//   MOST_ROWS  of the matrix
//
// A reflector from the left needs aᴴ x, which gives a row y. The next one, from the right, needs a y. An
// element of y depends on one column of a, so that column stays in registers for both products, and the
// matrix is read once. A work-group's columns are its own rows of the right panel.
#include "spectral/panel_nvidia.cl"

#define ROWS (MOST_ROWS / GROUP)  // that a work-item holds
#define WARP_ROWS (32 * ROWS)

typedef struct {
  value x[MOST_ROWS];  // and at the end each team's sums
  Sums of_cols[MOST_OWN];
  value dots[2][WARPS];
} Columns;

// Columns k and k + 1 of the right panel, from the row `first` on, and the partial sums of a y. A team is as
// many warps as hold a column. Every other product goes backwards, and so starts with what the cache still
// holds.
INLINED void multiply_twice(const global value* a, long ld, int m, Reflection h, Panel right, int first,
                            int k, global value* row_sums, local Columns* columns) {
  const int team_warps = (m + WARP_ROWS - 1) / WARP_ROWS, teams = WARPS / team_warps;
  const int team = WARP / team_warps, top = WARP % team_warps * WARP_ROWS + LANE;
  const int runs = (right.own_rows + teams - 1) / teams;
  value sums[ROWS];
  UNROLLED(i, ROWS) sums[i] = 0;
  _Pragma("unroll 1") for (int turn = 0; turn < runs; ++turn) {
    const int own = (first % 2 ? runs - 1 - turn : turn) * teams + team, col = right.top + own;
    const bool has_col = team < teams && own < right.own_rows && col >= first;
    const global value* const from = a + top + col * ld;
    const int rows_left = has_col ? m - top : 0;
    value elements[ROWS], dot = 0;
    UNROLLED(i, ROWS) elements[i] = 32 * i < rows_left ? from[32 * i] : (value)0;
    UNROLLED(i, ROWS) dot += times(conjugate(elements[i]), columns->x[top + 32 * i]);
    dot = sum_of_lanes(dot, 32);
    if (LANE == 0) columns->dots[turn % 2][WARP] = dot;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!has_col) continue;

    Sums of_col = columns->of_cols[own];
    const int member = LANE % WARPS;
    of_col.p += sum_of_lanes(
        member < team_warps ? columns->dots[turn % 2][team * team_warps + member] : (value)0, WARPS);
    const value product = reflected(h, of_col), y = of_col.c - product;
    if (top == 0) AT(right, col, k) = product, AT(right, col, k + 1) = y;
    if (col > first) UNROLLED(i, ROWS) sums[i] += times(elements[i], y);
  }
  UNROLLED(i, ROWS) columns->x[WARP * WARP_ROWS + LANE + 32 * i] = sums[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = ITEM; row < m; row += GROUP) {
    value sum = 0;
    for (int other = 0; other < teams; ++other) sum += columns->x[other * team_warps * WARP_ROWS + row];
    row_sums[row] = sum;
  }
}

// Turns the work-group's part of column k, below the row `first`, into that of v, and stores it in a.
INLINED void finish_own_tail(Panel panel, int first, int k, value factor, global value* stored, long step,
                             bool is_conjugated) {
  const int row = panel.top + ITEM;
  if (ITEM >= panel.own_rows || row <= first) return;
  const value v = AT(panel, row, k) = times(AT(panel, row, k), factor);
  stored[row * step] = is_conjugated ? conjugate(v) : v;
}

GROUP_KERNEL void bidiagonal_nvidia(PANEL_ARGUMENTS) {
  local Scratch scratch;
  local Columns columns;
  if (clears) {
    *arrivals = 0;
    return;
  }
  a += a_layout.x;
  const long ld = a_layout.z;
  const Panel left = panel_of(left_memory, left_layout, m), right = panel_of(right_memory, right_layout, n);
  const Role in_left = role_among(left.own_rows), in_right = role_among(right.own_rows);
  global value* const right_dots = dots + DOTS * GROUPS;
  const bool reports = GROUP_ID == 0 && ITEM == 0;
  uint expected = 0;
  for (int col = 0; col < width; ++col) {
    const int later = col + 1, k = 2 * col;
    post_dots(left, col, k, dots);
    meet_groups(arrivals, &expected);

    const int own_col = right.top + in_right.slot;
    const bool has_col = in_right.sharer < in_right.sharers && right.own_rows > 0 && own_col > col;
    const value in_first_row = has_col && in_right.sharer == 0 ? a[col + own_col * ld] : (value)0;
    UNROLLED(i, ROWS) {
      const int row = i * GROUP + ITEM;
      columns.x[row] = row > col && row < m && later < n ? AT(left, row, k) : (value)0;
    }
    add_dots(left, col, k, dots, &scratch);
    const Reflection from_left = reflection_at(k, &scratch);
    if (reports) RESULT_OF(col, 0) = from_left.beta, RESULT_OF(col, 1) = from_left.tau;
    if (later == n) return finish_own_tail(left, col, k, from_left.factor, a + col * ld, 1, false);
    Sums share = share_of_panel(in_right, right, own_col, has_col ? k : 0, &scratch);
    share.c += conjugate(in_first_row);
    const Sums of_col = add_shares(in_right, share, &scratch);
    if (in_right.sharer == 0) columns.of_cols[in_right.slot] = of_col;
    multiply_twice(a, ld, m, from_left, right, later, k, sums + GROUP_ID * sums_ld, &columns);
    post_dots(right, later, k + 1, right_dots);
    meet_groups(arrivals, &expected);

    const int row = left.top + in_left.slot;
    const bool has_row = in_left.sharer < in_left.sharers && left.own_rows > 0 && row > col;
    const value in_first_col = has_row && in_left.sharer == 0 ? a[row + later * ld] : (value)0;
    const value of_matrix = share_of_product(in_left, sums + row, sums_ld, has_row ? GROUPS : 0);
    finish_own_tail(left, col, k, from_left.factor, a + col * ld, 1, false);
    add_dots(right, later, k + 1, right_dots, &scratch);
    const Reflection from_right = reflection_at(k + 1, &scratch);
    if (reports) RESULT_OF(col, 2) = from_right.beta, RESULT_OF(col, 3) = from_right.tau;
    share = share_of_panel(in_left, left, row, has_row ? k + 1 : 0, &scratch);
    share.c += in_first_col, share.p += of_matrix;
    const Sums of_row = add_shares(in_left, share, &scratch);
    if (has_row && in_left.sharer == 0) {
      const value product = reflected(from_right, of_row);
      AT(left, row, k + 1) = product, AT(left, row, k + 2) = of_row.c - product;
    }
    finish_own_tail(right, later, k + 1, from_right.factor, a + col, ld, true);
  }
}

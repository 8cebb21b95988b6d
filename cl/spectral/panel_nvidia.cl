// What NVIDIA's kernels share that find all reflectors of a panel in one launch. The steps are those of
// product.cl and reflector.cl, and all work-groups wait for each other between them.
//   MOST_GROUPS  the most work-groups of a launch
//   MOST_OWN     the most rows of a panel, or columns of the matrix, that a work-group owns
//   DOTS         the most columns of a panel that are multiplied at once
//
// A work-group writes only its own run of each panel's rows. `sums` has a column of partial sums for each
// work-group, and `dots` has two sets of their partial products of a panel with its last column.
#include "factor/waits_nvidia.cl"
#include "factor/warps_nvidia.cl"
#include "spectral/reflector.cl"

// A launch with `clears` only sets the count of arrivals to 0.
#define PANEL_ARGUMENTS                                                                            \
  int clears, int width, int m, int n, global value *a, long4 a_layout, global value *left_memory, \
      long4 left_layout, global value *right_memory, long4 right_layout, global value *results,    \
      long4 results_layout, global value *sums, int sums_ld, global value *dots, global uint *arrivals
#define RESULT_OF(col, index) results[position(results_layout, col, index)]

#define ITEM ((int)get_local_id(0))
#define LANE (ITEM % 32)
#define WARP (ITEM / 32)
#define WARPS (GROUP / 32)
#define GROUP_ID ((int)get_group_id(0))
#define GROUPS ((int)get_num_groups(0))

#define DOT_ITEMS (GROUP / DOTS)  // the work-items for each column of a panel

// A barrier for the whole launch, in two halves. Work that needs no other group's results can go between
// them.
INLINED void arrive(global uint* arrivals) {
  barrier(ALL_MEMORY);
  if (ITEM == 0) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(arrivals) : "memory");
}

INLINED void await_groups(global uint* arrivals, uint* expected) {
  *expected += GROUPS;
  for (uint polls = 0, seen; ITEM == 0; count_poll(&polls)) {
    asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(arrivals) : "memory");
    if (seen >= *expected) break;
  }
  barrier(ALL_MEMORY);
}

INLINED void meet_groups(global uint* arrivals, uint* expected) {
  arrive(arrivals);
  await_groups(arrivals, expected);
}

// Over each run of that many lanes.
INLINED value sum_of_lanes(value x, int lanes) {
  UNROLLED(step, 5) if (1 << step < lanes) x += from_lane(x, 1 << step);
  return x;
}

typedef struct {
  global value* elements;
  long ld;
  int top, own_rows;  // the work-group's
} Panel;
#define AT(panel, row, col) (panel).elements[(row) + (col) * (panel).ld]

INLINED Panel panel_of(global value* memory, long4 layout, int rows) {
  const int each = (rows + GROUPS - 1) / GROUPS, top = GROUP_ID * each;
  const Panel panel = {memory + layout.x, layout.z, top, clamp(rows - top, 0, each)};
  return panel;
}

typedef struct {
  value totals[DOTS];  // panelᴴ x
  value first_row[DOTS];
  value c_shares[GROUP], p_shares[GROUP];
} Scratch;

// The work-group's part of panelᴴ x, where x is column k below the row `first`.
INLINED void post_dots(Panel panel, int first, int k, global value* dots) {
  barrier(ALL_MEMORY);
  const int col = ITEM / DOT_ITEMS, end = col <= k ? panel.top + panel.own_rows : 0;
  value dot = 0;
  _Pragma("unroll 8") for (int row = max(panel.top, first + 1) + ITEM % DOT_ITEMS; row < end;
                           row += DOT_ITEMS) dot += times(conjugate(AT(panel, row, col)), AT(panel, row, k));
  dot = sum_of_lanes(dot, DOT_ITEMS);
  if (col <= k && ITEM % DOT_ITEMS == 0) dots[col * GROUPS + GROUP_ID] = dot;
}

// Adds up all that post_dots has left, and fetches the row `first`.
INLINED void add_dots(Panel panel, int first, int k, const global value* dots, local Scratch* scratch) {
  const int col = ITEM / DOT_ITEMS;
  const bool writes = col <= k && ITEM % DOT_ITEMS == 0;
  const value element = writes ? AT(panel, first, col) : (value)0;
  value total = 0;
  UNROLLED(i, MOST_GROUPS / DOT_ITEMS) {
    const int group = i * DOT_ITEMS + ITEM % DOT_ITEMS;
    total += col <= k && group < GROUPS ? dots[col * GROUPS + group] : (value)0;
  }
  total = sum_of_lanes(total, DOT_ITEMS);
  if (writes) scratch->totals[col] = total, scratch->first_row[col] = element;
  barrier(ALL_MEMORY);
}

INLINED Reflection reflection_at(int k, const local Scratch* scratch) {
  return reflection_for(scratch->first_row[k], real_of(scratch->totals[k]));
}

// A work-group sums c and p of reflector.cl for `slots` rows at once. The `sharers` work-items of a row each
// take some of its terms.
typedef struct {
  int slots, sharers;
  int slot, sharer;
} Role;

INLINED Role role_among(int slots) {
  slots = max(slots, 1);
  const Role role = {slots, min(GROUP / slots, 16), ITEM % slots, ITEM / slots};
  return role;
}

typedef struct {
  value c, p;
} Sums;

// The share of a row's c and p that comes from the first k columns of the other panel.
INLINED Sums share_of_panel(Role role, Panel other, int row, int k, const local Scratch* scratch) {
  Sums share = {0, 0};
  _Pragma("unroll 4") for (int col = role.sharer; col < k; col += role.sharers) {
    const value element = AT(other, row, col);
    share.c -= times(element, conjugate(scratch->first_row[col]));
    share.p -= times(element, scratch->totals[col]);
  }
  return share;
}

// The share of p that comes from a row of partial sums.
INLINED value share_of_product(Role role, const global value* row, int ld, int parts) {
  value share = 0;
  for (int first = role.sharer; first < parts; first += 8 * role.sharers) {
    value terms[8];
    UNROLLED(i, 8) {
      const int part = first + i * role.sharers;
      terms[i] = part < parts ? row[part * ld] : (value)0;
    }
    UNROLLED(i, 8) share += terms[i];
  }
  return share;
}

// Each slot's first sharer gets its sums.
INLINED Sums add_shares(Role role, Sums share, local Scratch* scratch) {
  scratch->c_shares[ITEM] = share.c;
  scratch->p_shares[ITEM] = share.p;
  barrier(CLK_LOCAL_MEM_FENCE);
  UNROLLED(sharer, 16) {
    if (role.sharer > 0 || sharer == 0 || sharer >= role.sharers) continue;
    share.c += scratch->c_shares[sharer * role.slots + role.slot];
    share.p += scratch->p_shares[sharer * role.slots + role.slot];
  }
  return share;
}

// The true matrix times tau v.
INLINED value reflected(Reflection h, Sums sums) { return times(h.tau, sums.c + times(h.factor, sums.p)); }

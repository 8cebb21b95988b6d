// LU with partial pivoting of each member's panel of up to WIDTH columns. A row stays in its item's
// registers, and an exchange only changes the number that it goes by.
#include "batch/teams.cl"

// The pivot is sought within each subgroup of up to 32 neighbouring items, and then among a team's subgroups.
#define SUBGROUP (TEAM ? TEAM : GROUP < 32 ? GROUP : 32)

// A row's rank, which is 0 for no row, and its number. The largest rank wins, and among equals the least
// number. Clover cannot build this as a struct.
#if DOUBLE
typedef ulong2 Candidate;
#define bits_of as_ulong
#else
typedef uint2 Candidate;
#define bits_of as_uint
#endif
#define RANK x
#define NUMBER y

Candidate candidate_of(value element, int number, bool is_eligible) {
  const real size = isnan(parts_of(element)) ? INFINITY : parts_of(element);
  return (Candidate)(is_eligible ? bits_of(size) + 1 : 0, number);
}

Candidate better_of(Candidate one, Candidate other) {
  const bool wins_tie = other.RANK == one.RANK && (int)other.NUMBER < (int)one.NUMBER;
  return other.RANK > one.RANK || wins_tie ? other : one;
}

#if USES_PTX && SUBGROUP < 32
INLINED uint swapped(uint word, int distance) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(distance));
  return word;
}

INLINED Candidate best_in_subgroup(Candidate best) {
  _Pragma("unroll") for (int distance = 1; distance < SUBGROUP; distance *= 2) {
    Candidate other = (Candidate)(swapped(best.RANK, distance), swapped(best.NUMBER, distance));
#if DOUBLE
    other.RANK = upsample(swapped(best.RANK >> 32, distance), (uint)other.RANK);
#endif
    best = better_of(best, other);
  }
  return best;
}
#elif USES_PTX
INLINED uint largest_in_warp(uint word) {
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(word));
  return word;
}

INLINED Candidate best_in_subgroup(Candidate own) {
  Candidate best;
#if DOUBLE
  const uint high = largest_in_warp(own.RANK >> 32);
  best.RANK = upsample(high, largest_in_warp(own.RANK >> 32 == high ? (uint)own.RANK : 0));
#else
  best.RANK = largest_in_warp(own.RANK);
#endif
  best.NUMBER = ~largest_in_warp(own.RANK == best.RANK ? ~(uint)own.NUMBER : 0);
  return best;
}
#else
INLINED Candidate best_among(const local Candidate* candidates, int count, int step) {
  Candidate best = candidates[0];
  for (int index = 1; index < count; ++index) best = better_of(best, candidates[index * step]);
  return best;
}
#endif

INLINED Candidate best_in_team(Candidate best, local Candidate* of_items, local Candidate* of_subgroups) {
#if USES_PTX
  best = best_in_subgroup(best);
#else
  // The subgroups are interleaved, so that they read different banks.
  local Candidate* const of_subgroup = of_items + get_local_id(0) / SUBGROUP;
  of_subgroup[ITEM % SUBGROUP * (GROUP / SUBGROUP)] = best;
  MEET();
  best = best_among(of_subgroup, SUBGROUP, GROUP / SUBGROUP);
#endif
#if !TEAM
  if (ITEM % SUBGROUP == 0) of_subgroups[ITEM / SUBGROUP] = best;
  MEET();
#if USES_PTX
  best = best_in_subgroup(of_subgroups[min(ITEM % SUBGROUP, TEAM_SIZE / SUBGROUP - 1)]);
#else
  best = best_among(of_subgroups, TEAM_SIZE / SUBGROUP, 1);
#endif
#endif
  return best;
}

// A compiler gives up on unrolling a loop this long, so the preprocessor writes out its quarters.
#if UNROLLS
#define QUARTER(step, first, end, call)                                                                    \
  _Pragma("unroll") for (int step = (first); step < (first) + 8; ++step) if (step < WIDTH && step < (end)) \
      call
#define EACH_STEP(step, end, call) \
  QUARTER(step, 0, end, call);     \
  QUARTER(step, 8, end, call);     \
  QUARTER(step, 16, end, call);    \
  QUARTER(step, 24, end, call)
#else
#define EACH_STEP(step, end, call) COLUMNS(step, 0, end) call
#endif

// What an item keeps of a member.
typedef struct {
  value elements[EACH][WIDTH];
  int numbers[EACH];
  int partner;  // the pivot of the step with the item's number
  int failed;
} Rows;

INLINED void eliminate(int step, int rows, Rows* mine, local Candidate* of_items,
                       local Candidate* of_subgroups, local value* pivot_row) {
  Candidate best = 0;
  OWN_ROWS(own) {
    const int number = mine->numbers[own];
    const Candidate next = candidate_of(mine->elements[own][step], number, number >= step && number < rows);
    best = better_of(best, next);
  }
  const int winner = best_in_team(best, of_items, of_subgroups).NUMBER;
  OWN_ROWS(own) {
    if (mine->numbers[own] == winner) COLUMNS(k, step, WIDTH) pivot_row[k] = mine->elements[own][k];
  }
  MEET();
  const value pivot = pivot_row[step];
  if (ITEM == step) mine->partner = winner;
  if (mine->failed == 0 && fails_as_lu_pivot(pivot)) mine->failed = step + 1;
  OWN_ROWS(own) {
    const int old = mine->numbers[own], number = old == winner ? step : old == step ? winner : old;
    mine->numbers[own] = number;
    if (number > step && number < rows && !is_zero(pivot)) {
      value* const row = mine->elements[own];
      const value factor = row[step] = quotient(row[step], pivot);
      COLUMNS(k, step + 1, WIDTH) row[k] -= times(factor, pivot_row[k]);
    }
  }
}

kernel void batch_lu(LU_PARAMETERS) {
  local Candidate of_items[GROUP] ALIGNED, of_subgroups[GROUP / SUBGROUP] ALIGNED;
  local value pivot_rows[2][TEAMS][PITCH] ALIGNED;
  const int steps = min(rows, cols);
  EACH_TASK(member, count) {
    const int width = member < count ? cols : 0;
    Rows mine;
    mine.partner = mine.failed = 0;
    OWN_ROWS(own) {
      mine.numbers[own] = ROW(own);
      const global value* const from = source + place(source_layout, member, ROW(own), 0);
      const int end = ROW(own) < rows ? width : 0;
      COLUMNS(k, 0, WIDTH) {
        mine.elements[own][k] = k < end ? conjugate_if(conjugates, from[k * source_layout.z]) : (value)0;
      }
    }
    EACH_STEP(step, steps,
              eliminate(step, rows, &mine, of_items, of_subgroups, pivot_rows[step % 2][TEAM_NUMBER]));
    MEET_IN_MEMORY();  // an item writes where another has read
    OWN_ROWS(own) {
      global value* const to = a + place(layout, member, mine.numbers[own], 0);
      const int end = mine.numbers[own] < rows ? width : 0;
      COLUMNS(k, 0, end) to[k * layout.z] = mine.elements[own][k];
    }
    if (ITEM < min(steps, width)) pivots[place(pivots_layout, member, ITEM, 0)] = first + mine.partner;
    if (ITEM == 0 && member < count) report(info + place(info_layout, member, 0, 0), first, mine.failed);
  }
}

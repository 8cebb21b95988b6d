// As exchange_cpu.cl, in two launches. The exchanges are taken in rounds of ROUND.
//
// The first launch `traces` the two rows of each exchange back through its round, and lists where their
// elements come from. In the second, a work-group moves all elements of a round at once. It takes one column
// through all rounds, so that the column stays in the cache.
#include "common/elements.cl"
#include "common/segments.cl"

typedef ROW Row;  // int, which is faster, or long
typedef JOIN(ROW, 2) Rows;

#define ROUND (GROUP * LANES)
#define MEET() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// The two rows of exchange number `turn`.
INLINED Rows rows_of(int turn, int backwards, int count, long top, long first, const global long* pivots,
                     long4 layout, long rows) {
  const int index = backwards ? count - 1 - turn : turn;
  return (Rows)((Row)(top + index), (Row)clamp(pivots[position(layout, index, 0)] - first, 0L, rows - 1));
}

// `moves` has the target and the source of each exchange's first row, then those of each second row. A target
// of -1 stands for no move.
GROUP_KERNEL void exchange_gpu(int backwards, long count, long top, long first, const global long* pivots,
                               long4 pivots_layout, long rows, long cols, global value* a, long4 layout,
                               int traces, global Rows* moves) {
  local Rows pairs[ROUND];
  const int item = get_local_id(0), parts = traces ? 2 * count_parts(count, GROUP) : 0;
  for (int part = get_group_id(0); part < parts; part += get_num_groups(0)) {
    const int start = part / 2 / LANES * ROUND, turns = min((int)count - start, ROUND);
    for (int turn = item; turn < turns; turn += GROUP)
      pairs[turn] = rows_of(start + turn, backwards, count, top, first, pivots, pivots_layout, rows);
    MEET();
    const int own = part / 2 % LANES * GROUP + item;
    const Rows pair = pairs[min(own, turns - 1)];
    const Row target = part % 2 ? pair.y : pair.x;
    Row source = target;
    bool is_listed_elsewhere = false;
    for (int turn = turns - 1; turn >= 0; --turn) {
      const Row x = pairs[turn].x, y = pairs[turn].y;
      source = source == x ? y : source == y ? x : source;
      is_listed_elsewhere |= (target == x) | ((target == y) & (turn > own));
    }
    const bool stays = source == target || (part % 2 && is_listed_elsewhere);
    if (own < turns) moves[part % 2 * count + start + own] = (Rows)(stays ? -1 : target, source);
    MEET();
  }

  for (long col = get_group_id(0); col < (traces ? 0 : cols); col += get_num_groups(0)) {
    global value* const column = a + position(layout, 0, col);
    for (int start = 0; start < count; start += ROUND) {
      Rows own[2 * LANES];
      value elements[2 * LANES];
      UNROLLED(i, 2 * LANES) {
        const int turn = start + i / 2 * GROUP + item;
        own[i] = turn < count ? moves[i % 2 * count + turn] : (Rows)-1;
      }
      UNROLLED(i, 2 * LANES) elements[i] = own[i].x < 0 ? (value)0 : column[own[i].y * layout.y];
      MEET();
      UNROLLED(i, 2 * LANES) if (own[i].x >= 0) column[own[i].x * layout.y] = elements[i];
      MEET();
    }
  }
}

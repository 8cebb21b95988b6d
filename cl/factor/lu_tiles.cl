// As lu_strip.cl, in one launch: see tiles.cl.
//
// The rows stay where they are, and an exchange only changes the numbers that they go by. A pivot's row is
// stored at once, as a row of U, and becomes 0 in the tile. L is stored at the end, from the board.
//
// A line holds a tile's best row: its WIDTH elements, its element of the step's column, and its number.
#include "common/division.cl"
#include "factor/tiles.cl"

#define CANDIDATE WIDTH
#define NUMBER (WIDTH + 1)

typedef struct {
  Key votes[VOTERS];
  value lines[MOST_LINES * LINE];
  value diagonal[WAITS ? WIDTH : STRIP];  // in the group's columns
} Shared;

// Among equal sizes the least number wins, and the numbers of finished rows wrap around and come last.
INLINED Key key_of(real size, uint steps_below) {
#if DOUBLE
  const Key key = {as_ulong(size), ~steps_below};
#else
  const Key key = {as_uint(size), ~steps_below};
#endif
  return key;
}

// As on a CPU, a NaN adds nothing to the largest size, but may be chosen.
INLINED real larger(real largest, value x) { return parts_of(x) > largest ? parts_of(x) : largest; }

INLINED void offer_best_row(const Column* tile, Column x, const int* numbers, int step, local Key* votes,
                            local value* line) {
  real upper = 0, lower = 0;
  UNROLLED(i, ROWS / 2) upper = larger(upper, x.at[i]), lower = larger(lower, x.at[i + ROWS / 2]);
  const real largest = upper > lower ? upper : lower;
  uint own = UINT_MAX;
  EACH_ROW if (!(parts_of(x.at[i]) < largest)) own = min(own, (uint)(numbers[i] - step));
  if (largest_key(key_of(largest, own), votes).tag == ~own) {
    EACH_ROW if (numbers[i] == (int)(own + step)) {
      UNROLLED(j, WIDTH)((volatile local value*)line)[j] = tile[j].at[i];
      line[CANDIDATE] = x.at[i];
    }
    line[NUMBER] = from_real((int)(own + step));
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

#if WAITS
// Each warp finds it for itself.
INLINED const local value* best_line(const local value* lines, int count, int step) {
  Key own = {0, 0};
  uint own_line = 0;
  _Pragma("unroll 1") for (int line = get_local_id(0) % 32; line < count; line += 32) {
    const int number = real_of(lines[line * LINE + NUMBER]);
    const Key key = key_of(larger(0, lines[line * LINE + CANDIDATE]), number - step);
    if (key.rank > own.rank || (key.rank == own.rank && key.tag > own.tag)) own = key, own_line = line;
  }
  return lines + largest_word_in_warp(largest_in_warp(own).tag == own.tag ? own_line : 0) * LINE;
}
#else
INLINED const local value* best_line(const local value* lines, int count, int step) { return lines; }
#endif

// No element is larger than the pivot, so only the reciprocal can overflow. A pivot of 0 changes nothing.
INLINED void divide_column(Column* x, value pivot) {
  const value reciprocal = quotient(from_real(1), pivot);
  if (isnormal(parts_of(reciprocal))) {
    EACH_ROW x->at[i] = fast_quotient(x->at[i], pivot, reciprocal);
  } else if (!is_zero(pivot)) {
    EACH_ROW x->at[i] = quotient(x->at[i], pivot);
  }
}

// x is the step's column, and the tile starts at column `left`. Returns the number of the pivot's row.
INLINED int take_step(int step, bool is_own, Column x, Column* tile, int* numbers, int left, Place place,
                      int cols, global value* a, long ld, Board board, local Shared* shared) {
  const local value* pivot_row = shared->lines;
  offer_best_row(tile, x, numbers, step, shared->votes, shared->lines + place.level * LINE);
  if (place.levels > 1) {
    exchange_lines(shared->lines, place.levels, place.level, place.level, lines_of(board, place, cols, step));
    pivot_row = best_line(shared->lines, place.levels, step);
  }
  const int item = get_local_id(0), best = real_of(pivot_row[NUMBER]);
  divide_column(&x, pivot_row[CANDIDATE]);
  EACH_ROW {
    if (numbers[i] == best) x.at[i] = from_real(1);
    numbers[i] = numbers[i] == best ? step : numbers[i] == step ? best : numbers[i];
  }
  update_tile(tile, is_own, x, pivot_row);
  const int col = is_own ? step + item : left + item;
  if (place.row < WIDTH && col < min(left + WIDTH, cols)) a[step + col * ld] = pivot_row[item];
  if (is_own && item == 0) shared->diagonal[step - place.begin] = pivot_row[CANDIDATE];
  return best;
}

// Only the last stack knows the rows' final numbers. It posts them as one more column.
INLINED void share_numbers(int* numbers, Place place, int cols, Board columns) {
  Column x;
  EACH_ROW x.at[i] = from_real(numbers[i]);
  if (place.end == cols) return post_column(x, place, columns, cols);
  // This can take long, so one work-item does the polling.
  if (get_local_id(0) == 0) await(own_rows_of(columns, place, cols));
  barrier(CLK_LOCAL_MEM_FENCE);
  peek_column(&x, place, columns, cols);
  await_column(&x, place, columns, cols);
  EACH_ROW numbers[i] = real_of(x.at[i]);
}

// With WAITS, a launch that makes `blanks` values of the board blank comes first.
GROUP_KERNEL void lu_tiles(long blanks, int rows, int cols, global value* a, long offset, long ld,
                           global long* pivots, long pivots_offset, long first, Board board,
                           long columns_offset) {
  local Shared shared[1];
  if (WAITS && blanks > 0) return make_blank(board, blanks);
  const Place place = find_place(rows, cols);
  const Board columns = board + columns_offset;
  a += offset;

  int numbers[ROWS];
  Column early;
  EACH_ROW early.at[i] = 0;
  for (int left = place.begin; left < place.end; left += WIDTH) {
    Column tile[WIDTH];
    load_tile(tile, place, cols - left, a + left * ld, ld);
    EACH_ROW numbers[i] = place.row + i * GROUP;
    if (left > 0) peek_column(&early, place, columns, 0);
    _Pragma("unroll 1") for (int step = 0; step < left; ++step) {
      const Column x = earlier_column(step, left, &early, place, columns);
      take_step(step, false, x, tile, numbers, left, place, cols, a, ld, board, shared);
    }
    _Pragma("unroll 1") for (int step = left; step < min(left + WIDTH, cols); ++step) {
      post_column(tile[0], place, columns, step);
      const int best = take_step(step, true, tile[0], tile, numbers, left, place, cols, a, ld, board, shared);
      if (place.row == 0) pivots[pivots_offset + step] = first + best;
    }
  }

  barrier(ALL_MEMORY);
  if (WAITS && cols > WIDTH) share_numbers(numbers, place, cols, columns);
  if (place.begin < place.end) peek_column(&early, place, columns, place.begin);
  _Pragma("unroll 1") for (int col = place.begin; col < place.end; ++col) {
    Column x = earlier_column(col, place.end, &early, place, columns);
    divide_column(&x, shared->diagonal[col - place.begin]);
    EACH_ROW_INSIDE(place) if (numbers[i] > col) a[numbers[i] + col * ld] = x.at[i];
  }
}

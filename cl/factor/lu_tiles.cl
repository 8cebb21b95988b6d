// As lu_strip.cl, in one launch: see tiles.cl. The rows stay where they are, and an exchange only changes the
// numbers that they go by. At the end the board holds every column, with L not yet divided by the pivots.
//
// A line holds a tile's best row: its WIDTH elements, its element of the step's column, and its number.
#include "common/division.cl"
#include "factor/tiles.cl"

#define CANDIDATE WIDTH
#define NUMBER (WIDTH + 1)

// Among equal candidates, the least number wins. Rows that are no candidates have the rank 0.
INLINED Key key_of(value element, int number, int step, int rows) {
#if DOUBLE
  const ulong bits = as_ulong(rank_of(element));
#else
  const ulong bits = as_uint(rank_of(element));
#endif
  const Key key = {number >= step && number < rows ? bits + 1 : 0, ~number};
  return key;
}

INLINED bool beats(Key one, Key other) {
  return one.rank > other.rank || (one.rank == other.rank && one.tag > other.tag);
}

INLINED void offer_best_row(const Column* tile, Column x, const int* numbers, int step, int rows,
                            local Key* votes, local value* line) {
  Key keys[ROWS];
  EACH_ROW keys[i] = key_of(x.at[i], numbers[i], step, rows);
  _Pragma("unroll") for (int reach = ROWS / 2; reach > 0; reach /= 2) {
    EACH_ROW if (i < reach && beats(keys[i + reach], keys[i])) keys[i] = keys[i + reach];
  }
  const int best = ~largest_key(keys[0], votes).tag;
  if (best == ~keys[0].tag) {
    EACH_ROW if (numbers[i] == best) {
      UNROLLED(j, WIDTH)((volatile local value*)line)[j] = tile[j].at[i];
      line[CANDIDATE] = x.at[i];
    }
    line[NUMBER] = from_real(best);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINED const local value* best_line(const local value* lines, int count, int step, int rows) {
  Key best = {0, 0};
  int winner = 0;
  _Pragma("unroll 4") for (int line = 0; line < (count > 1 ? count : 0); ++line) {
    const Key key = key_of(lines[line * LINE + CANDIDATE], real_of(lines[line * LINE + NUMBER]), step, rows);
    if (beats(key, best)) best = key, winner = line;
  }
  return lines + winner * LINE;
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
  local Key votes[VOTERS];
  local value lines[MOST_LINES * LINE], diagonal[WAITS ? WIDTH : STRIP];
  if (WAITS && blanks > 0) return make_blank(board, blanks);
  const Place place = find_place(rows, cols);
  const Board columns = board + columns_offset;
  a += offset;

  int numbers[ROWS];
  for (int left = place.begin; left < place.end; left += WIDTH) {
    Column tile[WIDTH], early;
    load_tile(tile, place, cols - left, a + left * ld, ld);
    EACH_ROW numbers[i] = place.row + i * GROUP, early.at[i] = 0;
    _Pragma("unroll 1") for (int step = 0; step < min(left + WIDTH, cols); ++step) {
      Column x = take_column(step, left, tile, &early, place, columns);
      if (step >= left) post_column(x, place, columns, step);
      offer_best_row(tile, x, numbers, step, rows, votes, lines + place.level * LINE);
      if (place.levels > 1)
        exchange_lines(lines, place.levels, place.level, place.level, lines_of(board, place, cols, step));
      const local value* const pivot_row = best_line(lines, place.levels, step, rows);
      const value pivot = pivot_row[CANDIDATE], reciprocal = quotient(from_real(1), pivot);
      const int best = real_of(pivot_row[NUMBER]);
      if (step >= left && get_local_id(0) == 0) diagonal[step - place.begin] = pivot;
      if (step >= left && place.row == 0) pivots[pivots_offset + step] = first + best;

      EACH_ROW {
        numbers[i] = numbers[i] == best ? step : numbers[i] == step ? best : numbers[i];
        x.at[i] = numbers[i] > step && !is_zero(pivot) ? divided(x.at[i], pivot, reciprocal) : (value)0;
      }
      UNROLLED(j, WIDTH) EACH_ROW tile[j].at[i] -= times(x.at[i], pivot_row[j]);
    }
  }

  barrier(ALL_MEMORY);
  if (WAITS && cols > WIDTH) share_numbers(numbers, place, cols, columns);
  _Pragma("unroll 1") for (int col = place.begin; col < place.end; ++col) {
    Column x;
    peek_column(&x, place, columns, col);
    const value pivot = diagonal[col - place.begin], reciprocal = quotient(from_real(1), pivot);
    EACH_ROW_INSIDE(place) {
      a[numbers[i] + col * ld] =
          numbers[i] > col && !is_zero(pivot) ? divided(x.at[i], pivot, reciprocal) : x.at[i];
    }
  }
}

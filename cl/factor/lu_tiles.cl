// As lu_cpu.cl, in the registers of a GPU: see tiles.cl.
//
// The rows stay where they are, and an exchange only changes the numbers that they go by. A pivot's row is
// stored at once, as a row of U, and becomes 0 in the tile. The board gets the columns of L, each with the
// number of its pivot's row in the spare row. They are stored at the end, when the numbers are final.
//
// A line holds a tile's best row: its elements and its number.
#include "common/division.cl"
#include "factor/tiles.cl"

#define NUMBER WIDTH

typedef struct {
  Votes votes;
  value lines[MOST_LINES * LINE];
} Shared;

// Among equal ranks the least number wins, and the numbers of finished rows wrap around and come last.
INLINED Key key_of(real rank, uint steps_below) {
#if DOUBLE
  const Key key = {as_ulong(rank), ~steps_below};
#else
  const Key key = {as_uint(rank), ~steps_below};
#endif
  return key;
}

// A finished row may turn to NaN, but then no candidate in that column is finite, and those come first.
INLINED void offer_best_row(const Column* tile, const int* numbers, int step, local Votes* votes,
                            local value* line) {
  real ranks[ROWS], upper = 0, lower = 0;
  EACH_ROW ranks[i] = rank_of(tile[0].at[i]);
  UNROLLED(i, ROWS / 2) {
    upper = ranks[i] > upper ? ranks[i] : upper;
    lower = ranks[i + ROWS / 2] > lower ? ranks[i + ROWS / 2] : lower;
  }
  const real largest = upper > lower ? upper : lower;
  uint own = UINT_MAX;
  EACH_ROW if (ranks[i] == largest) own = min(own, (uint)(numbers[i] - step));
  if (largest_key(key_of(largest, own), votes).tag == ~own) {
    EACH_ROW if (numbers[i] == (int)(own + step)) {
      UNROLLED(j, WIDTH)((volatile local value*)line)[j] = tile[j].at[i];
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
    const Key key = key_of(rank_of(lines[line * LINE]), number - step);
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

// Passes the row with the number `best` to the whole stack.
INLINED void share_row(const Column* tile, const int* numbers, int best, int levels, Board board,
                       local value* line) {
  EACH_ROW if (numbers[i] == best) {
    if (levels > 1) UNROLLED(j, WIDTH) post(board + j, tile[j].at[i]);
    if (levels == 1) UNROLLED(j, WIDTH)((volatile local value*)line)[j] = tile[j].at[i];
  }
  if (levels > 1 && get_local_id(0) < WIDTH) line[get_local_id(0)] = await(board + get_local_id(0));
  barrier(CLK_LOCAL_MEM_FENCE);
}

INLINED void exchange_numbers(int* numbers, int step, int best) {
  EACH_ROW numbers[i] = numbers[i] == best ? step : numbers[i] == step ? best : numbers[i];
}

// `first` is the place in a of the row's first element.
INLINED void store_row(const local value* row, int count, Place place, global value* first, long ld) {
  if (place.row < count) first[place.row * ld] = row[place.row];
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
  x = await_column(&x, place, columns, cols);
  EACH_ROW numbers[i] = real_of(x.at[i]);
}

// With WAITS, a launch that makes `blanks` values of the board blank comes first.
GROUP_KERNEL void lu_tiles(long blanks, int rows, int cols, global value* a, long offset, long ld,
                           global long* pivots, long pivots_offset, long first, Board board,
                           long columns_offset) {
  local Shared shared[1];
  if (WAITS && blanks > 0) return make_blank(board, blanks);
  const Place place = find_place(rows, cols);
  const Board columns = board + columns_offset, bests = columns + rows;
  a += offset;

  int numbers[ROWS];
  Column early;
  EACH_ROW early.at[i] = 0;
  for (int left = place.begin; left < place.end; left += WIDTH) {
    const int own_cols = min(WIDTH, cols - left);
    Column tile[WIDTH];
    load_tile(tile, place, own_cols, a + left * ld, ld);
    EACH_ROW numbers[i] = place.row + i * GROUP;
    // The columns on the left. Each is read a step ahead.
    value early_best = 0;
    if (left > 0) peek_column(&early, place, columns, 0), early_best = bests[0];
    _Pragma("unroll 1") for (int step = 0; step < left; ++step) {
      const Column l = await_column(&early, place, columns, step);
      const int best = real_of(is_blank(early_best) ? await(bests + (long)step * place.pitch) : early_best);
      if (step + 1 < left)
        peek_column(&early, place, columns, step + 1), early_best = bests[(step + 1L) * place.pitch];
      local value* const u = shared->lines + step % 2 * LINE;
      share_row(tile, numbers, best, place.levels, lines_of(board, place, cols, left, step), u);
      exchange_numbers(numbers, step, best);
      update_tile(tile, false, l, u);
      store_row(u, own_cols, place, a + step + left * ld, ld);
    }

    _Pragma("unroll 1") for (int step = left; step < left + own_cols; ++step) {
      const local value* u = shared->lines;
      offer_best_row(tile, numbers, step, &shared->votes, shared->lines + place.level * LINE);
      if (place.levels > 1) {
        exchange_lines(shared->lines, place.levels, place.level, -1,
                       lines_of(board, place, cols, left, step));
        u = best_line(shared->lines, place.levels, step);
      }
      const int best = real_of(u[NUMBER]);
      if (place.row == 0) post(bests + (long)step * place.pitch, u[NUMBER]);
      Column l;
      EACH_ROW l.at[i] = tile[0].at[i];
      divide_column(&l, u[0]);
      EACH_ROW l.at[i] = numbers[i] == best ? from_real(1) : l.at[i];
      post_column(l, place, columns, step);
      exchange_numbers(numbers, step, best);
      update_tile(tile, true, l, u);
      store_row(u, left + own_cols - step, place, a + step + step * ld, ld);
      if (place.row == 0) pivots[pivots_offset + step] = first + best;
    }
  }

  if (WAITS && place.end - place.begin < cols) share_numbers(numbers, place, cols, columns);
  _Pragma("unroll 1") for (int left = place.begin; left < place.end; left += WIDTH / 2) {
    Column l[WIDTH / 2];
    UNROLLED(j, WIDTH / 2) peek_column(l + j, place, columns, min(left + j, cols - 1));
    UNROLLED(j, WIDTH / 2) {
      global value* const column = a + (left + j) * ld;
      EACH_ROW_INSIDE(place) if (left + j < min(numbers[i], cols)) column[numbers[i]] = l[j].at[i];
    }
  }
}

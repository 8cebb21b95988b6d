// As qr_strip.cl, in one launch: see tiles.cl.
//
// A tile's line holds the products of its part of the step's tail with each of its columns, the sum of that
// part's squares, and the power of two by which the part was divided. One more line holds the row of the
// diagonal.
#include "factor/householder.cl"
#include "factor/tiles.cl"

#define OWN_COLUMN WIDTH
#define POWER (WIDTH + 1)
#define SHARERS (WIDTH > 8 ? 8 : 16)  // work-items that add up one product
#define TERMS_PITCH (GROUP + SHARERS)

// What a step leaves for all work-items. Both are multiples of the tile's scaled tail.
typedef struct {
  value reflector;
  value losses[WIDTH];  // of the columns
} Multiples;

typedef struct {
  Key votes[VOTERS];
  value terms[(WIDTH + 1) * TERMS_PITCH];
  value sums[(WIDTH + 1) * SHARERS];
  value lines[MOST_LINES * LINE];
  Multiples multiples;
} Shared;

// The power of two at or below the largest element that the group has.
INLINED real power_of(Column x, local Key* votes) {
  uint largest = 0;
#if DOUBLE
  EACH_ROW largest = max(largest, as_uint2(parts_of(x.at[i])).y);
  return as_double((uint2)(0, clamp(largest_word(largest, votes) >> 20, 1u, 2045u) << 20));
#else
  EACH_ROW largest = max(largest, as_uint(parts_of(x.at[i])));
  return as_float(clamp(largest_word(largest, votes) >> 23, 1u, 253u) << 23);
#endif
}

INLINED value add_up(const local value* terms, int count, int stride) {
  value even = 0, odd = 0;
  UNROLLED(pair, count / 2) even += terms[2 * pair * stride], odd += terms[(2 * pair + 1) * stride];
  return even + odd;
}

INLINED void offer_products(const Column* tile, Column tail, real power, local Shared* shared,
                            local value* line) {
  const int item = get_local_id(0);
  UNROLLED(j, WIDTH + 1) {
    value sum = 0;
    EACH_ROW sum += times(conjugate(tail.at[i]), j == OWN_COLUMN ? tail.at[i] : tile[j].at[i]);
    shared->terms[j * TERMS_PITCH + item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint part = item; part < (WIDTH + 1) * SHARERS; part += GROUP) {
    shared->sums[part] =
        add_up(shared->terms + part / SHARERS * TERMS_PITCH + part % SHARERS, GROUP / SHARERS, SHARERS);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item <= WIDTH) line[item] = add_up(shared->sums + item * SHARERS, SHARERS, 1);
  if (item == 0) line[POWER] = from_real(power);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// For one column of the tile, from all lines. `r` gets its element of R.
INLINED Reflection find_multiples(int col, Place place, local Shared* shared, value* r) {
  const local value *const lines = shared->lines, *const top = lines + place.levels * LINE;
  real power = power_below(parts_of(top[OWN_COLUMN])), squares = 0;
  _Pragma("unroll 4") for (int line = 0; line < place.levels; ++line) {
    power = fmax(power, real_of(lines[line * LINE + POWER]));
  }
  const real scale = inverse_power(power);
  value product = 0;
  _Pragma("unroll 4") for (int line = 0; line < place.levels; ++line) {
    const real weight = real_of(lines[line * LINE + POWER]) * scale;
    squares += real_of(lines[line * LINE + OWN_COLUMN]) * (weight * weight);
    product += lines[line * LINE + col] * weight;
  }
  const Reflection reflection = reflect(top[OWN_COLUMN], power, squares);
  const value share =
      times(conjugate(reflection.tau), top[col] + times(conjugate(reflection.factor), product));
  const value reflector = reflection.factor * (real_of(lines[place.level * LINE + POWER]) * scale);
  shared->multiples.losses[col] = times(reflector, share);
  if (col == 0) shared->multiples.reflector = reflector;
  *r = top[col] - share;
  return reflection;
}

// x is the step's column, and the tile starts at column `left`.
INLINED void take_step(int step, bool is_own, Column x, Column* tile, int left, Place place, int cols,
                       global value* a, long ld, global value* tau, Board board, local Shared* shared) {
  const int item = get_local_id(0);
  if ((uint)step % GROUP == item) {
    volatile local value* const top = shared->lines + place.levels * LINE;
    EACH_ROW if (place.row + i * GROUP == step) {
      UNROLLED(j, WIDTH) top[j] = tile[j].at[i];
      top[OWN_COLUMN] = x.at[i];
    }
  }
  if (place.row <= step) EACH_ROW x.at[i] = i * GROUP > step - place.row ? x.at[i] : (value)0;
  const real power = power_of(x, shared->votes);
  EACH_ROW x.at[i] *= inverse_power(power);
  offer_products(tile, x, power, shared, shared->lines + place.level * LINE);
  if (place.levels > 1) {
    exchange_lines(shared->lines, place.levels + 1, place.level,
                   step / HEIGHT == place.level ? place.levels : -1, lines_of(board, place, cols, step));
  }
  value r;
  Reflection reflection;
  if (item < WIDTH) reflection = find_multiples(item, place, shared, &r);
  barrier(CLK_LOCAL_MEM_FENCE);

  update_tile(tile, is_own, x, shared->multiples.losses);
  const int col = is_own ? step + item : left + item;
  if (place.row < WIDTH && col < min(left + WIDTH, cols))
    a[step + col * ld] = col == step ? reflection.beta : r;
  if (!is_own) return;
  if (place.row == 0) tau[step] = reflection.tau;
  EACH_ROW_INSIDE(place) {
    if (i * GROUP > step - place.row)
      a[place.row + i * GROUP + step * ld] = times(x.at[i], shared->multiples.reflector);
  }
}

// With WAITS, a launch that makes `blanks` values of the board blank comes first.
GROUP_KERNEL void qr_tiles(long blanks, int rows, int cols, global value* a, long offset, long ld,
                           global value* tau, long tau_offset, Board board, long columns_offset) {
  local Shared shared[1];
  if (WAITS && blanks > 0) return make_blank(board, blanks);
  const Place place = find_place(rows, cols);
  const Board columns = board + columns_offset;
  a += offset, tau += tau_offset;

  for (int left = place.begin; left < place.end; left += WIDTH) {
    Column tile[WIDTH], early;
    load_tile(tile, place, cols - left, a + left * ld, ld);
    EACH_ROW early.at[i] = 0;
    if (left > 0) peek_column(&early, place, columns, 0);
    _Pragma("unroll 1") for (int step = 0; step < left; ++step) {
      const Column x = earlier_column(step, left, &early, place, columns);
      take_step(step, false, x, tile, left, place, cols, a, ld, tau, board, shared);
    }
    _Pragma("unroll 1") for (int step = left; step < min(left + WIDTH, cols); ++step) {
      if (left + WIDTH < cols) post_column(tile[0], place, columns, step);
      take_step(step, true, tile[0], tile, left, place, cols, a, ld, tau, board, shared);
    }
  }
}

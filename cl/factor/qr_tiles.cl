// As qr_cpu.cl, in the registers of a GPU: see tiles.cl.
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
  Votes votes;
  value terms[(WIDTH + 1) * TERMS_PITCH];
  value sums[LINE * SHARERS];
  value lines[MOST_LINES * LINE];
  Multiples multiples;
} Shared;

// The power of two at or below the largest element that the group has.
INLINED real power_of(Column x, local Votes* votes) {
  uint largest = 0;
  EACH_ROW largest = max(largest, exponent_of(parts_of(x.at[i])));
  return power_at(largest_word(largest, votes));
}

INLINED value add_up(const local value* terms, int count, int stride) {
  value sums[4];
  UNROLLED(k, 4) sums[k] = k < count ? terms[k * stride] : (value)0;
  UNROLLED(k, count - 4) sums[k % 4] += terms[(k + 4) * stride];
  return (sums[0] + sums[1]) + (sums[2] + sums[3]);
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
  // PoCL miscompiles this as two conditions.
  if (item < LINE)
    line[item] = item == POWER ? from_real(power) : add_up(shared->sums + item * SHARERS, SHARERS, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The sums of all tiles for one column, with the tail divided by one power.
typedef struct {
  value product;
  real squares;
  real power;
} Total;

// With WAITS, by the whole first warp, whose lanes share the lines.
INLINED Total total_of(const local value* lines, int levels, real least_power) {
  const int lane = get_local_id(0);
  Total total;  // Clover crashes on an initializer here
  total.product = 0, total.squares = 0, total.power = least_power;
  _Pragma("unroll 1") for (int line = WAITS ? lane : 0; line < levels; line += 32) {
    total.power = fmax(total.power, real_of(lines[line * LINE + POWER]));
  }
#if WAITS
  total.power = power_at(largest_word_in_warp(exponent_of(total.power)));
#endif
  const real scale = inverse_power(total.power);
  _Pragma("unroll 2") for (int line = WAITS ? lane / WIDTH : 0; line < levels; line += 32 / WIDTH) {
    const real weight = real_of(lines[line * LINE + POWER]) * scale;
    total.squares += real_of(lines[line * LINE + OWN_COLUMN]) * (weight * weight);
    total.product += lines[line * LINE + lane % WIDTH] * weight;
  }
#if WAITS
  for (int reach = WIDTH; reach < min(32, levels * WIDTH); reach *= 2) {
    total.squares += part_from_lane(total.squares, reach);
    total.product += from_lane(total.product, reach);
  }
#endif
  return total;
}

// Fills the multiples for the column at place j of the tile. Returns its element of R.
INLINED value find_multiples(int j, Reflection reflection, Total total, Place place, local Shared* shared) {
  const value top = shared->lines[place.levels * LINE + j];
  const value share =
      times(conjugate(reflection.tau), top + times(conjugate(reflection.factor), total.product));
  const real weight = real_of(shared->lines[place.level * LINE + POWER]) * inverse_power(total.power);
  shared->multiples.losses[j] = times(reflection.factor * weight, share);
  if (j == 0) shared->multiples.reflector = reflection.factor * weight;
  return top - share;
}

// Gives the row of the diagonal its line, and clears x down to there.
INLINED void offer_top(const Column* tile, Column* x, int step, Place place, volatile local value* top) {
  if ((uint)step % GROUP == get_local_id(0)) {
    EACH_ROW if (place.row + i * GROUP == step) {
      UNROLLED(j, WIDTH) top[j] = tile[j].at[i];
      top[OWN_COLUMN] = x->at[i];
    }
  }
  if (place.row <= step) EACH_ROW x->at[i] = i * GROUP > step - place.row ? x->at[i] : (value)0;
}

typedef struct {
  int cols;
  global value* a;
  long ld;
  global value* tau;
  Board board;
  Board columns;  // on the board
} Strip;

// x is the step's column, and the tile starts at column `left`. A column on the left is read a step `early`.
INLINED void take_step(int step, bool is_own, Column x, Column* tile, Column* early, int left, Place place,
                       Strip strip, local Shared* shared) {
  local value* const top = shared->lines + place.levels * LINE;
  offer_top(tile, &x, step, place, top);
  const real power = power_of(x, &shared->votes);
  EACH_ROW x.at[i] *= inverse_power(power);
  offer_products(tile, x, power, shared, shared->lines + place.level * LINE);
  if (place.levels > 1) {
    exchange_lines(shared->lines, place.levels + 1, place.level,
                   step / HEIGHT == place.level ? place.levels : -1,
                   lines_of(strip.board, place, strip.cols, left, step));
  }
  if (!is_own && step + 1 < left) peek_column(early, place, strip.columns, step + 1);

  const int j = get_local_id(0), col = column_at(j, step, left);
  if (j < (WAITS ? 32 : WIDTH)) {
    const Total total = total_of(shared->lines, place.levels, power_below(parts_of(top[OWN_COLUMN])));
    if (j < WIDTH) {
      const Reflection reflection = reflect(top[OWN_COLUMN], total.power, total.squares);
      const value r = find_multiples(j, reflection, total, place, shared);
      if (place.level == 0 && col < min(left + WIDTH, strip.cols))
        strip.a[step + col * strip.ld] = col == step ? reflection.beta : r;
      if (place.level == 0 && col == step) strip.tau[step] = reflection.tau;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  update_tile(tile, is_own, x, shared->multiples.losses);
  if (!is_own) return;
  EACH_ROW_INSIDE(place) {
    if (i * GROUP > step - place.row)
      strip.a[place.row + i * GROUP + step * strip.ld] = times(x.at[i], shared->multiples.reflector);
  }
}

// With WAITS, a launch that makes `blanks` values of the board blank comes first.
GROUP_KERNEL void qr_tiles(long blanks, int rows, int cols, global value* a, long offset, long ld,
                           global value* tau, long tau_offset, Board board, long columns_offset) {
  local Shared shared[1];
  if (WAITS && blanks > 0) return make_blank(board, blanks);
  const Place place = find_place(rows, cols);
  const Board columns = board + columns_offset;
  const Strip strip = {cols, a + offset, ld, tau + tau_offset, board, columns};

  for (int left = place.begin; left < place.end; left += WIDTH) {
    Column tile[WIDTH], early;
    load_tile(tile, place, cols - left, strip.a + left * ld, ld);
    EACH_ROW early.at[i] = 0;
    if (left > 0) peek_column(&early, place, columns, 0);
    _Pragma("unroll 1") for (int step = 0; step < left; ++step) {
      take_step(step, false, await_column(&early, place, columns, step), tile, &early, left, place, strip,
                shared);
    }
    _Pragma("unroll 1") for (int step = left; step < min(left + WIDTH, cols); ++step) {
      if (left + WIDTH < cols) post_column(tile[0], place, columns, step);
      take_step(step, true, tile[0], tile, &early, left, place, strip, shared);
    }
  }
}

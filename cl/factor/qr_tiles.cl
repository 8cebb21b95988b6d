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

// The power of two at or below the largest element that the group has from the diagonal down.
INLINED real power_of(Column x, Place place, int step, local Key* votes) {
  uint largest = 0;
#if DOUBLE
  EACH_ROW largest = max(largest, place.row + i * GROUP >= step ? as_uint2(parts_of(x.at[i])).y : 0);
  return power_below(as_double((uint2)(0, min(largest_word(largest, votes), 0x7ff00000u))));
#else
  EACH_ROW largest = max(largest, place.row + i * GROUP >= step ? as_uint(parts_of(x.at[i])) : 0);
  return power_below(as_float(min(largest_word(largest, votes), 0x7f800000u)));
#endif
}

INLINED value add_up(const local value* terms, int count, int stride) {
  value even = 0, odd = 0;
  UNROLLED(pair, count / 2) even += terms[2 * pair * stride], odd += terms[(2 * pair + 1) * stride];
  return even + odd;
}

INLINED void offer_products(const Column* tile, Column x, Place place, int step, local Key* votes,
                            local value* terms, local value* sums, local value* line) {
  const int item = get_local_id(0);
  const real power = power_of(x, place, step, votes), scale = inverse_power(power);
  EACH_ROW x.at[i] = place.row + i * GROUP > step ? x.at[i] * scale : (value)0;
  UNROLLED(j, WIDTH + 1) {
    value sum = 0;
    EACH_ROW sum += times(conjugate(x.at[i]), j == OWN_COLUMN ? x.at[i] : tile[j].at[i]);
    terms[j * TERMS_PITCH + item] = sum;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int part = item; part < (WIDTH + 1) * SHARERS; part += GROUP)
    sums[part] = add_up(terms + part / SHARERS * TERMS_PITCH + part % SHARERS, GROUP / SHARERS, SHARERS);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (item <= WIDTH) line[item] = add_up(sums + item * SHARERS, SHARERS, 1);
  if (item == 0) line[POWER] = from_real(power);
  barrier(CLK_LOCAL_MEM_FENCE);
}

// What a step leaves for all work-items.
typedef struct {
  Reflection reflection;
  real scale;
  value shares[WIDTH];  // of the reflector, which each column loses
} Outcome;

INLINED void find_share(int col, const local value* lines, int levels, local Outcome* outcome) {
  const local value* const top = lines + levels * LINE;
  real power = 0, squares = 0;
  _Pragma("unroll 4") for (int line = 0; line < levels; ++line) {
    power = fmax(power, real_of(lines[line * LINE + POWER]));
  }
  const real scale = inverse_power(power);
  value product = 0;
  _Pragma("unroll 4") for (int line = 0; line < levels; ++line) {
    const real weight = real_of(lines[line * LINE + POWER]) * scale;
    squares += real_of(lines[line * LINE + OWN_COLUMN]) * (weight * weight);
    product += lines[line * LINE + col] * weight;
  }
  const Reflection reflection = reflect(top[OWN_COLUMN], power, squares);
  outcome->shares[col] =
      times(conjugate(reflection.tau), top[col] + times(conjugate(reflection.factor), product));
  if (col > 0) return;
  outcome->reflection.beta = reflection.beta;
  outcome->reflection.tau = reflection.tau;
  outcome->reflection.factor = reflection.factor;
  outcome->scale = scale;
}

// With WAITS, a launch that makes `blanks` values of the board blank comes first.
GROUP_KERNEL void qr_tiles(long blanks, int rows, int cols, global value* a, long offset, long ld,
                           global value* tau, long tau_offset, Board board, long columns_offset) {
  local Key votes[VOTERS];
  local value lines[MOST_LINES * LINE], terms[(WIDTH + 1) * TERMS_PITCH], sums[(WIDTH + 1) * SHARERS];
  local Outcome outcome;
  if (WAITS && blanks > 0) return make_blank(board, blanks);
  const Place place = find_place(rows, cols);
  const Board columns = board + columns_offset;
  volatile local value* const top = lines + place.levels * LINE;
  a += offset;

  for (int left = place.begin; left < place.end; left += WIDTH) {
    Column tile[WIDTH], early;
    load_tile(tile, place, cols - left, a + left * ld, ld);
    EACH_ROW early.at[i] = 0;
    _Pragma("unroll 1") for (int step = 0; step < min(left + WIDTH, cols); ++step) {
      const Column x = take_column(step, left, tile, &early, place, columns);
      if (step >= left && left + WIDTH < cols) post_column(x, place, columns, step);
      if (step % GROUP == get_local_id(0)) EACH_ROW if (place.row + i * GROUP == step) {
          UNROLLED(j, WIDTH) top[j] = tile[j].at[i];
          top[OWN_COLUMN] = x.at[i];
        }
      offer_products(tile, x, place, step, votes, terms, sums, lines + place.level * LINE);
      if (place.levels > 1) {
        exchange_lines(lines, place.levels + 1, place.level, step / HEIGHT == place.level ? place.levels : -1,
                       lines_of(board, place, cols, step));
      }
      if (get_local_id(0) < WIDTH) find_share(get_local_id(0), lines, place.levels, &outcome);
      barrier(CLK_LOCAL_MEM_FENCE);

      Column v;
      EACH_ROW {
        const int row = place.row + i * GROUP;
        v.at[i] =
            row > step ? times(x.at[i] * outcome.scale, outcome.reflection.factor) : from_real(row == step);
      }
      UNROLLED(j, WIDTH) EACH_ROW tile[j].at[i] -= times(v.at[i], outcome.shares[j]);
      if (step < left) continue;
      if (place.row == 0) tau[tau_offset + step] = outcome.reflection.tau;
      EACH_ROW_INSIDE(place) {
        const int row = place.row + i * GROUP;
        a[row + step * ld] = row > step ? v.at[i] : row == step ? outcome.reflection.beta : x.at[i];
      }
    }
  }
}

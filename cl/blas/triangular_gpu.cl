// b = a b, or b = inverse(a) b by substitution, for a lower triangle a of up to SIZE rows. An upper triangle
// comes with its rows and columns reversed.
//
// A work-group keeps COLS whole columns of b in local memory, and takes a through it in squares of STEP rows.
// Each work-item sums for one of those rows and WIDTH of the columns.
#include "common/division.cl"

#define STEP (GROUP < 32 ? GROUP : 32)
#define WIDTH (COLS * STEP / GROUP)
#define SHARE (STEP * STEP / GROUP)  // a work-item's elements of a square
#define RUN (STEP < 8 ? STEP : 8)    // rows that are substituted in registers
#define PITCH (COLS + 16 / (int)sizeof(value))
#define SQUARE(row, col) square[(col) * (STEP + 1) + (row)]

// Aligned, so that wide loads read it.
typedef struct __attribute__((aligned(16))) {
  value values[WIDTH];
} Line;

// An element of a block. Neighbouring indices are neighbours in memory, whichever its order.
int2 place_of(uint index, uint rows, uint cols, long4 layout) {
  return abs(layout.y) == 1 ? (int2)(index % rows, index / rows) : (int2)(index / cols, index % cols);
}

// Reads this work-item's share of the square at (top, left). Beyond `rows` the triangle is the identity.
INLINED void fetch_square(value* share, int top, int left, int has_unit_diagonal, int rows,
                          const global value* a, long4 layout) {
  UNROLLED(i, SHARE) {
    const int2 at = place_of(get_local_id(0) + i * GROUP, STEP, STEP, layout) + (int2)(top, left);
    share[i] = from_real(at.x == at.y);
    if (at.x < rows && at.y + has_unit_diagonal <= at.x) share[i] = a[position(layout, at.x, at.y)];
  }
}

// Adds the products of a row of the square with the first `terms` lines of some columns.
INLINED void add_terms(value* sums, int terms, const local value* square, const local value* lines) {
  _Pragma("unroll 8") for (int k = 0; k < terms; ++k) {
    const Line line = *(const local Line*)(lines + k * PITCH);
    UNROLLED(j, WIDTH) sums[j] += times(SQUARE(0, k), line.values[j]);
  }
}

// Solves for RUN elements of one column, with the triangle at the start of `square`.
INLINED void substitute(int has_unit_diagonal, const local value* square, const local value* reciprocals,
                        local value* column) {
  value x[RUN];
  UNROLLED(i, RUN) x[i] = column[i * PITCH];
  if (has_unit_diagonal) {
    UNROLLED(k, RUN) UNROLLED(i, RUN) if (i > k) x[i] -= times(SQUARE(i, k), x[k]);
  } else {
    UNROLLED(k, RUN) {
      x[k] = divided(x[k], SQUARE(k, k), reciprocals[k]);
      UNROLLED(i, RUN) if (i > k) x[i] -= times(SQUARE(i, k), x[k]);
    }
  }
  UNROLLED(i, RUN) column[i * PITCH] = x[i];
}

GROUP_KERNEL void triangular_gpu(int solves, int has_unit_diagonal, int rows, long cols,
                                 const global value* a, long4 a_layout, global value* b, long4 b_layout) {
  local value x[SIZE * PITCH] __attribute__((aligned(16)));
  local value square[STEP * (STEP + 1)], reciprocals[STEP];
  const int item = get_local_id(0), row = item % STEP, col = item / STEP * WIDTH;
  // A product needs the old values above a row, so it starts from the bottom.
  const int last = (rows - 1) / STEP * STEP, start = solves ? 0 : last, stride = solves ? STEP : -STEP;

  for (long first = get_group_id(0) * COLS; first < cols; first += get_num_groups(0) * COLS) {
    value share[SHARE], own[SIZE * COLS / GROUP];
    fetch_square(share, start, 0, has_unit_diagonal, rows, a, a_layout);
    // All loads come before the first use, so they are in flight together. `first` is not negative, but it
    // keeps the compiler from holding all of their places in registers for the next turn.
    const int own_index = item + (first < 0);
    UNROLLED(i, SIZE * COLS / GROUP) {
      const int2 at = place_of(own_index + i * GROUP, SIZE, COLS, b_layout);
      own[i] = from_real(1);
      if (at.x < rows && first + at.y < cols) own[i] = b[position(b_layout, at.x, first + at.y)];
    }
    UNROLLED(i, SIZE * COLS / GROUP) {
      const int2 at = place_of(own_index + i * GROUP, SIZE, COLS, b_layout);
      x[at.x * PITCH + at.y] = as_laid_out(own[i], b_layout);
    }

    for (int top = start; top >= 0 && top <= last; top += stride) {
      value sums[WIDTH];
      UNROLLED(j, WIDTH) sums[j] = 0;
      for (int left = 0; left <= top; left += STEP) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED(i, SHARE) {
          const int2 at = place_of(item + i * GROUP, STEP, STEP, a_layout);
          SQUARE(at.x, at.y) = as_laid_out(share[i], a_layout);
        }
        fetch_square(share, left < top ? top : top + stride, left < top ? left + STEP : 0, has_unit_diagonal,
                     rows, a, a_layout);
        barrier(CLK_LOCAL_MEM_FENCE);
        const local value* const lines = x + left * PITCH + col;
        if (left < top) add_terms(sums, STEP, &SQUARE(row, 0), lines);
        if (left == top && !solves) add_terms(sums, row, &SQUARE(row, 0), lines);
      }
      if (solves && item < STEP) reciprocals[item] = quotient(from_real(1), SQUARE(item, item));
      local value* const mine = x + (top + row) * PITCH + col;
      // A product has one turn. In a solve, each finishes a run of rows.
      _Pragma("unroll 1") for (int run = 0; run < (solves ? min(rows - top, STEP) : 1); run += RUN) {
        if (run > 0) add_terms(sums, RUN, &SQUARE(row, run - RUN), x + (top + run - RUN) * PITCH + col);
        if (solves && row / RUN == run / RUN) UNROLLED(j, WIDTH) mine[j] -= sums[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = item; j < (solves ? COLS : 0); j += GROUP)
          substitute(has_unit_diagonal, &SQUARE(run, run), reciprocals + run, x + (top + run) * PITCH + j);
        if (!solves) UNROLLED(j, WIDTH) mine[j] = sums[j] + scaled(SQUARE(row, row), mine[j]);
        barrier(CLK_LOCAL_MEM_FENCE);
      }
    }

    barrier(CLK_LOCAL_MEM_FENCE);
    _Pragma("unroll 2") for (int index = item; index < SIZE * COLS; index += GROUP) {
      const int2 at = place_of(index, SIZE, COLS, b_layout);
      if (at.x < rows && first + at.y < cols)
        b[position(b_layout, at.x, first + at.y)] = as_laid_out(x[at.x * PITCH + at.y], b_layout);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

// What the kernels share that factor a strip on a CPU, with one work-item.
#include "factor/strips.cl"

#if defined(__AVX512F__)
#define REALS_OF_float 16
#define REALS_OF_double 8
#else
#define REALS_OF_float 8
#define REALS_OF_double 4
#endif
#define REALS JOIN(REALS_OF_, REAL)
#define VALUES (COMPLEX ? REALS / 2 : REALS)
#define ROLLED _Pragma("clang loop unroll(disable) vectorize(disable)") for

// Complex parts stay interleaved.
typedef JOIN(REAL, REALS) vec;
typedef union {
  vec whole[2];
  value at[2 * VALUES];
} Pair;

INLINED vec load_vec(const global value* from) { return JOIN(vload, REALS)(0, (const global real*)from); }
INLINED void store_vec(vec x, global value* to) { JOIN(vstore, REALS)(x, 0, (global real*)to); }

// The first `count` elements, and zeros.
INLINED void load_pair(vec* pair, int count, const global value* from) {
  if (count == 2 * VALUES) {
    UNROLLED(v, 2) pair[v] = load_vec(from + v * VALUES);
    return;
  }
  Pair few;
  UNROLLED(v, 2) few.whole[v] = 0;
  ROLLED(int i = 0; i < count; ++i) few.at[i] = from[i];
  UNROLLED(v, 2) pair[v] = few.whole[v];
}

#if COMPLEX
INLINED vec times_i(vec x) {
  vec turned;
  turned.even = -x.odd;
  turned.odd = x.even;
  return turned;
}
INLINED vec less_multiple(vec sum, value factor, vec x) { return sum - factor.x * x - factor.y * times_i(x); }
#else
INLINED vec less_multiple(vec sum, value factor, vec x) { return sum - factor * x; }
#endif

// The right factor of a product.
typedef struct {
  const global value* first;
  long down, across;
  bool is_conjugated;
} Factor;

INLINED void subtract_block(int rows, int cols, int depth, const global value* a, Factor b, global value* c,
                            long ld) {
  vec sums[4][2];
  // Term by term, so that equal rows stay equal however their updates are cut, and give a pivot of 0.
  UNROLLED(j, 4) if (j < cols) load_pair(sums[j], rows, c + j * ld);
  ROLLED(int k = 0; k < depth; ++k) {
    vec x[2];
    load_pair(x, rows, a + k * ld);
    UNROLLED(j, 4) if (j < cols) {
      const value factor = b.first[k * b.down + j * b.across];
      UNROLLED(v, 2)
      sums[j][v] = less_multiple(sums[j][v], b.is_conjugated ? conjugate(factor) : factor, x[v]);
    }
  }
  UNROLLED(j, 4) if (j < cols) {
    if (rows == 2 * VALUES) {
      UNROLLED(v, 2) store_vec(sums[j][v], c + j * ld + v * VALUES);
    } else {
      Pair few;
      UNROLLED(v, 2) few.whole[v] = sums[j][v];
      ROLLED(int i = 0; i < rows; ++i) c[i + j * ld] = few.at[i];
    }
  }
}

INLINED void subtract_rows(int rows, int cols, int depth, const global value* a, Factor b, global value* c,
                           long ld) {
  ROLLED(; cols >= 4; cols -= 4, b.first += 4 * b.across, c += 4 * ld)
  subtract_block(rows, 4, depth, a, b, c, ld);
  ROLLED(; cols > 0; --cols, b.first += b.across, c += ld) subtract_block(rows, 1, depth, a, b, c, ld);
}

// c -= a b
INLINED void subtract_product(long rows, int cols, int depth, const global value* a, Factor b,
                              global value* c, long ld) {
  long row = 0;
  ROLLED(; row + 2 * VALUES <= rows; row += 2 * VALUES)
  subtract_rows(2 * VALUES, cols, depth, a + row, b, c + row, ld);
  if (row < rows) subtract_rows((rows - row) % (2 * VALUES), cols, depth, a + row, b, c + row, ld);
}

// A factorization by halves, as a loop: before column j is factored, this many columns on its left update as
// many from j on.
int half_at(int j) { return j & -j; }

real largest_rank(long count, const global value* x) {
  real lanes[LANES];
  EACH_LANE lanes[lane] = 0;
  long row = 0;
  LANE_BY_LANE(; row + LANES <= count; row += LANES) {
    EACH_LANE lanes[lane] = rank_of(x[row + lane]) > lanes[lane] ? rank_of(x[row + lane]) : lanes[lane];
  }
  real largest = 0;
  EACH_LANE largest = lanes[lane] > largest ? lanes[lane] : largest;
  for (; row < count; ++row) largest = rank_of(x[row]) > largest ? rank_of(x[row]) : largest;
  return largest;
}

// How a CPU takes the members. A work-item copies PACK of them into its own memory, with each in one lane of
// the vectors, so that all arithmetic is on whole vectors whatever the size and the strides. Columns there
// are padded with zeros to a multiple of BLOCK rows.
#include "batch/members.cl"

#if DOUBLE
#define PACK 4
typedef long Flag;
typedef long4 Mask;
#else
#define PACK 8
typedef int Flag;
typedef int8 Mask;
#endif
#define BLOCK 4
#define EACH_OF_PACK UNROLLED(lane, PACK)

typedef JOIN(REAL, PACK) Reals;
#define lane_of(type, vector, lane) (((type*)&(vector))[lane])

#if COMPLEX
typedef struct {
  Reals x, y;
} Pack;
INLINED Pack make_pack(Reals x, Reals y) {
  const Pack pack = {x, y};
  return pack;
}
INLINED Pack from_reals(Reals x) { return make_pack(x, 0); }
INLINED Reals reals_of(Pack a) { return a.x; }
INLINED Reals sizes_of(Pack a) { return fabs(a.x) + fabs(a.y); }
INLINED Pack conjugated(Pack a) { return make_pack(a.x, -a.y); }
INLINED Pack times_reals(Pack a, Reals factor) { return make_pack(a.x * factor, a.y * factor); }
INLINED Pack less_product(Pack c, Pack a, Pack b) {
  return make_pack(c.x - a.x * b.x + a.y * b.y, c.y - a.x * b.y - a.y * b.x);
}
INLINED value get(const Pack* a, int lane) {
  return (value)(lane_of(real, a->x, lane), lane_of(real, a->y, lane));
}
INLINED void set(Pack* a, int lane, value to) {
  lane_of(real, a->x, lane) = to.x, lane_of(real, a->y, lane) = to.y;
}
__attribute__((noinline)) void divide_each(Pack* a, const Pack* b) {
  for (int lane = 0; lane < PACK; ++lane) set(a, lane, quotient(get(a, lane), get(b, lane)));
}
INLINED Mask is_moderate(Reals size) {
#if DOUBLE
  return size <= 0x1p1020 && size >= 0x1p-960;
#else
  return size <= 0x1p124f && size >= 0x1p-100f;
#endif
}
// As `quotient`, to which it leaves the values that need scaling.
INLINED Pack divided(Pack a, Pack b) {
  if (!all(is_moderate(sizes_of(b)) && (is_moderate(sizes_of(a)) || sizes_of(a) == 0))) {
    Pack result = a, divisor = b;
    divide_each(&result, &divisor);
    return result;
  }
  const Mask turns = fabs(b.x) < fabs(b.y);
  a = make_pack(turns ? a.y : a.x, turns ? -a.x : a.y);
  b = make_pack(turns ? b.y : b.x, turns ? -b.x : b.y);
  const Reals ratio = b.y / b.x, divisor = b.x + b.y * ratio;
  return make_pack((a.x + a.y * ratio) / divisor, (a.y - a.x * ratio) / divisor);
}
#else
typedef Reals Pack;
INLINED Pack from_reals(Reals x) { return x; }
INLINED Reals reals_of(Pack a) { return a; }
INLINED Reals sizes_of(Pack a) { return fabs(a); }
INLINED Pack conjugated(Pack a) { return a; }
INLINED Pack times_reals(Pack a, Reals factor) { return a * factor; }
INLINED Pack less_product(Pack c, Pack a, Pack b) { return c - a * b; }
INLINED value get(const Pack* a, int lane) { return lane_of(real, *a, lane); }
INLINED void set(Pack* a, int lane, value to) { lane_of(real, *a, lane) = to; }
INLINED Pack divided(Pack a, Pack b) { return a / b; }
#endif

// Each work-item takes one stretch of the packs. The last member fills the lanes that are left over.
#define EACH_PACK(pack)                                                               \
  for (long share = count_parts(count_parts(count, PACK), get_global_size(0)) * PACK, \
            pack = share * get_global_id(0), end = min(count, pack + share);          \
       pack < end; pack += PACK)
#define MEMBER min(pack + lane, count - 1)

int padded(int rows) { return (rows + BLOCK - 1) / BLOCK * BLOCK; }

// Copies the rows from `begin` up to `end` of a column, and clears the rest of their blocks.
INLINED void read_column(Pack* to, const global value* a, long4 layout, bool conjugates, long pack,
                         long count, int begin, int end, long col) {
  UNROLLED(i, BLOCK) to[begin / BLOCK * BLOCK + i] = to[padded(end) - BLOCK + i] = from_reals(0);
  const global value* starts[PACK];
  EACH_OF_PACK starts[lane] = a + place(layout, MEMBER, 0, col);
  LANE_BY_LANE(int row = begin; row < end; ++row) {
    Pack elements;
    EACH_OF_PACK set(&elements, lane, conjugate_if(conjugates, starts[lane][row * layout.y]));
    to[row] = elements;
  }
}

INLINED void write_column(const Pack* from, global value* a, long4 layout, bool conjugates, long pack,
                          long count, int begin, int end, long col) {
  global value* starts[PACK];
  EACH_OF_PACK starts[lane] = a + place(layout, MEMBER, 0, col);
  LANE_BY_LANE(int row = begin; row < end; ++row) {
    EACH_OF_PACK starts[lane][row * layout.y] = conjugate_if(conjugates, get(from + row, lane));
  }
}

// sums -= l x, for BLOCK rows of l.
INLINED void subtract_terms(Pack* sums, const Pack* l, int ld, const Pack* x, int terms) {
  LANE_BY_LANE(int k = 0; k < terms; ++k)
  UNROLLED(i, BLOCK) sums[i] = less_product(sums[i], l[i + k * ld], x[k]);
}

// Forward substitution with the first `cols` columns of l, through all `ld` rows of x. Its right sides take
// turns, so that their divisions overlap.
INLINED void substitute(const Pack* l, int ld, int cols, bool is_unit, Pack* x, int sides) {
  for (int top = 0; top < ld; top += BLOCK) {
    LANE_BY_LANE(Pack* side = x; side < x + sides * ld; side += ld) {
      Pack sums[BLOCK];
      UNROLLED(i, BLOCK) sums[i] = side[top + i];
      subtract_terms(sums, l + top, ld, side, min(top, cols));
      UNROLLED(k, BLOCK) if (top + k < cols) {
        const Pack* const column = l + top + (top + k) * ld;
        if (!is_unit) sums[k] = divided(sums[k], column[k]);
        UNROLLED(i, BLOCK) if (i > k) sums[i] = less_product(sums[i], column[i], sums[k]);
      }
      UNROLLED(i, BLOCK) side[top + i] = sums[i];
    }
  }
}

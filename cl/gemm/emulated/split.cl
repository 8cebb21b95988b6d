// Scales each line of a and b by a power of two, and writes its planes and magnitudes. A work-group takes 16
// lines: it measures them in one pass, and splits them in a second.
#include "gemm/emulated/split_operand.cl"

#include "gemm/emulated/pieces.cl"

#define UNIT_ROUNDOFF (DOUBLE ? 0x1p-53f : 0x1p-24f)
// A term keeps enough bits if rounding changes it by at most this many times k u of itself.
#define RELATIVE_SHARE (1 / 32.0f)
// The mean of a line's magnitudes that are not zero. Larger ones than 255 count as 255.
#define MEAN_MAGNITUDE 16

// Of the real and imaginary parts of some terms.
typedef struct {
  real largest, smallest;  // smallest leaves zeros out
  real sum, squares;
  int first, last, count;  // of the terms that are not zero
} Summary;

INLINE Summary merged(Summary a, Summary b) {
  a.largest = fmax(a.largest, b.largest);
  a.smallest = fmin(a.smallest, b.smallest);
  a.sum += b.sum;
  a.squares += b.squares;
  a.first = min(a.first, b.first);
  a.last = max(a.last, b.last);
  a.count += b.count;
  return a;
}

INLINE real part_of(value x, int part) {
#if COMPLEX
  return part == 0 ? x.x : x.y;
#else
  return x;
#endif
}

INLINE void add_term(Summary* to, value x, int term) {
  UNROLLED(part, PARTS) {
    const real size = fabs(part_of(x, part));
    to->largest = fmax(to->largest, size);
    if (size != 0) to->smallest = fmin(to->smallest, size);
    to->sum += size;
    if (DOUBLE) to->squares += size * size;
  }
  if (is_zero(x)) return;
  to->first = min(to->first, term);
  to->last = term;
  ++to->count;
}

// Reads every 16th term from `first` on. A layout holds an offset, the step to the next line, the step to the
// next term, and whether the elements are conjugated.
INLINE void read_terms(value* to, int count, const global value* line, long4 layout, int first, int k) {
  line += first * layout.z;
  UNROLLED(i, count) {
    to[i] = 0;
    if (first + 16 * i < k) to[i] = *line;
    line += opaque(16 * layout.z);
  }
}

#define MEASURED_AT_ONCE (DOUBLE && COMPLEX ? 8 : 16)

INLINE Summary measure(const global value* line, long4 layout, int piece, int k) {
  Summary summary = {0, INFINITY, 0, 0, NO_TERM, -1, 0};
  NO_UNROLL for (int first = piece; first < k; first += 16 * MEASURED_AT_ONCE) {
    value terms[MEASURED_AT_ONCE];
    read_terms(terms, MEASURED_AT_ONCE, line, layout, first, k);
    UNROLLED(i, MEASURED_AT_ONCE) add_term(&summary, terms[i], first + 16 * i);
  }
  return summary;
}

// `per_unit` becomes the factor from a scaled number to its magnitude.
INLINE Line describe_line(Summary all, int k, float* per_unit) {
  Line line = {0, all.first, all.last, 0, 0, 0};
  *per_unit = 0;
  if (all.count == 0) return line;
  // A NaN fails the comparison of the sum.
  if (!(all.largest >= LEAST_LARGEST && all.sum <= MOST_SUM)) {
    line.verdict = OUT_OF_RANGE;
    return line;
  }
  // Where the mean is under half of the root mean square, a few large terms leave the rest fewer bits.
  if (DOUBLE && 4 * all.sum * all.sum < all.squares * (PARTS * all.count)) line.verdict = LAST_MODULUS;
  line.exponent = scaling_exponent(all.largest, all.squares, line.verdict == LAST_MODULUS);
  const real scale = power_of_two(line.exponent);
  line.sum = MEAN_MAGNITUDE * all.count;
  *per_unit = line.sum / (float)(all.sum * scale);
  if ((float)(all.smallest * scale) * (RELATIVE_SHARE * UNIT_ROUNDOFF * k) < ROUNDING_ERROR)
    line.error = ROUNDING_ERROR * *per_unit;
  return line;
}

// They are rounded down, so that their products are a lower bound.
INLINE void write_magnitudes(const real* scaled, float per_unit, global uchar* to) {
  uint words[4] = {0, 0, 0, 0};
  UNROLLED(i, PIECE_TERMS) {
    const float size = fmax(fabs((float)scaled[PARTS * i]), fabs((float)scaled[PARTS * i + PARTS - 1]));
    words[i / 4] += (uint)fmin(size * per_unit, 255) << i % 4 * 8;
  }
  if (PIECE_TERMS == 4) *(global uint*)to = words[0];
  if (PIECE_TERMS == 8) *(global uint2*)to = (uint2)(words[0], words[1]);
  if (PIECE_TERMS == 16) *(global uint4*)to = (uint4)(words[0], words[1], words[2], words[3]);
}

INLINE void write_span(const value* terms, real scale, bool conjugated, bool is_a, float per_unit,
                       SplitOperand to, int line, int piece) {
  real scaled[PIECE_REALS];
  UNROLLED(i, PIECE_REALS) {
    scaled[i] =
        part_of(terms[i / PARTS], i % PARTS) * (i % PARTS == 1 && conjugated != is_a ? -scale : scale);
  }
  write_magnitudes(scaled, per_unit,
                   to.magnitudes + (long)line * to.spans * SPAN_TERMS + piece * PIECE_TERMS);
  const int copies = is_a ? PARTS : 1;
  NO_UNROLL for (int copy = 0; copy < copies; ++copy) {
    write_pieces(scaled, piece_at(to, 0, (line / 8 * copies + copy) * 8 + line % 8, 16 * piece),
                 to.plane_bytes);
    // From (re, -im) to (im, re).
    UNROLLED(i, COMPLEX ? PIECE_TERMS : 0) {
      const real re = scaled[2 * i];
      scaled[2 * i] = -scaled[2 * i + 1];
      scaled[2 * i + 1] = re;
    }
  }
}

// A work-item's line and piece. Neighbours read neighbouring elements, of up to `run` lines.
INLINE int2 place_of(uint id, long4 layout, uint run) {
  return layout.z == 1 ? (int2)(id / 16, id % 16) : (int2)(id / (16 * run) * run + id % run, id / run % 16);
}

// The tasks count runs of 16 lines, through a and then through b, both padded.
kernel void split(int m, int n, int k, int first_task, int end_task, const global value* a, long4 a_layout,
                  const global value* b, long4 b_layout, global uchar* a_memory, global uchar* b_memory) {
  local Summary summaries[16][16];
  for (int task = first_task + get_group_id(0); task < end_task; task += get_num_groups(0)) {
    const bool is_a = 16 * task < padded(m, TILE_M);
    const int top = 16 * task - (is_a ? 0 : padded(m, TILE_M)), lines = is_a ? m : n;
    const long4 layout = is_a ? a_layout : b_layout;
    const global value* from = (is_a ? a : b) + layout.x + top * layout.y;
    int2 place = place_of(get_local_id(0), layout, 16);
    summaries[place.y][place.x] =
        measure(from + place.x * layout.y, layout, place.y, top + place.x < lines ? k : 0);
    barrier(CLK_LOCAL_MEM_FENCE);

    place = place_of(get_local_id(0), layout, 8);
    Summary all = summaries[0][place.x];
    NO_UNROLL for (int piece = 1; piece < 16; ++piece) all = merged(all, summaries[piece][place.x]);
    float per_unit;
    const Line line = describe_line(all, k, &per_unit);
    const SplitOperand to = is_a ? split_a(a_memory, m, k) : split_b(b_memory, n, k);
    if (place.y == 0) to.lines[top + place.x] = line;
    // Backwards, since the cache still holds the end. A line with nothing to split becomes zeros.
    NO_UNROLL for (int span = to.spans - 1; span >= 0; --span) {
      value terms[PIECE_TERMS];
      read_terms(terms, PIECE_TERMS, from + place.x * layout.y, layout, span * SPAN_TERMS + place.y,
                 per_unit > 0 ? k : 0);
      write_span(terms, power_of_two(line.exponent), layout.w, is_a, per_unit, to, top + place.x,
                 16 * span + place.y);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

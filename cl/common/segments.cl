// What the kernels of the memory-bound routines share. They cut each column into segments, and a work-group
// takes one segment after another.
//   GROUP  work-items in a group: 1 on a CPU, and otherwise a power of two
//   LANES  elements that a work-item takes at once, GROUP apart: a CPU's vectors, or a GPU's loads in flight
#define INLINED __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
// A required group size would make NVIDIA's assembler ignore the host's limit on registers.
#ifdef LIMITS_REGISTERS
#define GROUP_KERNEL kernel
#else
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif
#define EACH_LANE UNROLLED(lane, LANES)
// For a loop around EACH_LANE. A CPU's compiler would otherwise make vectors across its turns, by gathering.
#if GROUP == 1
#define LANE_BY_LANE _Pragma("clang loop vectorize(disable) interleave(disable)") for
#else
#define LANE_BY_LANE for
#endif

typedef struct {
  long col;
  long begin;
  long end;
} Segment;

long count_parts(long extent, long part) { return (extent + part - 1) / part; }

Segment segment_at(long task, long rows, long length) {
  const long in_column = count_parts(rows, length);
  Segment segment;
  // A long vector needs no division.
  segment.col = task < in_column ? 0 : task / in_column;
  segment.begin = (task - segment.col * in_column) * length;
  segment.end = min(segment.begin + length, rows);
  return segment;
}

// A band is the elements whose row - col is from x to y. The main diagonal is where that is z.
Segment within_band(Segment segment, long4 band) {
  segment.begin = max(segment.begin, segment.col + band.x);
  segment.end = min(segment.end, segment.col + band.y + 1);
  return segment;
}

// A layout holds an offset, a step down, a step across, and whether the elements are conjugated.
long position(long4 layout, long row, long col) { return layout.x + row * layout.y + col * layout.z; }
value as_laid_out(value x, long4 layout) { return layout.w ? conjugate(x) : x; }

#if COMPLEX
real parts_of(value x) { return fabs(x.x) + fabs(x.y); }
value from_real(real x) { return (value)(x, 0); }
value real_part(value x) { return (value)(x.x, 0); }
// A real factor keeps an infinite part from spreading to the other.
value scaled(value factor, value x) { return factor.y == 0 ? factor.x * x : times(factor, x); }
// A power of two that moves x away from overflow and from underflow.
real safe_scale(value x) {
#if DOUBLE
  return parts_of(x) > 0x1p1020 ? 0.125 : parts_of(x) < 0x1p-960 ? 0x1p110 : 1;
#else
  return parts_of(x) > 0x1p124f ? 0.125f : parts_of(x) < 0x1p-100f ? 0x1p52f : 1;
#endif
}
// Smith's way, which squares nothing. Its sums could still overflow, so both sides are scaled first.
value quotient(value a, value b) {
  if (b.y == 0) return a / b.x;
  const real a_scale = safe_scale(a), b_scale = safe_scale(b);
  a *= a_scale;
  b *= b_scale;
  if (fabs(b.x) < fabs(b.y)) {
    a = (value)(a.y, -a.x);
    b = (value)(b.y, -b.x);
  }
  const real ratio = b.y / b.x;
  const value result = (value)(a.x + a.y * ratio, a.y - a.x * ratio) / (b.x + b.y * ratio);
  return a_scale == b_scale ? result : result * (b_scale / a_scale);
}
#else
real parts_of(value x) { return fabs(x); }
value from_real(real x) { return x; }
value real_part(value x) { return x; }
value scaled(value factor, value x) { return factor * x; }
value quotient(value a, value b) { return a / b; }
#endif

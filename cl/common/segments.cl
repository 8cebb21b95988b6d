// What the kernels of the memory-bound routines share. They cut each column into segments, and a work-group
// takes one segment after another.
#include "common/lanes.cl"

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
#include "common/complex_quotient.cl"
value from_real(real x) { return (value)(x, 0); }
value real_part(value x) { return (value)(x.x, 0); }
// A real factor keeps an infinite part from spreading to the other.
value scaled(value factor, value x) { return factor.y == 0 ? factor.x * x : times(factor, x); }
#else
real parts_of(value x) { return fabs(x); }
value from_real(real x) { return x; }
value real_part(value x) { return x; }
value scaled(value factor, value x) { return factor * x; }
value quotient(value a, value b) { return a / b; }
#endif

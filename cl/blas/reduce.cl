// The first pass of a reduction: leaves a partial result for each segment.
#include "blas/partials.cl"

#if COMPLEX
real modulus_of(value x) { return hypot(x.x, x.y); }
real sum_of_parts(value x) { return x.x + x.y; }
partial as_partial(value x) { return (partial)(x.x, x.y, 0, 0); }
#else
real modulus_of(value x) { return fabs(x); }
real sum_of_parts(value x) { return x; }
partial as_partial(value x) { return (partial)(x, 0, 0, 0); }
#endif

INLINED value term_at(int kind, long row, real scale, const global input* x, long4 x_layout,
                      const global input* y, long4 y_layout) {
  const value element = as_laid_out(from_input(x[row * x_layout.y]), x_layout);
  if (kind == PRODUCTS) return times(element, as_laid_out(from_input(y[row * y_layout.y]), y_layout));
  return (element * scale) * (element * scale);
}

// This work-item's part of the segment. x and y point at its column.
INLINED value sum_terms(int kind, Segment part, real scale, const global input* x, long4 x_layout,
                        const global input* y, long4 y_layout) {
  value sums[LANES];
  EACH_LANE sums[lane] = 0;
  long row = part.begin + get_local_id(0);
  LANE_BY_LANE(; row + (LANES - 1) * GROUP < part.end; row += LANES * GROUP) {
    EACH_LANE sums[lane] += term_at(kind, row + lane * GROUP, scale, x, x_layout, y, y_layout);
  }
  value sum = 0;
  for (; row < part.end; row += GROUP) sum += term_at(kind, row, scale, x, x_layout, y, y_layout);
  EACH_LANE sum += sums[lane];
  return sum;
}

partial reduce_own(int kind, Segment part, const global input* x, long4 x_layout, const global input* y,
                   long4 y_layout) {
  if (kind >= LARGEST_PARTS) {
    partial best = (partial)(-1, 0, 0, 0);
    for (long row = part.begin + get_local_id(0); row < part.end; row += GROUP) {
      const value element = from_input(x[row * x_layout.y]);
      const real size = kind == LARGEST_PARTS ? parts_of(element) : modulus_of(element);
      best = larger(best, (partial)(size, row - part.begin, 0,
                                    COMPLEX && size == INFINITY ? parts_of(element / 2) : 0));
    }
    return best;
  }
  // Constants let the compiler make vectors of the common cases.
  const long4 plain = (long4)(0, 1, 0, 0);
  if (kind == PRODUCTS && x_layout.y == 1 && y_layout.y == 1 && !x_layout.w && !y_layout.w)
    return as_partial(sum_terms(PRODUCTS, part, 1, x, plain, y, plain));
  real scale = 1;
  if (kind == SQUARES) {
    const real sum = sum_of_parts(x_layout.y == 1 ? sum_terms(SQUARES, part, 1, x, plain, x, plain)
                                                  : sum_terms(SQUARES, part, 1, x, x_layout, x, plain));
    if (!(sum < LEAST_SAFE_SUM || sum > MOST_SAFE_SUM)) return (partial)(sum, 0, 0, 0);
    scale = sum > 1 ? SCALE_DOWN : SCALE_UP;
  }
  const value sum = sum_terms(kind, part, scale, x, x_layout, y, y_layout);
  if (kind != SQUARES) return as_partial(sum);
  return scale < 1 ? (partial)(0, sum_of_parts(sum), 0, 0) : (partial)(0, 0, sum_of_parts(sum), 0);
}

// Turns a position in a segment into an index.
partial counted_from(long first_row, int kind, partial result) {
  const ulong index = first_row + (long)result.y;
  return kind == LARGEST_PARTS ? (partial)(result.x, index % INDEX_BASE, index / INDEX_BASE, result.w)
                               : result;
}

// Row 0 of x has the index `first_row`.
GROUP_KERNEL void reduce(int kind, long rows, long cols, long length, long first_row, const global input* x,
                         long4 x_layout, const global input* y, long4 y_layout, global partial* results) {
#if GROUP > 1
  local partial shared[GROUP];
  const int item = get_local_id(0);
#endif
  for (long task = get_group_id(0); task < cols * count_parts(rows, length); task += get_num_groups(0)) {
    const Segment part = segment_at(task, rows, length);
    const partial own = reduce_own(kind, part, x + position(x_layout, 0, part.col), x_layout,
                                   y + position(y_layout, 0, part.col), y_layout);
#if GROUP > 1
    shared[item] = own;
    for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (item < half_way) {
        const partial first = shared[item], second = shared[item + half_way];
        shared[item] = kind >= LARGEST_PARTS ? larger(first, second) : first + second;
      }
    }
    if (item == 0) results[task] = counted_from(first_row + part.begin, kind, shared[0]);
    barrier(CLK_LOCAL_MEM_FENCE);
#else
    results[task] = counted_from(first_row + part.begin, kind, own);
#endif
  }
}

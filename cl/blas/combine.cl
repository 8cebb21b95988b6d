// The later passes of a reduction: combines partial results in a fixed order.
#include "blas/partials.cl"

partial load_partial(const global real* at) { return (partial)(at[0], at[1], at[2], at[3]); }

// Moves a large sum of squares to the next scale, so that adding many of them cannot overflow.
partial rescaled(partial sums) {
  if (sums.z > MOST_SAFE_SUM / 1024) sums.xz = (JOIN(REAL, 2))(sums.x + sums.z / SCALE_UP / SCALE_UP, 0);
  if (sums.x > MOST_SAFE_SUM / 1024) sums.xy = (JOIN(REAL, 2))(0, sums.y + sums.x * SCALE_DOWN * SCALE_DOWN);
  return sums;
}

// OpenCL allows a float's root an error of 3 ulp, which one Newton step removes.
real root_of(real x) {
  const real root = sqrt(x);
  return root > 0 && isfinite(root) ? root + fma(-root, root, x) / (2 * root) : root;
}

real length_of(partial sums) {
  if (sums.y != 0) return root_of(sums.y + sums.x * SCALE_DOWN * SCALE_DOWN) / SCALE_DOWN;
  return sums.x != 0 ? root_of(sums.x + sums.z / SCALE_UP / SCALE_UP) : root_of(sums.z) / SCALE_UP;
}

// Partial result i starts at from[from_offset + i * step]. It runs as one group, and leaves `reals` reals: 4
// for a partial result, 1 or 2 for a value, or with 0 an index.
GROUP_KERNEL void combine(int kind, int reals, long count, const global real* from, long from_offset,
                          long step, global real* to, long4 to_layout) {
  local partial shared[GROUP];
  const int item = get_local_id(0);
  // Oclgrind turns a choice between the integers -1 and 0 into 1.0.
  partial result = (partial)(kind >= LARGEST_PARTS ? -1.0f : 0.0f, 0, 0, 0), lost = 0;
  for (long index = item; index < count; index += GROUP) {
    partial next = load_partial(from + from_offset + index * step);
    if (kind == SQUARES) next = rescaled(next);
    // Each sum's rounding error is exact, and is added in at the end.
    const partial sum = result + next, added = sum - result;
    lost += (result - (sum - added)) + (next - added);
    result = kind >= LARGEST_PARTS ? larger(result, next) : sum;
  }
  if (kind < LARGEST_PARTS) result += select((partial)0, lost, isfinite(lost));
  shared[item] = result;
#if GROUP > 1
  for (int half_way = GROUP / 2; half_way > 0; half_way /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < half_way) {
      const partial other = shared[item + half_way];
      shared[item] = result = kind >= LARGEST_PARTS ? larger(result, other) : result + other;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  if (item != 0 || count == 0) return;
  if (reals == 4) {
    global real* const at = to + to_layout.x;
    at[0] = result.x, at[1] = result.y, at[2] = result.z, at[3] = result.w;
  } else if (reals == 0) {
    ((global long*)to)[to_layout.x] = (long)result.y + (long)result.z * INDEX_BASE;
  } else {
    to[reals * to_layout.x] = kind == SQUARES ? length_of(result) : result.x;
    if (reals == 2) to[2 * to_layout.x + 1] = to_layout.w ? -result.y : result.y;
  }
}

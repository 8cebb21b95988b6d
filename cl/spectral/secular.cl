// The roots of the secular equation 1 + sum(weights[j] / (poles[j] - x)) = 0. The poles ascend, and are apart
// by more than rounding. The weights are positive.
#include "spectral/tree.cl"

#if DOUBLE
#define EPSILON 0x1p-52
#else
#define EPSILON 0x1p-23f
#endif
// Most roots take 3 to 5 steps. At worst a step halves the error.
#define MOST_STEPS 100
// The terms that are summed side by side.
#define WIDTH (GROUP == 1 ? LANES / 2 : LANES)
#define EACH_TERM UNROLLED(lane, WIDTH)

// a / b, where b and 1 / b are normal numbers. NVIDIA's own division of doubles has a branch, which keeps the
// terms from overlapping.
INLINED real ratio(real a, real b) {
#if DOUBLE && USES_PTX
  double inverse;
  asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(b));
  UNROLLED(step, 2) inverse = fma(inverse, fma(-b, inverse, 1), inverse);
  const double rough = a * inverse;
  return fma(inverse, fma(-b, rough, a), rough);
#else
  return a / b;
#endif
}

// For the poles from `j` to `end`, at the point that is `offset` from the pole `origin`: the sum of the
// terms, and its slope times `distance`. With the distance to the nearest of those poles, nothing overflows.
INLINED JOIN(REAL, 2) sum_terms(bool is_svd, int j, int end, const global real* poles,
                                const global real* weights, real origin, real offset, real distance) {
  real sums[WIDTH], slopes[WIDTH];
  EACH_TERM sums[lane] = slopes[lane] = 0;
  LANE_BY_LANE(; j + WIDTH <= end; j += WIDTH) {
    EACH_TERM {
      const real inverse = ratio(1, gap(is_svd, (poles + j)[lane], origin) - offset),
                 term = (weights + j)[lane] * inverse;
      sums[lane] += term;
      slopes[lane] += term * (inverse * distance);
    }
  }
  real sum = 0, slope = 0;
  EACH_TERM sum += sums[lane], slope += slopes[lane];
  LANE_BY_LANE(; j < end; ++j) {
    const real inverse = ratio(1, gap(is_svd, poles[j], origin) - offset), term = weights[j] * inverse;
    sum += term;
    slope += term * (inverse * distance);
  }
  return (JOIN(REAL, 2))(sum, slope);
}

// The t between 0 and 1 with c - near / t + far / (1 - t) = 0.
real model_root(real c, real near, real far) {
  const real b = c + near + far, root = hypot(c - near + far, 2 * sqrt(near) * sqrt(far));
  return b > 0 ? 2 * near / (b + root) : (b - root) / (2 * c);
}

// The root above pole `index`, as the nearest pole and the offset from there, which has a small relative
// error.
//
// Each step replaces the terms on either side by one term at that side's nearest pole, with the same value
// and slope, and solves that equation. This is the "middle way" of Ren-Cang Li. A step that leaves the
// bracket gives way to bisection. t is the distance from the origin, as a part of the interval.
JOIN(REAL, 2)
secular_root(bool is_svd, int index, int count, const global real* poles, const global real* weights,
             real total_weight) {
  const bool is_last = index == count - 1;
  const real width = is_last ? 2 * total_weight : gap(is_svd, poles[index + 1], poles[index]);
  real origin = poles[index], direction = 1, t = 0.5f, low = 0, high = 1;
  for (int step = 0; step < MOST_STEPS; ++step) {
    const real offset = direction * t * width, rest = (1 - t) * width;
    const JOIN(REAL, 2) below =
        sum_terms(is_svd, 0, index + 1, poles, weights, origin, offset, direction > 0 ? offset : rest);
    const JOIN(REAL, 2) above =
        sum_terms(is_svd, index + 1, count, poles, weights, origin, offset, direction > 0 ? rest : -offset);
    const real residual = 1 + below.x + above.x;
    if (step == 0 && residual < 0 && !is_last) {
      origin = poles[index + 1];
      direction = -1;
    }
    if (direction * residual > 0) {
      high = t;
    } else {
      low = t;
    }
    const real next =
        model_root(direction * (1 + (below.x + below.y) + (above.x - above.y)),
                   (direction > 0 ? below.y : above.y) * t, (direction > 0 ? above.y : below.y) * (1 - t));
    const bool is_inside = next > low && next < high;
    const bool is_done = !(fabs(residual) > 4 * EPSILON * (1 - below.x + above.x)) ||
                         fabs(next - t) <= 2 * EPSILON * t || high - low <= 2 * EPSILON * t;
    t = is_inside ? next : is_done ? t : (low + high) / 2;
    if (is_done) break;
  }
  return (JOIN(REAL, 2))(origin, direction * t * width);
}

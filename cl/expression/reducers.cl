// How the terms of a reduction become one. Each part of a reduction has a result and, for argmin and argmax,
// its index. A sum also carries the rounding errors of its additions, which it takes in at its end.

// As Reducer.
#define SUM 0
#define MINIMUM 1
#define MAXIMUM 2
#define ARGMIN 3
#define ARGMAX 4
#define HAS_INDEX (REDUCER >= ARGMIN)

typedef RESULT_TYPE result;
#if HAS_INDEX
typedef i64 place;
#define NO_PLACE (place) LONG_MAX
#else
typedef condition place;
#define NO_PLACE (place)0
#endif

// What stands in for a term beyond the end.
#if REDUCER == SUM
#define NEUTRAL (result)0
#elif REDUCER == MINIMUM || REDUCER == ARGMIN
#define NEUTRAL (result) OF(RESULT_TYPE, highest)
#else
#define NEUTRAL (result) OF(RESULT_TYPE, lowest)
#endif

INLINED void combine(result* own, place* own_index, result other, place other_index) {
  const result a = *own, b = other;
#if REDUCER == SUM
  *own = a + b;
#elif REDUCER == MINIMUM
  *own = real_min(RESULT_TYPE, a, b);
#elif REDUCER == MAXIMUM
  *own = real_max(RESULT_TYPE, a, b);
#else
  // NaN beats every number, and the first of equals wins.
  const condition a_is_nan = real_isnan(RESULT_TYPE, a), b_is_nan = real_isnan(RESULT_TYPE, b);
  const condition beats = CONVERT(int, REDUCER == ARGMIN ? b < a : b > a) | (b_is_nan & !a_is_nan);
  const condition ties = CONVERT(int, a == b) | (a_is_nan & b_is_nan);
  const condition wins = beats | (ties & CONVERT(int, other_index < *own_index));
  *own = real_where(RESULT_TYPE, wins, b, a);
  *own_index = real_where(i64, wins, other_index, *own_index);
#endif
}

// Combines the lanes' terms pairwise, and takes them into a running result.
INLINED void accumulate(result* own, result* error, place* own_index, result* terms, place* indices) {
  UNROLLED(level, 4) {
    const int distance = LANES / 2 >> level;
    UNROLLED(lane, LANES / 2) {
      if (lane < distance)
        combine(terms + lane, indices + lane, terms[lane + distance], indices[lane + distance]);
    }
  }
#if REDUCER == SUM && !RESULT_IS_INTEGER
  // Knuth's exact error of an addition.
  const result sum = *own + terms[0], taken = sum - *own;
  *error += (*own - (sum - taken)) + (terms[0] - taken);
  *own = sum;
#else
  combine(own, own_index, terms[0], indices[0]);
#endif
}

#if REDUCER == SUM && !RESULT_IS_INTEGER
// After an infinite term or an overflow, the error is NaN.
INLINED result corrected(result sum, result error) { return isfinite(error) ? sum + error : sum; }
INLINED result finished(result sum, long divisor, long conjugates) {
  return OF(RESULT_TYPE, narrow)(divisor == 1 ? sum : sum / (OF(RESULT_TYPE, part))divisor, conjugates);
}
#else
#define corrected(own, error) (own)
#define finished(own, divisor, conjugates) (own)
#endif

// The two passes of the rank test in src/routines/factor/least_squares.cpp, over the columns of an upper
// triangle r whose first is column `first`. `probes` has a column of PROBES elements for each.
#include "factor/powers.cl"

real length_of(long count, const global value* x, long stride) {
  real largest = 0, squares = 0;
  for (long i = 0; i < count; ++i) largest = fmax(largest, parts_of(x[i * stride]));
  const real power = power_below(largest), scale = 1 / power;
  for (long i = 0; i < count; ++i) squares += square_of(x[i * stride] * scale);
  return sqrt(squares) * power;
}

// From 0.5 to 1.5 in size, of either sign, and always the same for an index.
real pseudo_random(uint index) {
  uint bits = (index + 1) * 0x9e3779b9u;
  bits = (bits ^ bits >> 15) * 0x85ebca6bu;
  bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
  return (bits >> 31 ? -1 : 1) * (0.5f + (bits >> 15 & 0xffff) * 0x1p-16f);
}

// The roundoffs by which the factorization itself moves a column away from those before it. Only the error in
// the rows from its diagonal element down does that.
real noise_of(long rows_from_diagonal) { return 8 + 2 * sqrt((real)rows_from_diagonal); }

// The first pass sets each probe to a random multiple of its column's length. The second gets r's diagonal as
// a row, and replaces a column's first probe by 1 / (the root mean square of its probes), in units of the
// noise. That is 0 if the probes have overflowed, and NaN if the diagonal element is not finite. The factored
// matrix has `height` rows.
GROUP_KERNEL void rank(int pass, long height, long cols, long first, const global value* r, long4 r_layout,
                       global value* probes, long4 layout) {
  for (long col = get_global_id(0); col < cols; col += get_global_size(0)) {
    const global value* const column = r + position(r_layout, 0, col);
    global value* const own = probes + position(layout, 0, col);
    if (pass == 0) {
      const real length = length_of(first + col + 1, column, r_layout.y);
      for (int i = 0; i < PROBES; ++i)
        own[i * layout.y] = from_real(length * pseudo_random((first + col) * PROBES + i));
    } else {
      const real length = length_of(PROBES, own, layout.y) * noise_of(height - first - col);
      *own =
          from_real(isfinite(length) && length > 0 ? sqrt((real)PROBES) / length : 0) + (*column - *column);
    }
  }
}

// See product.cl. A work-item takes some whole columns of a, and leaves one column of sums.
#include "factor/columns_cpu.cl"
#include "spectral/product.cl"

INLINED real sum_of(vec x) {
  union {
    vec whole;
    real at[REALS];
  } lanes;
  lanes.whole = x;
  real sum = 0;
  UNROLLED(i, REALS) sum += lanes.at[i];
  return sum;
}

// One pass over some rows of one or four columns. It adds a factors to y, and aᴴ x to dots. Constant `cols`,
// `adds_columns` and `takes_dots` leave one plain loop.
INLINED void pass(int cols, bool adds_columns, bool takes_dots, long row, long end, const global value* a,
                  long ld, const value* factors, global value* y, const global value* x, global value* dots) {
  vec straight[4], crossed[4];
  value totals[4];
  UNROLLED(j, 4) straight[j] = crossed[j] = 0, totals[j] = 0;
  ROLLED(; row + VALUES <= end; row += VALUES) {
    vec sum = adds_columns ? load_vec(y + row) : (vec)0;
    const vec terms = takes_dots ? load_vec(x + row) : (vec)0;
    UNROLLED(j, 4) if (j < cols) {
      const vec elements = load_vec(a + row + j * ld);
      if (adds_columns) sum = less_multiple(sum, -factors[j], elements);
      straight[j] += elements * terms;
#if COMPLEX
      crossed[j] -= elements * times_i(terms);
#endif
    }
    if (adds_columns) store_vec(sum, y + row);
  }
  ROLLED(; row < end; ++row) {
    UNROLLED(j, 4) if (j < cols) {
      if (adds_columns) y[row] += times(a[row + j * ld], factors[j]);
      if (takes_dots) totals[j] += times(conjugate(a[row + j * ld]), x[row]);
    }
  }
  UNROLLED(j, 4) if (takes_dots && j < cols) {
#if COMPLEX
    dots[j] += totals[j] + (value)(sum_of(straight[j]), sum_of(crossed[j]));
#else
    dots[j] += totals[j] + sum_of(straight[j]);
#endif
  }
}

INLINED void add_dots(long row, long end, long cols, const global value* a, long ld, const global value* x,
                      global value* dots) {
  long col = 0;
  ROLLED(; col + 4 <= cols; col += 4) pass(4, false, true, row, end, a + col * ld, ld, 0, 0, x, dots + col);
  ROLLED(; col < cols; ++col) pass(1, false, true, row, end, a + col * ld, ld, 0, 0, x, dots + col);
}

// For the columns from `first` on, of a matrix that is not ADJOINT.
INLINED void add_columns(int cols, int form, long first, long rows, const global value* a, long ld,
                         const global value* x, global value* y) {
  value factors[4];
  UNROLLED(j, 4) factors[j] = j < cols ? tail_at(x, first + j) : (value)0;
  if (form == PLAIN) {
    pass(cols, true, false, 0, rows, a + first * ld, ld, factors, y, 0, 0);
    return;
  }
  ROLLED(long col = first; col < first + cols; ++col) {
    ROLLED(long row = col; row < first + cols; ++row) {
      const value element = row == col ? half_of_diagonal(a[row + col * ld]) : a[row + col * ld];
      y[row] += times(element, tail_at(x, col));
      y[col] += times(conjugate(element), tail_at(x, row));
    }
  }
  pass(cols, true, true, first + cols, rows, a + first * ld, ld, factors, y, x, y + first);
}

// The first column of a part. The parts have about as many elements each.
long start_of(int part, int parts, int form, long cols) {
  const float before = (float)part / parts;
  return part == parts ? cols : (long)(cols * (form == HERMITIAN ? 1 - sqrt(1 - before) : before));
}

GROUP_KERNEL void product_cpu(PRODUCT_ARGUMENTS) {
  for (int part = get_group_id(0); part < parts; part += get_num_groups(0)) {
    const global value* const x = panel + position(panel_layout, 0, depth - 1);
    const global value* const matrix = a + a_layout.x;
    global value* const y = sums + position(sums_layout, 0, part);
    const long ld = a_layout.z, cols = form == PLAIN ? length : count;
    const long begin = start_of(part, parts, form, cols);
    long end = start_of(part + 1, parts, form, cols);
    for (long row = 0; row < count + depth + (form == HERMITIAN); ++row) y[row] = 0;

    if (form == ADJOINT) {
      add_dots(1, length, end - begin, matrix + begin * ld, ld, x, y + begin);
    } else {
      // These go backwards, and so start with what an ADJOINT product has left in the cache.
      ROLLED(; end - 4 >= begin; end -= 4) add_columns(4, form, end - 4, count, matrix, ld, x, y);
      ROLLED(; end > begin; --end) add_columns(1, form, end - 1, count, matrix, ld, x, y);
    }
    if (form == HERMITIAN) pass(1, false, true, 1, length, y, 0, 0, 0, x, y + count + depth);
    add_dots(max(length * part / parts, 1L), length * (part + 1) / parts, depth, panel + panel_layout.x,
             panel_layout.z, x, y + count);
  }
}

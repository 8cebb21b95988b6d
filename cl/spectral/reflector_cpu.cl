// See reflector.cl. Each work-item takes one stretch of the rows.
#include "factor/columns_cpu.cl"
#include "spectral/reflector.cl"

#define ROWS (2 * VALUES)

// c and p for up to ROWS rows from `first` on.
INLINED void true_products(long first, int rows, TOTALS totals, Pair* c, Pair* p, REFLECTOR_ARGUMENTS) {
  vec c_sums[2], p_sums[2], elements[2];
  UNROLLED(v, 2) c_sums[v] = p_sums[v] = 0;
  ROLLED(int part = 0; part < parts; ++part) {
    load_pair(elements, rows, &SUM(first, part));
    UNROLLED(v, 2) p_sums[v] += elements[v];
  }
  ROLLED(int col = 0; col < k; ++col) {
    load_pair(elements, rows, &OTHER(first, col));
    UNROLLED(v, 2) {
      c_sums[v] = less_multiple(c_sums[v], conjugate(OWN(0, col)), elements[v]);
      p_sums[v] = less_multiple(p_sums[v], totals[col], elements[v]);
    }
  }
  UNROLLED(v, 2) c->whole[v] = c_sums[v], p->whole[v] = p_sums[v];
  ROLLED(int i = 0; i < rows; ++i) c->at[i] += NEXT(first + i);
}

GROUP_KERNEL void reflector_cpu(REFLECTOR_ARGUMENTS) {
  if (length == 0) return;
  value totals[MOST_TOTALS];
  ROLLED(int index = 0; index < total_count; ++index) {
    totals[index] = 0;
    ROLLED(int part = 0; part < parts; ++part) totals[index] += SUM(count + index, part);
  }
  const Reflection h = reflection_for(OWN(0, k), real_of(totals[k]));
  Pair c, p;
  real correction = 0;
  value first_c = 0, first_w = 0;
  if (is_hermitian) {
    true_products(0, 1, totals, &c, &p, ALL_OPERANDS);
    first_c = real_part(c.at[0]);
    correction = correction_for(h.tau, h.factor, first_c, p.at[0], k, total_count, totals);
    first_w = times(h.tau, first_c + times(h.factor, p.at[0])) - from_real(correction);
  }
  const long group = get_group_id(0), groups = get_num_groups(0);
  if (group == 0) write_results(h.beta, h.tau, first_c, first_w, ALL_OPERANDS);

  const long end = count * (group + 1) / groups;
  ROLLED(long first = max(count * group / groups, (long)is_hermitian); first < end; first += ROWS) {
    const int rows = min(end - first, (long)ROWS);
    true_products(first, rows, totals, &c, &p, ALL_OPERANDS);
    ROLLED(int i = 0; i < rows; ++i) {
      const value product = times(h.tau, c.at[i] + times(h.factor, p.at[i]));
      if (is_hermitian) {
        finish_hermitian_row(first + i, c.at[i], product, h.factor, correction, first_w, ALL_OPERANDS);
      } else {
        finish_general_row(first + i, c.at[i], product, ALL_OPERANDS);
      }
    }
  }
  const long tail_end = is_hermitian ? 0 : length * (group + 1) / groups;
  ROLLED(long row = max(length * group / groups, 1L); row < tail_end; ++row)
  finish_tail(row, h.factor, ALL_OPERANDS);
}

// See reflector.cl. A work-group takes ROWS rows at a time, and SHARERS work-items share the sums of a row.
// Every row of a Hermitian matrix needs the result of row 0, so that is one of each group's rows.
#include "spectral/reflector.cl"

#define SHARERS (GROUP / ROWS)

GROUP_KERNEL void reflector_gpu(REFLECTOR_ARGUMENTS, long tasks) {
  local value totals[MOST_TOTALS], c_shares[GROUP], p_shares[GROUP];
  const int item = get_local_id(0), slot = item % ROWS, sharer = item / ROWS;
  for (long task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
    for (int index = item; index < total_count; index += GROUP) {
      value total = 0;
      _Pragma("unroll 8") for (int part = 0; part < parts; ++part) total += SUM(count + index, part);
      totals[index] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    const long row = slot == 0 ? 0 : task * (ROWS - 1) + slot;
    value c = sharer == 0 && row < count ? NEXT(row) : (value)0, p = 0;
    const int own_parts = row < count ? parts : 0, own_cols = row < count ? k : 0;
    _Pragma("unroll 4") for (int part = sharer; part < own_parts; part += SHARERS) p += SUM(row, part);
    _Pragma("unroll 4") for (int col = sharer; col < own_cols; col += SHARERS) {
      c -= times(OTHER(row, col), conjugate(OWN(0, col)));
      p -= times(OTHER(row, col), totals[col]);
    }
    c_shares[item] = c;
    p_shares[item] = p;
    barrier(CLK_LOCAL_MEM_FENCE);

    const Reflection h = reflection_for(OWN(0, k), real_of(totals[k]));
    value first_c = 0, first_p = 0;
    c = p = 0;
    UNROLLED(other_sharer, SHARERS) {
      first_c += real_part(c_shares[other_sharer * ROWS]);
      first_p += p_shares[other_sharer * ROWS];
      c += c_shares[other_sharer * ROWS + slot];
      p += p_shares[other_sharer * ROWS + slot];
    }
    const real correction = correction_for(h.tau, h.factor, first_c, first_p, is_hermitian ? k : 0,
                                           is_hermitian ? total_count : 0, totals);
    const value first_w = times(h.tau, first_c + times(h.factor, first_p)) - from_real(correction);
    const value product = times(h.tau, c + times(h.factor, p));
    // Bitwise, so that each is one condition on the local id: see docs/architecture.md.
    const bool finishes = (sharer == 0) & (row < count) & ((slot > 0) | ((task == 0) & !is_hermitian));
    if (finishes) {
      if (is_hermitian) {
        finish_hermitian_row(row, c, product, h.factor, correction, first_w, ALL_OPERANDS);
      } else {
        finish_general_row(row, c, product, ALL_OPERANDS);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (long tail = task * GROUP + item; tail < length; tail += tasks * GROUP) {
      if (tail == 0) {
        write_results(h.beta, h.tau, first_c, first_w, ALL_OPERANDS);
      } else if (!is_hermitian) {
        finish_tail(tail, h.factor, ALL_OPERANDS);
      }
    }
  }
}

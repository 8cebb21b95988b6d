// Writes out the reflectors that a holds below a diagonal, which starts at row `top`: to v with their ones
// and zeros, and to u times their tau. a may be v.
#include "factor/strips.cl"

GROUP_KERNEL void reflectors(long rows, long cols, long length, long top, const global value* a,
                             long4 a_layout, const global value* tau, long tau_offset, global value* v,
                             long4 v_layout, global value* u, long4 u_layout) {
  for (long task = get_group_id(0); task < cols * count_parts(rows, length); task += get_num_groups(0)) {
    const Segment part = segment_at(task, rows, length);
    const value factor = tau[tau_offset + part.col];
    const long diagonal = top + part.col;
    for (long row = part.begin + get_local_id(0); row < part.end; row += GROUP) {
      const value element =
          row > diagonal ? a[position(a_layout, row, part.col)] : from_real(row == diagonal);
      v[position(v_layout, row, part.col)] = element;
      u[position(u_layout, row, part.col)] = times(element, factor);
    }
  }
}

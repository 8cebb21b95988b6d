// Adds to c the sums that have few terms, straight from a and b. A work-group takes a square.
#include "gemm/emulated/split_operand.cl"

// The layouts are those of split.cl.
INLINE value term_of(const global value* matrix, long4 layout, int line, int term) {
  const value x = matrix[layout.x + line * layout.y + term * layout.z];
  return layout.w ? conjugate(x) : x;
}

kernel void short_sums(int m, int n, int k, int lowest, int highest, const global value* a, long4 a_layout,
                       const global value* b, long4 b_layout, const global uchar* a_memory,
                       const global uchar* b_memory, const global uchar* verdicts, long first_verdict,
                       int verdicts_down, value alpha, global value* c, long c_offset, long c_leading) {
  const int down = padded(m, SQUARE) / SQUARE, tasks = down * (padded(n, SQUARE) / SQUARE);
  for (int task = get_group_id(0); task < tasks; task += get_num_groups(0)) {
    const int verdict = verdicts[first_verdict + task % down + (long)(task / down) * verdicts_down];
    if ((verdict & (NOT_EMULATED | SHORT_SUMS)) != SHORT_SUMS) continue;
    // Each warp goes through the whole square, since the short sums often lie along one edge.
    for (int element = 0; element < SQUARE * SQUARE / 256; ++element) {
      const int row = task % down * SQUARE + element % 8 * 16 + get_local_id(0) % 16;
      const int col = task / down * SQUARE + element / 8 * 16 + get_local_id(0) / 16;
      if (row >= m || col >= n || !IN_BAND(row - col)) continue;
      const Line x = split_a(a_memory, m, k).lines[row], y = split_b(b_memory, n, k).lines[col];
      const int first = max(x.first, y.first), terms = shared_terms(x.first, x.last, y.first, y.last);
      if (terms <= 0 || terms > SHORT_SUM) continue;
      value sum = 0;
      for (int term = first; term < first + terms; ++term)
        sum += times(term_of(a, a_layout, row, term), term_of(b, b_layout, col, term));
      c[c_offset + row + col * c_leading] += times(alpha, sum);
    }
  }
}

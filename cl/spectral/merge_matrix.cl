// Writes out the orthogonal matrices of a level's merges, side by side: see tree.cl. With `halves`, the
// vectors of the level below, `target` gets their products with those matrices instead, which are the vectors
// of this level. That suits small nodes only. The two start at the columns `first` and `first_of_halves`.
#include "spectral/tree.cl"

GROUP_KERNEL void merge_matrix(int vectors, int size, int depth, long first, long first_of_halves, long rows,
                               long cols, long length, const global real* record, long4 record_layout,
                               const global real* halves, long4 halves_layout, global real* target,
                               long4 layout) {
  for (long task = get_group_id(0); task < cols * count_parts(rows, length); task += get_num_groups(0)) {
    const Segment part = segment_at(task, rows, length);
    const long col = first + part.col;
    const int4 node = node_of(col, size, depth);
    const long end = min(part.end, (long)(node.z - node.x));
    for (long row = part.begin + get_local_id(0); !halves && row < end; row += GROUP)
      target[position(layout, row, part.col)] =
          merge_element(vectors, node.x + row, col, record, record_layout);
    for (long row = part.begin + get_local_id(0); halves && row < end; row += GROUP) {
      const bool is_first = node.x + row < node.y;
      const long own_row = is_first ? row : node.x + row - node.y;
      real sum = 0;
      for (long term = is_first ? node.x : node.y; term < (is_first ? node.y : node.z); ++term) {
        sum += halves[position(halves_layout, own_row, term - first_of_halves)] *
               merge_element(vectors, term, col, record, record_layout);
      }
      target[position(layout, row, part.col)] = sum;
    }
  }
}

// What the kernels share that factor a strip which is too tall for registers.
//
// Each work-group owns a stretch of the rows. The groups cannot wait for each other, so there is a launch for
// each `step` from -1. It finishes column `step` from what the groups left on a board, and leaves on the
// board's other half what the next column needs.
#include "factor/strips.cl"

#define STRIP (GROUP < 32 ? GROUP : 32)  // the most columns

Segment own_rows(long rows) {
  const long length = count_parts(rows, get_num_groups(0));
  Segment own;
  own.begin = min(rows, (long)get_group_id(0) * length);
  own.end = min(rows, own.begin + length);
  return own;
}

// A board has two halves. Each has a line for every group, then one for the row of the diagonal.
long line_at(int step, long group) { return (step & 1) * (get_num_groups(0) + 1) + group; }

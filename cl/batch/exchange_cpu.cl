// A solve with no sweeps. Each work-item takes one stretch of the members.
#include "batch/members.cl"
#include "batch/solve.cl"

GROUP_KERNEL void batch_exchange(SOLVE_PARAMETERS) {
  const long share = count_parts(count, get_global_size(0)), begin = share * get_global_id(0);
  for (long member = begin; member < min(count, begin + share); ++member) {
    for (long col = 0; col < cols; ++col) {
      global value* const column = x + place(x_layout, member, 0, col);
      for (int row = 0; !B_IS_X && row < rows; ++row)
        column[row * x_layout.y] = conjugate_if(CONJUGATES_X, RIGHT_SIDE(member, row, col));
      for (int turn = 0; turn < exchanges; ++turn) {
        const int row = EXCHANGES_LAST ? exchanges - 1 - turn : turn, partner = PIVOT(member, row);
        const value other = column[partner * x_layout.y];
        column[partner * x_layout.y] = column[row * x_layout.y];
        column[row * x_layout.y] = other;
      }
    }
  }
}

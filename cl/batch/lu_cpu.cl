// LU with partial pivoting of each member's panel of up to CAPACITY elements, a column at a time from those
// on its left. Only the exchanges go lane by lane.
#include "batch/packs.cl"

// For each lane, the first row from `begin` with a NaN or else with the largest element.
INLINED Mask best_rows(const Pack* column, int begin, int end) {
  Reals largest = -1;
  Mask best = begin;
  LANE_BY_LANE(int row = begin; row < end; ++row) {
    const Reals sizes = sizes_of(column[row]), ranks = sizes < (real)INFINITY ? sizes : (real)INFINITY;
    best = ranks > largest ? (Mask)row : best;
    largest = ranks > largest ? ranks : largest;
  }
  return best;
}

GROUP_KERNEL void batch_lu(LU_PARAMETERS) {
  Pack lu[CAPACITY];
  const int ld = padded(rows), width = rows > 0 ? cols : 0;
  EACH_PACK(pack) {
    int failed[PACK];
    EACH_OF_PACK failed[lane] = 0;
    for (int col = 0; col < width; ++col)
      read_column(lu + col * ld, source, source_layout, conjugates, pack, count, 0, rows, col);
    for (int col = 0; col < width; ++col) {
      Pack* const column = lu + col * ld;
      substitute(lu, ld, min(col, rows), true, column, 1);
      if (col >= rows) continue;
      const Mask best = best_rows(column, col, rows);
      EACH_OF_PACK {
        const int partner = lane_of(Flag, best, lane);
        pivots[place(pivots_layout, MEMBER, col, 0)] = first + partner;
        if (failed[lane] == 0 && fails_as_lu_pivot(get(column + partner, lane))) failed[lane] = col + 1;
      }
      LANE_BY_LANE(Pack* other = lu; other < lu + cols * ld; other += ld) {
        const Pack old = other[col];
        Pack raised;
        EACH_OF_PACK set(&raised, lane, get(other + lane_of(Flag, best, lane), lane));
        EACH_OF_PACK set(other + lane_of(Flag, best, lane), lane, get(&old, lane));
        other[col] = raised;
      }
      Pack divisors = column[col];
      EACH_OF_PACK if (is_zero(get(&divisors, lane))) set(&divisors, lane, from_real(1));
      LANE_BY_LANE(int row = col + 1; row < rows; ++row) column[row] = divided(column[row], divisors);
    }
    for (int col = 0; col < width; ++col)
      write_column(lu + col * ld, a, layout, false, pack, count, 0, rows, col);
    EACH_OF_PACK report(info + place(info_layout, MEMBER, 0, 0), first, failed[lane]);
  }
}

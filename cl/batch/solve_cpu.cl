// A solve with up to WIDTH rows, a few right sides at a time.
#include "batch/packs.cl"
#include "batch/solve.cl"

#define SIDES 8

INLINED void reverse(Pack* column, int rows) {
  LANE_BY_LANE(int row = 0; row < rows / 2; ++row) {
    const Pack other = column[rows - 1 - row];
    column[rows - 1 - row] = column[row];
    column[row] = other;
  }
}

GROUP_KERNEL void batch_solve(SOLVE_PARAMETERS) {
  Pack triangles[2][WIDTH * WIDTH], columns[WIDTH * SIDES], moved[WIDTH];
  int others[WIDTH][PACK];  // the rows that the exchanges bring to each row
  const int ld = padded(rows);
  EACH_PACK(pack) {
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      for (int col = 0, skipped = HAS_UNIT_DIAGONAL(sweep) != 0; col + skipped < rows; ++col) {
        read_column(triangles[sweep] + col * ld, a, sweep == 0 ? first_layout : second_layout,
                    CONJUGATES_A(sweep), pack, count, col + skipped, rows, col);
      }
    }
    for (int row = 0; row < rows; ++row) EACH_OF_PACK others[row][lane] = row;
    for (int row = 0; row < exchanges; ++row) EACH_OF_PACK {
        const int partner = PIVOT(MEMBER, row), other = others[partner][lane];
        others[partner][lane] = others[row][lane];
        others[row][lane] = other;
      }
    for (long begin = 0; begin < cols; begin += SIDES) {
      const int sides = min(cols - begin, (long)SIDES);
      for (int side = 0; side < sides; ++side) {
        const bool exchanges_first = exchanges > 0 && !EXCHANGES_LAST;
        Pack *const column = columns + side * ld, *const read = exchanges_first ? moved : column;
        UNROLLED(i, BLOCK) column[ld - BLOCK + i] = from_reals(0);
        if (B_IS_IDENTITY) {
          LANE_BY_LANE(int row = 0; row < rows; ++row) read[row] = from_reals(0);
          read[begin + side] = from_reals(1);
        } else {
          read_column(read, b, b_layout, CONJUGATES_B, pack, count, 0, rows, begin + side);
        }
        LANE_BY_LANE(int row = 0; exchanges_first && row < rows; ++row) {
          Pack elements;
          EACH_OF_PACK set(&elements, lane, get(moved + others[row][lane], lane));
          column[row] = elements;
        }
      }
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        substitute(triangles[sweep], ld, rows, HAS_UNIT_DIAGONAL(sweep), columns, sides);
        for (int side = 0; sweeps == 2 && side < sides; ++side) reverse(columns + side * ld, rows);
      }
      for (int side = 0; side < sides; ++side) {
        const Pack* const column = columns + side * ld;
        LANE_BY_LANE(int row = 0; EXCHANGES_LAST && row < rows; ++row) {
          EACH_OF_PACK set(moved + others[row][lane], lane, get(column + row, lane));
        }
        write_column(EXCHANGES_LAST ? moved : column, x, x_layout, CONJUGATES_X, pack, count, 0, rows,
                     begin + side);
      }
    }
  }
}

// A solve with many right sides of up to WIDTH rows. A task is WIDTH of them, and each item of its team
// substitutes one in registers. A tile of local memory holds the right sides and the triangles in turn, so
// that neighbouring items always read and write neighbouring elements.
#include "batch/teams.cl"
#include "batch/solve.cl"

// Loops over an item's elements of a tile, along whichever axis is not contiguous in memory.
#define IS_ROW_MAJOR(layout) (abs(layout.y) > abs(layout.z))
#define OWN_ELEMENTS(layout)                                                                                 \
  SEVERAL_AT_ONCE(                                                                                           \
      int k = 0, across = IS_ROW_MAJOR(layout), row = across ? 0 : ITEM, col = across ? ITEM : 0; k < WIDTH; \
      ++k, row += across, col += !across)
#if UNROLLS
#define SEVERAL_AT_ONCE _Pragma("unroll 8") for
#else
#define SEVERAL_AT_ONCE _Pragma("unroll 1") for
#endif

kernel void batch_solve_matrix(SOLVE_PARAMETERS) {
  local int partners[TEAMS][WIDTH], all_others[TEAMS][WIDTH];
  local value tiles[TEAMS][WIDTH * PITCH + PITCH - WIDTH] ALIGNED;
  local value* const tile = tiles[TEAM_NUMBER];
  local int* const others = all_others[TEAM_NUMBER];
  const long parts = count_parts(cols, WIDTH);
  EACH_TASK(task, count * parts) {
    const long member = task / parts, begin = (task - member * parts) * WIDTH;
    const int height = member < count ? rows : 0, known = min(exchanges, height);
    const int width = min(cols - begin, (long)WIDTH);
    if (ITEM < known) partners[TEAM_NUMBER][ITEM] = PIVOT(member, ITEM);
    MEET();
    others[ITEM] = row_before(ITEM, partners[TEAM_NUMBER], known);
    MEET();
    OWN_ELEMENTS(b_layout) {
      const int from = EXCHANGES_LAST ? row : others[row];
      tile[row + col * PITCH] =
          row < height && col < width ? RIGHT_SIDE(member, from, begin + col) : (value)1;
    }
    MEET();
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const long4 layout = sweep == 0 ? first_layout : second_layout;
      const bool is_unit = HAS_UNIT_DIAGONAL(sweep);
      local value* const side = tile + ITEM * PITCH + (sweep == 0 ? 0 : rows - 1);
      const int direction = sweep == 0 ? 1 : -1;
      value mine[WIDTH];
      COLUMNS(k, 0, WIDTH) mine[k] = k < rows ? side[k * direction] : (value)0;
      MEET();
      OWN_ELEMENTS(layout) {
        const bool is_inside = row < height && col < row + !is_unit;
        const value element = is_inside ? a[place(layout, member, row, col)] : from_real(row == col);
        tile[row + col * PITCH] = conjugate_if(CONJUGATES_A(sweep), element);
      }
      MEET();
      COLUMNS(step, 0, rows) {
        if (!is_unit) mine[step] = quotient(mine[step], tile[step + step * PITCH]);
        COLUMNS(k, step + 1, WIDTH) mine[k] -= times(tile[k + step * PITCH], mine[step]);
      }
      MEET();
      COLUMNS(k, 0, rows) side[k * direction] = mine[k];
    }
    MEET_IN_MEMORY();
    OWN_ELEMENTS(x_layout) if (row < height && col < width) {
      const int to = EXCHANGES_LAST ? others[row] : row;
      x[place(x_layout, member, to, begin + col)] = conjugate_if(CONJUGATES_X, tile[row + col * PITCH]);
    }
  }
}

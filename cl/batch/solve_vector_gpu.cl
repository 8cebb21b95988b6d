// A solve with few right sides. A task is one of them. An item keeps its own elements of it, and reads its
// rows of the triangle WIDTH columns at a time. Each finished element passes through local memory.
#include "batch/teams.cl"
#include "batch/solve.cl"

kernel void batch_solve_vector(SOLVE_PARAMETERS) {
  local int partners[TEAMS][MOST_ROWS];
  local value solution[TEAMS][MOST_ROWS];
  local value* const solved = solution[TEAM_NUMBER];
  EACH_TASK(task, count * cols) {
    const long member = task / cols, col = task - member * cols;
    const int height = member < count ? rows : 0, known = min(exchanges, height);
    OWN_ROWS(own) if (ROW(own) < known) partners[TEAM_NUMBER][ROW(own)] = PIVOT(member, ROW(own));
    MEET();
    int others[EACH];
    value rest[EACH];
    OWN_ROWS(own) {
      others[own] = row_before(ROW(own), partners[TEAM_NUMBER], known);
      const int from = EXCHANGES_LAST ? ROW(own) : others[own];
      rest[own] = ROW(own) < height ? RIGHT_SIDE(member, from, col) : (value)0;
    }
    for (int sweep = 0; sweep < sweeps; ++sweep) {
      const long4 layout = sweep == 0 ? first_layout : second_layout;
      const bool is_unit = HAS_UNIT_DIAGONAL(sweep);
      for (int done = 0; done < rows; done += WIDTH) {
        value mine[EACH][WIDTH];
        OWN_ROWS(own) {
          const global value* const from = a + place(layout, member, ROW(own), done);
          const int end = ROW(own) < height ? ROW(own) + !is_unit - done : 0;
          COLUMNS(k, 0, WIDTH) {
            mine[own][k] = k < end ? conjugate_if(CONJUGATES_A(sweep), from[k * layout.z]) : (value)0;
          }
        }
        COLUMNS(k, 0, min(rows - done, WIDTH)) {
          OWN_ROWS(own) if (ROW(own) == done + k) {
            solved[done + k] = is_unit || height == 0 ? rest[own] : quotient(rest[own], mine[own][k]);
          }
          MEET();
          OWN_ROWS(own) rest[own] -= times(mine[own][k], solved[done + k]);
        }
      }
      OWN_ROWS(own) if (ROW(own) < rows) rest[own] = solved[sweeps == 2 ? rows - 1 - ROW(own) : ROW(own)];
      MEET_IN_MEMORY();
    }
    OWN_ROWS(own) if (ROW(own) < height) {
      const int to = EXCHANGES_LAST ? others[own] : ROW(own);
      x[place(x_layout, member, to, col)] = conjugate_if(CONJUGATES_X, rest[own]);
    }
  }
}

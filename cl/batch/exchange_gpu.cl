// A solve with no sweeps. A task is STRETCH columns of a member, and all rows of WIDTH of them move at once.
#include "batch/teams.cl"
#include "batch/solve.cl"

kernel void batch_exchange(SOLVE_PARAMETERS) {
  local int partners[TEAMS][MOST_ROWS];
  const long stretches = count_parts(cols, STRETCH);
  EACH_TASK(task, count * stretches) {
    const long member = task / stretches, begin = (task - member * stretches) * STRETCH;
    const int known = member < count ? exchanges : 0;
    OWN_ROWS(own) if (ROW(own) < known) partners[TEAM_NUMBER][ROW(own)] = PIVOT(member, ROW(own));
    MEET();
    int from[EACH], to[EACH], widths[EACH];
    OWN_ROWS(own) {
      const int other = row_before(ROW(own), partners[TEAM_NUMBER], known);
      from[own] = EXCHANGES_LAST ? ROW(own) : other;
      to[own] = EXCHANGES_LAST ? other : ROW(own);
      const bool moves = member < count && ROW(own) < rows && !(B_IS_X && other == ROW(own));
      widths[own] = moves ? min(cols - begin, (long)STRETCH) : 0;
    }
    for (int done = 0; done < min(cols, (long)STRETCH); done += WIDTH) {
      const long col = begin + done;
      value moving[EACH][WIDTH];
      OWN_ROWS(own) COLUMNS(k, 0, WIDTH) {
        moving[own][k] = done + k < widths[own] ? RIGHT_SIDE(member, from[own], col + k) : (value)0;
      }
      MEET_IN_MEMORY();
      OWN_ROWS(own) COLUMNS(k, 0, min(widths[own] - done, WIDTH)) {
        x[place(x_layout, member, to[own], col + k)] = conjugate_if(CONJUGATES_X, moving[own][k]);
      }
    }
  }
}

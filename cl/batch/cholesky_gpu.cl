// The Cholesky factor of each member's panel of up to WIDTH columns. Only the top of the column that is being
// finished passes through local memory.
#include "batch/teams.cl"

kernel void batch_cholesky(CHOLESKY_PARAMETERS) {
  local value tops[2][TEAMS][PITCH] ALIGNED;
  EACH_TASK(member, count) {
    const int height = member < count ? rows : 0;
    value mine[EACH][WIDTH];
    OWN_ROWS(own) {
      const global value* const from = a + place(layout, member, ROW(own), 0);
      const int end = ROW(own) < height ? min(cols, ROW(own) + 1) : 0;
      COLUMNS(k, 0, WIDTH) mine[own][k] = k < end ? from[k * layout.z] : (value)0;
    }
    real diagonal = 0;
    int failed = 0;
    COLUMNS(step, 0, cols) {
      local value* const top = tops[step % 2][TEAM_NUMBER];
      if (ITEM < WIDTH) top[ITEM] = mine[0][step];
      MEET();
      const real pivot = real_of(top[step]);
      if (ITEM == step) diagonal = pivot;
      if (failed == 0 && fails_as_cholesky_pivot(pivot)) failed = step + 1;
      const real scale = rsqrt(pivot);
      OWN_ROWS(own) {
        const value finished = mine[own][step] * scale, factor = finished * scale;
        if (ROW(own) > step && ROW(own) < height) a[place(layout, member, ROW(own), step)] = finished;
        COLUMNS(k, step + 1, WIDTH) mine[own][k] -= times(factor, conjugate(top[k]));
      }
    }
    if (ITEM < min(cols, height))
      a[place(layout, member, ITEM, ITEM)] = from_real(diagonal > 0 ? sqrt(diagonal) : diagonal);
    if (ITEM == 0 && member < count) report(info + place(info_layout, member, 0, 0), first, failed);
    MEET();
  }
}

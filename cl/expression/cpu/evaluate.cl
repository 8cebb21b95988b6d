// out = an expression, on a CPU.
#include "expression/cpu/tiles.cl"

#define COMPUTE_RESULTS(LOAD)                                              \
  const Lanes lanes = {tile.size_x - x, 1, WIDTH, 0};                      \
  EACH_INPUT(LOAD)                                                         \
  OF(OUTPUT_TYPE, pack) results[LANES];                                    \
  EACH_LANE {                                                              \
    COMPUTE                                                                \
    results[lane] = OF(OUTPUT_TYPE, narrow)(RESULT, IS_OUTPUT_CONJUGATED); \
  }

GROUP_KERNEL void evaluate(long16 plan, PARAMETERS long4 out_layout, global OF(OUTPUT_TYPE, cell) * out,
                           global char* scratch) {
  EACH_TASK {
    OPEN_TILE
    for (long y = 0; y < tile.size_y; ++y) {
      global OF(OUTPUT_TYPE, cell)* to = out + offset_at(out_layout, tile.x, tile.y + y, tile.z);
      long x = 0;
      LANE_BY_LANE(; are_contiguous && out_layout.x == 1 && x + LANES * WIDTH <= tile.size_x;
                   x += LANES * WIDTH) {
        COMPUTE_RESULTS(LOAD_QUICKLY)
        EACH_LANE store_pack(results[lane], to + x + lane * WIDTH);
      }
      LANE_BY_LANE(; x < tile.size_x; x += LANES * WIDTH) {
        COMPUTE_RESULTS(LOAD_INPUT)
        EACH_LANE OF(OUTPUT_TYPE, store)(results[lane], to + (x + lane * WIDTH) * out_layout.x, out_layout.x,
                                         count_in(lanes, lane));
      }
    }
  }
}

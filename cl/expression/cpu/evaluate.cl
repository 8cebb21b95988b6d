// out = an expression, on a CPU.
#include "expression/cpu/tiles.cl"

GROUP_KERNEL void evaluate(long16 plan, PARAMETERS long4 out_layout, global OF(OUTPUT_TYPE, cell) * out,
                           global char* scratch) {
  EACH_TASK {
    OPEN_TILE
    for (long y = 0; y < tile.size_y; ++y) {
      global OF(OUTPUT_TYPE, cell)* to = out + offset_at(out_layout, tile.x, tile.y + y, tile.z);
      LANE_BY_LANE(long x = 0; x < tile.size_x; x += LANES * WIDTH) {
        const Lanes lanes = {tile.size_x - x, 1, WIDTH, 0};
        EACH_INPUT(LOAD_INPUT)
        OF(OUTPUT_TYPE, pack) results[LANES];
        EACH_LANE {
          COMPUTE
          results[lane] = OF(OUTPUT_TYPE, narrow)(RESULT, IS_OUTPUT_CONJUGATED);
        }
        if (are_full(lanes) && out_layout.x == 1) {
          EACH_LANE store_pack(results[lane], to + x + lane * WIDTH);
        } else {
          EACH_LANE OF(OUTPUT_TYPE, store)(results[lane], to + (x + lane * WIDTH) * out_layout.x,
                                           out_layout.x, count_in(lanes, lane));
        }
      }
    }
  }
}

// out = an expression, on a GPU. A task is one box.
#include "expression/gpu/tiles.cl"

GROUP_KERNEL void evaluate(long16 plan, PARAMETERS long4 out_layout, global OF(OUTPUT_TYPE, cell) * out) {
  OPEN_GROUP
  EACH_TASK {
    OPEN_TASK
    const int first_x = begin;
    LOAD_LANES
    global OF(OUTPUT_TYPE, cell)* to = out + offset_at(out_layout, x, y, z);
    EACH_LANE {
      COMPUTE
      if (HAS_LANE(lane))
        to[lane * (ITEMS_X * out_layout.x)] = OF(OUTPUT_TYPE, narrow)(RESULT, IS_OUTPUT_CONJUGATED);
    }
  }
}

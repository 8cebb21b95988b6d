// Reduces an expression along x, on a GPU. A task is a run of boxes, and along x the outputs' layouts step
// from one run to the next. Either output may be null.
#include "expression/gpu/tiles.cl"
#include "expression/reducers.cl"

GROUP_KERNEL void reduce_terms(long16 plan, PARAMETERS long4 values_layout, long4 indices_layout,
                               global result* values, global long* indices) {
  local result shared[GROUP];
  local place shared_indices[HAS_INDEX ? GROUP : 1];
  OPEN_GROUP
  EACH_TASK {
    OPEN_TASK
    result own = NEUTRAL, error = 0;
    place index = NO_PLACE;
    for (int first_x = begin; first_x < end; first_x += LANES * ITEMS_X) {
      LOAD_LANES
      result terms[LANES];
      place term_indices[LANES];
      EACH_LANE {
        COMPUTE
        terms[lane] = HAS_LANE(lane) ? RESULT : NEUTRAL;
        term_indices[lane] = HAS_LANE(lane) ? RESULT_INDEX : NO_PLACE;
      }
      accumulate(&own, &error, &index, terms, term_indices);
    }
    own = corrected(own, error);
    // In each turn, pairs of work-items exchange their results.
    for (int distance = ITEMS_X / 2; distance > 0; distance /= 2) {
      shared[item] = own;
      if (HAS_INDEX) shared_indices[HAS_INDEX * item] = index;
      barrier(CLK_LOCAL_MEM_FENCE);
      const int other = item ^ distance << SHIFT_X;
      combine(&own, &index, shared[other], HAS_INDEX ? shared_indices[HAS_INDEX * other] : index);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (is_inside & (item_x == 0)) {
      if (values)
        values[offset_at(values_layout, part_x, y, z)] = finished(own, DIVISOR, IS_OUTPUT_CONJUGATED);
      if (HAS_INDEX) indices[offset_at(indices_layout, part_x, y, z)] = index;
    }
  }
}

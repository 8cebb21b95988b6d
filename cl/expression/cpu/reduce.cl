// Reduces each tile of an expression along x or along y, on a CPU. Along the reduced axis, the outputs'
// layouts step from one tile to the next. Either output may be null.
#include "expression/cpu/tiles.cl"
#include "expression/reducers.cl"

// Leaves the result of all of a pack's elements in each of them.
INLINED void combine_pack(result* own, place* index) {
#if WIDTH > 1
  UNROLLED(turn, WIDTH == 2 ? 1 : WIDTH == 4 ? 2 : WIDTH == 8 ? 3 : 4) {
    const result odd = (result)((*own).odd, (*own).odd);
    const place odd_index = (place)((*index).odd, (*index).odd);
    *own = (result)((*own).even, (*own).even);
    *index = (place)((*index).even, (*index).even);
    combine(own, index, odd, odd_index);
  }
#endif
}

#define COMPUTE_TERMS(LOAD, along_x)                                                         \
  const Lanes lanes = {tile.size_x - x, tile.size_y - y, (along_x) ? WIDTH : 0, !(along_x)}; \
  EACH_INPUT(LOAD)                                                                           \
  result terms[LANES];                                                                       \
  place term_indices[LANES];                                                                 \
  EACH_LANE {                                                                                \
    COMPUTE                                                                                  \
    terms[lane] = RESULT;                                                                    \
    term_indices[lane] = RESULT_INDEX;                                                       \
  }

GROUP_KERNEL void reduce_terms(long16 plan, PARAMETERS long4 values_layout, long4 indices_layout,
                               global OF(RESULT_TYPE, cell) * values, global long* indices,
                               global char* scratch) {
  // Along x one running result takes a line. Along y there is one for each pack of the tile.
  result running[MAX_KEPT / WIDTH], errors[MAX_KEPT / WIDTH];
  place places[HAS_INDEX ? MAX_KEPT / WIDTH : 1];
  const long stride_x = REDUCES_X ? LANES * WIDTH : WIDTH, stride_y = REDUCES_X ? 1 : LANES;
  EACH_TASK {
    OPEN_TILE
    const long kept = REDUCES_X ? 1 : tile.size_x;
    for (long y = 0; y < tile.size_y; y += stride_y) {
      LANE_BY_LANE(long k = 0; (REDUCES_X || y == 0) && k * WIDTH < kept; ++k) {
        running[k] = NEUTRAL;
        errors[k] = 0;
        places[HAS_INDEX * k] = NO_PLACE;
      }
      long x = 0;
      if (are_contiguous && REDUCES_X) {
        LANE_BY_LANE(; x + LANES * WIDTH <= tile.size_x; x += LANES * WIDTH) {
          COMPUTE_TERMS(LOAD_QUICKLY, true)
          accumulate(running, errors, places, terms, term_indices);
        }
      } else if (are_contiguous && y + LANES <= tile.size_y) {
        LANE_BY_LANE(long k = 0; x + WIDTH <= tile.size_x; x += WIDTH, ++k) {
          COMPUTE_TERMS(LOAD_QUICKLY, false)
          accumulate(running + k, errors + k, places + HAS_INDEX * k, terms, term_indices);
        }
      }
      LANE_BY_LANE(long k = REDUCES_X ? 0 : x / WIDTH; x < tile.size_x; x += stride_x, k += !REDUCES_X) {
        COMPUTE_TERMS(LOAD_INPUT, REDUCES_X)
        if (!are_full(lanes)) {
          EACH_LANE {
            const condition is_inside = (condition)(PACK_POSITIONS) < (int)count_in(lanes, lane);
#if WIDTH == 1
            terms[lane] = is_inside ? terms[lane] : NEUTRAL;
#else
            terms[lane] = real_where(RESULT_TYPE, is_inside, terms[lane], NEUTRAL);
#endif
#if HAS_INDEX
            term_indices[lane] = real_where(i64, is_inside, term_indices[lane], NO_PLACE);
#endif
          }
        }
        accumulate(running + k, errors + k, places + HAS_INDEX * k, terms, term_indices);
      }
      LANE_BY_LANE(long k = 0; (REDUCES_X || y + stride_y >= tile.size_y) && k * WIDTH < kept; ++k) {
        result own = corrected(running[k], errors[k]);
        place index = places[HAS_INDEX * k];
        if (REDUCES_X) combine_pack(&own, &index);
        const long at_x = REDUCES_X ? tile.part_x : tile.x + k * WIDTH,
                   at_y = REDUCES_X ? tile.y + y : tile.part_y;
        if (values) OF(RESULT_TYPE, store)
        (finished(own, DIVISOR, IS_OUTPUT_CONJUGATED), values + offset_at(values_layout, at_x, at_y, tile.z),
         values_layout.x, kept - k * WIDTH);
#if HAS_INDEX
        i64_store(index, indices + offset_at(indices_layout, at_x, at_y, tile.z), indices_layout.x,
                  kept - k * WIDTH);
#endif
      }
    }
  }
}

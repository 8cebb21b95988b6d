// What a work-item of a CPU takes at once: LANES packs. A pack runs along x, and the packs follow each other
// along x or along y.
#include "common/prefetch.cl"

typedef struct {
  long left_x;  // the elements from the first one to the tile's edges
  long left_y;
  long step_x;  // from one pack to the next
  long step_y;
} Lanes;

INLINED bool are_full(Lanes lanes) {
  return (LANES - 1) * lanes.step_x + WIDTH <= lanes.left_x && (LANES - 1) * lanes.step_y < lanes.left_y;
}

// The elements of a lane's pack that lie in the tile. It may be negative, or above WIDTH.
INLINED long count_in(Lanes lanes, int lane) {
  return lane * lanes.step_y < lanes.left_y ? lanes.left_x - lane * lanes.step_x : 0;
}

#if WIDTH == 1
#define load_pack(from) (*(from))
#define store_pack(pack, to) (*(to) = (pack))
#define PACK_POSITIONS 0
#else
#define load_pack(from) PACK(vload)(0, from)
#define store_pack(pack, to) PACK(vstore)(pack, 0, to)
#define POSITIONS_2 0, 1
#define POSITIONS_4 POSITIONS_2, 2, 3
#define POSITIONS_8 POSITIONS_4, 4, 5, 6, 7
#define POSITIONS_16 POSITIONS_8, 8, 9, 10, 11, 12, 13, 14, 15
#define PACK_POSITIONS PACK(POSITIONS_)
#endif

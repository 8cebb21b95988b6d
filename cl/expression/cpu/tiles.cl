// On a CPU each work-group is one work-item, and takes a run of tiles, each within one z. An input whose
// elements follow each other along y is first transposed into the group's part of `scratch`, a tile at a
// time.
#define TILE_X plan.s6
#define TILE_Y plan.s7
#define IS_TRANSPOSED(input) (plan.s8 >> (input)&1)
#define SCRATCH_PITCH plan.s9  // in elements
#define GROUP_SCRATCH_BYTES plan.sa
#define REDUCES_X plan.sb

typedef struct {
  long part_x;  // its number along each axis
  long part_y;
  long x;
  long y;
  long z;
  long size_x;
  long size_y;
} Tile;

INLINED long count_parts(long extent, long part) { return (extent + part - 1) / part; }

// The first task of a work-group, which may be one past the last group.
INLINED long first_task(long extent_x, long extent_y, long extent_z, long tile_x, long tile_y, long group) {
  const long tasks = count_parts(extent_x, tile_x) * count_parts(extent_y, tile_y) * extent_z;
  return min(tasks, group * count_parts(tasks, get_num_groups(0)));
}
#define FIRST_TASK(group) first_task(EXTENT_X, EXTENT_Y, EXTENT_Z, TILE_X, TILE_Y, group)
#define EACH_TASK \
  for (long task = FIRST_TASK(get_group_id(0)), end = FIRST_TASK(get_group_id(0) + 1); task < end; ++task)

// x changes last. If it is not the axis of the smallest steps, the tiles of one x share their cache lines.
#define OPEN_TILE                                                              \
  Tile tile;                                                                   \
  tile.z = task % EXTENT_Z;                                                    \
  tile.part_y = task / EXTENT_Z % count_parts(EXTENT_Y, TILE_Y);               \
  tile.part_x = task / EXTENT_Z / count_parts(EXTENT_Y, TILE_Y);               \
  tile.x = tile.part_x * TILE_X;                                               \
  tile.y = tile.part_y * TILE_Y;                                               \
  tile.size_x = min(TILE_X, EXTENT_X - tile.x);                                \
  tile.size_y = min(TILE_Y, EXTENT_Y - tile.y);                                \
  global char* free_scratch = scratch + get_group_id(0) * GROUP_SCRATCH_BYTES; \
  bool are_contiguous = LANES > 1;                                             \
  EACH_INPUT(OPEN_INPUT)

#define OPEN_INPUT(k, T, layout)                                                                \
  const global T##_cell* from##k = input##k + offset_at(layout, tile.x, tile.y, tile.z);        \
  long step_x##k = (layout).x, step_y##k = (layout).y;                                          \
  if (IS_TRANSPOSED(k)) {                                                                       \
    T##_transpose(from##k, step_x##k, tile.size_x, tile.size_y, (global T##_cell*)free_scratch, \
                  SCRATCH_PITCH);                                                               \
    from##k = (const global T##_cell*)free_scratch;                                             \
    step_x##k = 1;                                                                              \
    step_y##k = SCRATCH_PITCH;                                                                  \
    free_scratch += SCRATCH_PITCH * TILE_Y * sizeof(T##_cell);                                  \
  }                                                                                             \
  are_contiguous &= step_x##k == 1;

// These three take `lanes`, and the x and y of their first element within the tile.
#define LOAD_INPUT(k, T, layout) \
  T##_pack loaded##k[LANES];     \
  T##_load(loaded##k, from##k + x * step_x##k + y * step_y##k, step_x##k, step_y##k, lanes);
// For whole packs, if `are_contiguous`. A loop of its own then saves all branches, which a long formula with
// its single lane would not notice.
#define LOAD_QUICKLY(k, T, layout) \
  T##_pack loaded##k[LANES];       \
  EACH_LANE loaded##k[lane] =      \
      load_pack(from##k + x + lane * lanes.step_x + (y + lane * lanes.step_y) * step_y##k);
#define POSITION(layout)                                                                           \
  (offset_at(layout, tile.x + x + lane * lanes.step_x, tile.y + y + lane * lanes.step_y, tile.z) + \
   (i64)(PACK_POSITIONS) * (layout).x)

// On a GPU the work-items of a group form a box, with a power of two along each axis. The host gives the low
// bits of the local id to the axis along which memory is contiguous. A work-item's LANES elements follow each
// other along x, a box apart, and all of their loads are under way before any is used.
//
// If some inputs are contiguous along x and others along y, a box with its lanes is a square of SIDE, with y
// in the low bits. The first kind, EACH_TILED_INPUT, is then loaded with x in the low bits and turned in
// local memory.
#define TASK_LENGTH (int)plan.s6  // along x
#define TASKS (uint) plan.s7
#define PARTS_X (uint) plan.s8
#define PARTS_Y (uint) plan.s9
#define ITEMS_X (int)plan.sa
#define ITEMS_Y (int)plan.sb
#define ITEMS_Z (int)plan.sc
#define SHIFT_X (int)plan.sd  // the position of that axis's bits in the local id
#define SHIFT_Y (int)plan.se
#define SHIFT_Z (int)plan.sf

#define DECLARE_TILE(k, T, layout) local T##_cell tile##k[SIDE][SIDE + 1];
#define OPEN_GROUP                                                                              \
  EACH_TILED_INPUT(DECLARE_TILE)                                                                \
  const int item = get_local_id(0);                                                             \
  const int item_x = item >> SHIFT_X & (ITEMS_X - 1), item_y = item >> SHIFT_Y & (ITEMS_Y - 1), \
            item_z = item >> SHIFT_Z & (ITEMS_Z - 1);

#define EACH_TASK for (uint task = get_group_id(0); task < TASKS; task += get_num_groups(0))

#define OPEN_TASK                                                                          \
  const uint line = task / PARTS_Y, part_z = line / PARTS_X;                               \
  const int part_x = line - part_z * PARTS_X, first_y = (task - line * PARTS_Y) * ITEMS_Y; \
  const int begin = part_x * TASK_LENGTH, end = min(begin + TASK_LENGTH, (int)EXTENT_X);   \
  const int y = first_y + item_y, z = part_z * ITEMS_Z + item_z;                           \
  const int is_inside = (y < (int)EXTENT_Y) & (z < (int)EXTENT_Z);

#define HAS_LANE(lane) ((lane)*ITEMS_X < left)
#define POSITION(layout) offset_at(layout, x + lane * ITEMS_X, y, z)

#define DECLARE_INPUT(k, T, layout) T##_cell loaded##k[LANES];
#define INPUT_AT_LANE(k, layout) (input##k + offset_at(layout, x, y, z))[lane * (ITEMS_X * (layout).x)]
#define LOAD_INPUT(k, T, layout) EACH_LANE loaded##k[lane] = INPUT_AT_LANE(k, layout);
#define LOAD_EDGE(k, T, layout) \
  EACH_LANE loaded##k[lane] = HAS_LANE(lane) ? INPUT_AT_LANE(k, layout) : (T##_cell)0;
#define LOAD_TURNED(k, T, layout)                                \
  EACH_LANE loaded##k[lane] =                                    \
      input##k[offset_at(layout, min(first_x + item_y, end - 1), \
                         min(first_y + item_x + lane * (SIDE / LANES), (int)EXTENT_Y - 1), z)];
#define WRITE_TILE(k, T, layout) EACH_LANE tile##k[item_x + lane * (SIDE / LANES)][item_y] = loaded##k[lane];
#define READ_TILE(k, T, layout) EACH_LANE loaded##k[lane] = tile##k[item_y][item_x + lane * (SIDE / LANES)];

#if SIDE > 0
#define TURN_TILES              \
  EACH_TILED_INPUT(WRITE_TILE)  \
  barrier(CLK_LOCAL_MEM_FENCE); \
  EACH_TILED_INPUT(READ_TILE)   \
  barrier(CLK_LOCAL_MEM_FENCE);
#else
#define TURN_TILES
#endif

// For the box that starts at first_x. All work-items of the group must come here.
#define LOAD_LANES                                              \
  const int x = first_x + item_x, left = is_inside * (end - x); \
  EACH_TILED_INPUT(DECLARE_INPUT)                               \
  EACH_INPUT(DECLARE_INPUT)                                     \
  EACH_TILED_INPUT(LOAD_TURNED)                                 \
  if (HAS_LANE(LANES - 1)) {                                    \
    EACH_INPUT(LOAD_INPUT)                                      \
  } else {                                                      \
    EACH_INPUT(LOAD_EDGE)                                       \
  }                                                             \
  TURN_TILES

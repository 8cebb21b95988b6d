// Loads and stores of the type TYPE on a CPU. A program holds this file once for each type that it has in
// memory. Steps are run-time values, so that one kernel serves every view.
#define NAME(suffix) JOIN(TYPE, _##suffix)
#define cell NAME(cell)
#define pack NAME(pack)

typedef union {
  pack whole;
  cell cells[WIDTH];
} NAME(cells);

// Beyond `count`, the last element is repeated.
pack NAME(gather)(const global cell* from, long step, long count) {
  if (count <= 0) return 0;
  NAME(cells) gathered;
  UNROLLED(i, WIDTH) gathered.cells[i] = from[(i < count ? i : count - 1) * step];
  return gathered.whole;
}

void NAME(scatter)(pack values, global cell* to, long step, long count) {
  NAME(cells) scattered;
  scattered.whole = values;
  LANE_BY_LANE(int i = 0; i < WIDTH && i < count; ++i) to[i * step] = scattered.cells[i];
}

INLINED void NAME(load)(pack* packs, const global cell* from, long step_x, long step_y, Lanes lanes) {
  const long lane_step = lanes.step_x * step_x + lanes.step_y * step_y;
  if (__builtin_expect(are_full(lanes) && step_x == 1, 1)) {
    EACH_LANE packs[lane] = load_pack(from + lane * lane_step);
  } else if (are_full(lanes) && step_x == 0) {
    EACH_LANE packs[lane] = from[lane * lane_step];
  } else {
    pack edge[LANES];
    _Pragma("nounroll") for (int lane = 0; lane < LANES; ++lane) {
      const long count = count_in(lanes, lane);
      edge[lane] = count >= WIDTH && step_x == 1 ? load_pack(from + lane * lane_step)
                                                 : NAME(gather)(from + lane * lane_step, step_x, count);
    }
    EACH_LANE packs[lane] = edge[lane];
  }
}

INLINED void NAME(store)(pack values, global cell* to, long step, long count) {
  if (count >= WIDTH && step == 1) {
    store_pack(values, to);
  } else {
    NAME(scatter)(values, to, step, count);
  }
}

// Copies a tile whose step along y is 1 into one whose step along x is 1, by squares of WIDTH packs.
__attribute__((noinline)) void NAME(transpose)(const global cell* from, long step_x, long size_x, long size_y,
                                               global cell* to, long pitch) {
  const long whole_x = size_x - size_x % WIDTH, whole_y = size_y - size_y % WIDTH;
  for (long x = 0; x < whole_x; x += WIDTH) {
    LANE_BY_LANE(long y = 0; y < whole_y; y += WIDTH) {
      pack square[WIDTH];
      UNROLLED(i, WIDTH) {
        square[i] = load_pack(from + (x + i) * step_x + y);
        fetch_early(from + (x + i + WIDTH) * step_x + y);
      }
#if WIDTH > 1
      UNROLLED(turn, WIDTH == 2 ? 1 : WIDTH == 4 ? 2 : WIDTH == 8 ? 3 : 4) {
        pack next[WIDTH];
        UNROLLED(i, WIDTH / 2) {
          next[i] = (pack)(square[2 * i].even, square[2 * i + 1].even);
          next[i + WIDTH / 2] = (pack)(square[2 * i].odd, square[2 * i + 1].odd);
        }
        UNROLLED(i, WIDTH) square[i] = next[i];
      }
#endif
      UNROLLED(i, WIDTH) store_pack(square[i], to + x + (y + i) * pitch);
    }
  }
  for (long y = 0; y < size_y; ++y) {
    LANE_BY_LANE(long x = y < whole_y ? whole_x : 0; x < size_x; ++x)
    to[x + y * pitch] = from[x * step_x + y];
  }
}

#undef NAME
#undef cell
#undef pack

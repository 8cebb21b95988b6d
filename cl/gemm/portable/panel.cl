// The way of a and b from global memory, through registers, into local memory.
// A panel is TILE_DEPTH columns of a tile's rows of a, or as many rows of its columns of b. Its `extent` is
// the other side. In local memory the extent is always the contiguous one, whatever the operand's layout.

// An array stays in registers only if all its indices are constants.
#define INLINED __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)

// A run is WIDTH neighbours that move by one instruction: 16 bytes, once they are values.
// Unions and casts do the work of vload4, which Clover cannot build.
#if DOUBLE
#define WIDTH (COMPLEX ? 1 : 2)
typedef double2 value_vector;
#else
#define WIDTH (COMPLEX ? 2 : 4)
typedef float4 value_vector;
#endif

#if INPUT == FLOAT16 || INPUT == BFLOAT16
typedef ushort4 input_vector;
#else
typedef value_vector input_vector;
#endif

typedef union {
  value_vector whole;
  value at[WIDTH];
} value_run;

typedef union {
  input_vector whole;
  input at[WIDTH];
} input_run;

// The padding spreads the stores that transpose a panel over the banks of local memory.
#define PITCH(extent) ((extent) + WIDTH)
#define RUNS_PER_ITEM(extent) ((extent)*TILE_DEPTH / (WIDTH * ITEMS))
#define MOST_RUNS RUNS_PER_ITEM(TILE_ROWS > TILE_COLS ? TILE_ROWS : TILE_COLS)

// One work-item's share of an operand's panels. A line is contiguous in global memory.
typedef struct {
  const global input* next;  // the item's first run in the next panel
  long leading;              // from one line to the next
  int extent;
  int extent_inside;  // may be more than the extent
  int along_depth;    // whether the lines run along k
  int conjugated;
  int takes_vectors;  // whether every run is aligned, and inside the operand's extent
  input_run held[MOST_RUNS];
} panel;

// The place of a run: x along its line, and y the line. All sizes are powers of two, so the place of a sum
// of `number`s with no common bit is the sum of their places, and a constant part folds into the address.
INLINED int2 place_of(const panel* p, int number) {
  const uint first = number * WIDTH;
  return p->along_depth ? (int2)(first % TILE_DEPTH, first / TILE_DEPTH)
                        : (int2)(first % p->extent, first / p->extent);
}

// Starts at `first` along the operand's `size` rows (of a) or columns (of b), and at `first_depth` along k.
INLINED void open_panel(panel* p, int extent, const global input* matrix, long leading, int along_depth,
                        int conjugated, int first, int size, int first_depth) {
  p->leading = leading;
  p->extent = extent;
  p->extent_inside = size - first;
  p->along_depth = along_depth;
  p->conjugated = conjugated;
  p->takes_vectors =
      p->extent_inside >= extent && leading % WIDTH == 0 && (size_t)matrix % sizeof(input_vector) == 0;
  const int2 corner = along_depth ? (int2)(first_depth, first) : (int2)(first, first_depth);
  const int2 place = corner + place_of(p, get_local_id(0));
  p->next = matrix + place.x + place.y * leading;
}

// Reads the next panel into registers, with zeros for what lies outside the operand.
INLINED void fetch_panel(panel* p, int depth_inside) {
  if (p->takes_vectors && depth_inside >= TILE_DEPTH) {
    UNROLLED(run, MOST_RUNS) {
      if (run >= RUNS_PER_ITEM(p->extent)) continue;
      const int2 place = place_of(p, run * ITEMS);
      p->held[run].whole = *(const global input_vector*)(p->next + place.y * p->leading + place.x);
    }
  } else {
    const int2 inside =
        (p->along_depth ? (int2)(depth_inside, p->extent_inside) : (int2)(p->extent_inside, depth_inside)) -
        place_of(p, get_local_id(0));
    UNROLLED(run, MOST_RUNS) {
      if (run >= RUNS_PER_ITEM(p->extent)) continue;
      const int2 place = place_of(p, run * ITEMS);
      const global input* from = p->next + place.y * p->leading + place.x;
      input_run held;
      UNROLLED(i, WIDTH) held.at[i] = place.y < inside.y && place.x + i < inside.x ? from[i] : (input)(0);
      p->held[run].whole = held.whole;
    }
  }
  p->next += p->along_depth ? TILE_DEPTH : TILE_DEPTH * p->leading;
}

// Moves what fetch_panel read into local memory.
INLINED void share_panel(const panel* p, local value* shared) {
  const int pitch = PITCH(p->extent);
  const int2 own = place_of(p, get_local_id(0));
  shared += p->along_depth ? own.x * pitch + own.y : own.y * pitch + own.x;
  UNROLLED(run, MOST_RUNS) {
    if (run >= RUNS_PER_ITEM(p->extent)) continue;
    const int2 place = place_of(p, run * ITEMS);
    value_run values;
    UNROLLED(i, WIDTH) {
      const value x = from_input(p->held[run].at[i]);
      values.at[i] = p->conjugated ? conjugate(x) : x;
    }
    if (p->along_depth) {
      UNROLLED(i, WIDTH) shared[(place.x + i) * pitch + place.y] = values.at[i];
    } else {
      *(local value_vector*)(shared + place.y * pitch + place.x) = values.whole;
    }
  }
}

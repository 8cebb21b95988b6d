// What the kernels share that factor a whole strip in one launch, in registers.
//
// The strip is cut into tiles of HEIGHT x WIDTH, of which a work-item holds ROWS rows. A tile takes one step
// for each column up to its own last. It finds the earlier columns on the board, and posts its own there. The
// tiles above each other form a stack, and exchange a line of partial results in each step.
//
// With WAITS, all work-groups must run at once. There is one for each tile, or else for each tile of a stack,
// and those take the stacks in turn. Without WAITS a stack has one tile, and the first group takes them all.
#include "factor/board.cl"
#include "factor/election.cl"

#define HEIGHT (GROUP * ROWS)
#define LINE (WIDTH + 2)
#define MOST_LINES (WAITS ? 256 : 2)
#define EACH_ROW UNROLLED(i, ROWS)

// A work-item's elements of a column. They are GROUP rows apart.
typedef struct {
  value at[ROWS];
} Column;

// A work-item's place in the strip.
typedef struct {
  int levels;     // tiles in a stack
  int level;      // which of those is its own
  int row;        // its first
  int rows_left;  // from there to the end of the strip
  int pitch;      // of the columns on the board, which have a spare row
  int begin;      // the columns that its group takes
  int end;
} Place;

INLINED Place find_place(int rows, int cols) {
  const int group = get_group_id(0);
  Place place;
  place.levels = WAITS ? (rows + HEIGHT - 1) / HEIGHT : 1;
  place.level = group % place.levels;
  place.row = place.level * HEIGHT + get_local_id(0);
  place.rows_left = rows - place.row;
  place.pitch = rows / 16 * 16 + 16;
  const bool shares_columns = WAITS && get_num_groups(0) > place.levels;
  place.begin = shares_columns ? group / place.levels * WIDTH : 0;
  place.end = shares_columns ? min(place.begin + WIDTH, cols) : group < place.levels ? cols : 0;
  return place;
}

#define EACH_ROW_INSIDE(place) EACH_ROW if (i * GROUP < (place).rows_left)

INLINED void load_tile(Column* tile, Place place, int cols, const global value* a, long ld) {
  UNROLLED(j, WIDTH) {
    EACH_ROW tile[j].at[i] = 0;
    EACH_ROW_INSIDE(place) if (j < cols) tile[j].at[i] = a[place.row + i * GROUP + j * ld];
  }
  // Other work-items of the stack will write where this one has read.
  fence_device();
  barrier(ALL_MEMORY);
}

INLINED Board own_rows_of(Board columns, Place place, int col) {
  return columns + (long)col * place.pitch + place.row;
}

// The rows beyond the strip keep their values.
INLINED void peek_column(Column* x, Place place, Board columns, int col) {
  const Board own = own_rows_of(columns, place, col);
  EACH_ROW_INSIDE(place) x->at[i] = own[i * GROUP];
}

// Peeks again while some of x is blank, and returns a copy.
INLINED Column await_column(Column* x, Place place, Board columns, int col) {
  for (uint polls = 0;; count_poll(&polls)) {
    bool is_missing = false;
    EACH_ROW is_missing |= is_blank(x->at[i]);
    if (!is_missing) break;
    peek_column(x, place, columns, col);
  }
  Column copy;
  EACH_ROW copy.at[i] = x->at[i];
  return copy;
}

INLINED void post_column(Column x, Place place, Board columns, int col) {
  const Board own = own_rows_of(columns, place, col);
  EACH_ROW_INSIDE(place) post(own + i * GROUP, x.at[i]);
}

// Subtracts x times a row from the tile. In a step of its own, the tile also drops its first column. So the
// next is always the first, and no variable index moves the tile out of the registers.
INLINED void update_tile(Column* tile, bool is_own, Column x, const local value* row) {
  UNROLLED(j, WIDTH) {
    if (j >= is_own) EACH_ROW tile[j - is_own].at[i] = tile[j].at[i] - times(x.at[i], row[j]);
  }
}

// The column of the strip that stands at place j of the tile.
INLINED int column_at(int j, int step, int left) { return max(step, left) + j; }

// Posts the lines with the numbers `own` and `also_own`, and fetches the others. A number may be -1.
INLINED void exchange_lines(local value* lines, int count, int own, int also_own, Board board) {
  const int item = get_local_id(0), posted = item < LINE ? own * LINE + item : (also_own - 1) * LINE + item;
  if (item < (also_own < 0 ? LINE : 2 * LINE)) post(board + posted, lines[posted]);
  _Pragma("unroll 1") for (int index = item; index < count * LINE; index += GROUP) {
    if (index / LINE != own && index / LINE != also_own) lines[index] = await(board + index);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

// The board starts with the lines. A stack has one more than tiles for each step.
INLINED Board lines_of(Board board, Place place, int cols, int left, int step) {
  return board + (left / WIDTH * cols + step) * (place.levels + 1) * LINE;
}

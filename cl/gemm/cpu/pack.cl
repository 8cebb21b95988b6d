// Copies blocks of a and b into local memory, in the order that the register tile reads them.

// A block of an operand, seen as its columns. One of the two steps is 1.
typedef struct {
  const global input* first;
  long row_step;
  long col_step;
  int rows;
  int cols;
  bool conjugated;
} Block;

// The hardware's prefetcher starts anew in each column, and most are too short for it.
#define COLS_AHEAD 8

// The position of a packed column's vector v. The columns are cut into panels of PANEL_VECTORS.
INLINED int packed_at(uint v, int panel_step) { return v / PANEL_VECTORS * panel_step + v % PANEL_VECTORS; }

INLINED vec conjugated_if(bool wanted, vec x) { return wanted ? conjugates(x) : x; }

INLINED void pack_columns(Block block, local vec* to, int col_step, int panel_step) {
  const int whole = block.rows / LANES, rest = block.rows % LANES;
  ROLLED for (int col = 0; col < block.cols; ++col, to += col_step) {
    const global input* from = block.first + col * block.col_step;
    ROLLED for (int v = 0; v < whole; ++v, from += LANES) {
      fetch_early(from + COLS_AHEAD * block.col_step);
      to[packed_at(v, panel_step)] = conjugated_if(block.conjugated, load_input(from));
    }
    if (rest > 0) to[packed_at(whole, panel_step)] = conjugated_if(block.conjugated, load_few(from, rest));
  }
}

// Fills whole squares of LANES x LANES, so `to` needs room for the columns rounded up.
INLINED void pack_rows(Block block, local vec* to, int col_step, int panel_step) {
  ROLLED for (int row = 0; row < block.rows; row += LANES) {
    const int rows = least(LANES, block.rows - row);
    local vec* into = to + packed_at(row / LANES, panel_step);
    ROLLED for (int col = 0; col < block.cols; col += LANES) {
      const global input* from = block.first + row * block.row_step + col;
      vec square[LANES];
      if (rows == LANES && col + LANES <= block.cols) {
        UNROLLED for (int i = 0; i < LANES; ++i, from += block.row_step) {
          square[i] = load_input(from);
          fetch_early(from + LANES * block.row_step);
        }
      } else {
        // The last row stands in for the missing ones.
        UNROLLED for (int i = 0; i < LANES; ++i, from += i < rows ? block.row_step : 0) {
          square[i] = load_few(from, least(LANES, block.cols - col));
        }
      }
      transpose(square);
      UNROLLED for (int i = 0; i < LANES; ++i, into += col_step)* into =
          conjugated_if(block.conjugated, square[i]);
    }
  }
}

// The steps count vectors.
SEPARATE void pack(const Block* block, local vec* to, int col_step, int panel_step) {
  if (block->row_step == 1) {
    pack_columns(*block, to, col_step, panel_step);
  } else {
    pack_rows(*block, to, col_step, panel_step);
  }
}

// The register tile: up to PANEL_VECTORS vectors of a column, by TILE_COLS columns.

// A complex column takes two sets of sums, for the real and the imaginary part of b.
#define SUM_COLS 6
#define TILE_COLS (SUM_COLS / PARTS)
#define PANEL_ROWS (PANEL_VECTORS * LANES)
// One vector more than a packed column of b needs, so that the columns fall into different cache sets.
#define B_STEP (MAX_DEPTH / LANES + 1)
#define UNROLL 4
#define STEPS_AHEAD 8

// Where sums go: to = alpha * sums + beta * to, in the elements whose row - col is from band.x to band.y.
typedef struct {
  global value* first;
  long col_step;
  value alpha;
  value beta;
  long2 band;
} Target;

INLINED Target moved(Target target, int row, int col) {
  target.first += row + col * target.col_step;
  target.band -= row - col;
  return target;
}

// The rows, from x up to y, in which `cols` columns from `col` meet the band.
INLINED int2 rows_in_band(long2 band, int col, int cols, int rows) {
  const long begin = col + band.x, end = col + cols + band.y;
  return (int2)(begin < 0 ? 0 : begin < rows ? begin : rows, end < 0 ? 0 : end < rows ? end : rows);
}

INLINED void add_step(vec sums[SUM_COLS][PANEL_VECTORS], int vectors, const local vec* a,
                      const local real* b) {
  fetch_soon(a + STEPS_AHEAD * PANEL_VECTORS);  // a streams in from the second-level cache
  UNROLLED for (int j = 0; j < SUM_COLS; ++j) {
    const real factor = b[j / PARTS * B_STEP * WIDTH + j % PARTS];
    UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v) {
      if (v < vectors) sums[j][v] += a[v] * factor;
    }
  }
}

// `vectors` is a constant at each call, so that the sums stay in registers.
INLINED void multiply_panels(vec product[TILE_COLS][PANEL_VECTORS], int vectors, const local vec* a,
                             const local real* b, int depth, const global input* upcoming) {
  vec sums[SUM_COLS][PANEL_VECTORS];
  UNROLLED for (int j = 0; j < SUM_COLS; ++j) {
    UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v) sums[j][v] = 0;
  }
  ROLLED for (; depth >= UNROLL; depth -= UNROLL, upcoming += UNROLL) {
    fetch_early(upcoming);
    UNROLLED for (int i = 0; i < UNROLL; ++i, a += PANEL_VECTORS, b += PARTS) add_step(sums, vectors, a, b);
  }
  ROLLED for (; depth > 0; --depth, a += PANEL_VECTORS, b += PARTS) add_step(sums, vectors, a, b);
  UNROLLED for (int j = 0; j < TILE_COLS; ++j) {
    UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v) {
#if COMPLEX
      if (v < vectors) product[j][v] = sums[2 * j][v] + times_i(sums[2 * j + 1][v]);
#else
      if (v < vectors) product[j][v] = sums[j][v];
#endif
    }
  }
}

// The target's tile then arrives while its sums are being made.
INLINED void fetch_tile(Target target) {
  const global char* column = (const global char*)target.first;
  UNROLLED for (int j = 0; j < TILE_COLS; ++j, column += target.col_step * sizeof(value)) {
    UNROLLED for (int byte = 0; byte < PANEL_VECTORS * sizeof(vec); byte += CACHE_LINE)
        fetch_soon(column + byte);
    fetch_soon(column + PANEL_VECTORS * sizeof(vec) - 1);  // an unaligned column reaches into one more line
  }
}

INLINED void update_vector(global value* to, vec product, value alpha, value beta) {
  vec result = scaled(alpha, product);
  if (!is_zero(beta)) result += scaled(beta, load_vec(0, (global real*)to));
  store_vec(result, 0, (global real*)to);
}

INLINED void update_few(global value* to, vec product, int count, value alpha, value beta) {
  lanes result = {scaled(alpha, product)};
#ifdef load_words
  const int words = count * (WORDS / LANES);
  if (!is_zero(beta)) result.whole += scaled(beta, as_vec(load_words(to, words)));
  store_words(result.whole, to, words);
#else
  ROLLED for (int i = 0; i < count; ++i) to[i] =
      is_zero(beta) ? result.lane[i] : result.lane[i] + times(beta, to[i]);
#endif
}

INLINED void whole_tile(Target target, const local vec* a, const local real* b, int depth,
                        const global input* upcoming) {
  vec product[TILE_COLS][PANEL_VECTORS];
  multiply_panels(product, PANEL_VECTORS, a, b, depth, upcoming);
  global value* to = target.first;
  UNROLLED for (int j = 0; j < TILE_COLS; ++j, to += target.col_step) {
    UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v)
        update_vector(to + v * LANES, product[j][v], target.alpha, target.beta);
  }
}

// Up to two vectors of rows. Narrower register tiles than the whole one serve all edges, to keep the code
// small.
INLINED void edge_tile(Target target, const local vec* a, const local real* b, int depth,
                       const global input* upcoming, int rows, int cols) {
  vec product[TILE_COLS][PANEL_VECTORS];
  if (rows > LANES) {
    multiply_panels(product, 2, a, b, depth, upcoming);
  } else {
    multiply_panels(product, 1, a, b, depth, upcoming);
  }
  global value* to = target.first;
  ROLLED for (int j = 0; j < cols; ++j, to += target.col_step) {
    const int2 wanted = rows_in_band(target.band, j, 1, rows);
    if (wanted.x > 0) {
      ROLLED for (int i = wanted.x; i < wanted.y; ++i) {
        const value result = times(target.alpha, ((value*)product[j])[i]);
        to[i] = is_zero(target.beta) ? result : result + times(target.beta, to[i]);
      }
      continue;
    }
    const int whole = wanted.y / LANES, rest = wanted.y % LANES;
    UNROLLED for (int v = 0; v < 2; ++v) {
      if (v < whole) update_vector(to + v * LANES, product[j][v], target.alpha, target.beta);
    }
    if (rest > 0) update_few(to + whole * LANES, product[j][whole], rest, target.alpha, target.beta);
  }
}

// Multiplies a packed block of a by a packed strip of b. Meanwhile each register tile fetches one column of
// the next strip. A row-major strip is left alone: a page for each fetch costs more than it saves.
SEPARATE void multiply_packed(const Target* target, const local vec* a, int panel_step, const local vec* b,
                              int rows, int cols, int depth, const Block* next_strip) {
  const Target block = *target;
  const int turns = next_strip->row_step == 1 ? next_strip->cols : 0;
  int turn = 0;
  ROLLED for (int col = 0; col < cols; col += TILE_COLS, b += TILE_COLS * B_STEP) {
    const int2 wanted = rows_in_band(block.band, col, TILE_COLS, rows);
    ROLLED for (int row = wanted.x / (2 * LANES) * (2 * LANES); row < wanted.y;) {
      const Target tile = moved(block, row, col);
      fetch_tile(tile);
      const global input* upcoming = next_strip->first + (turn < turns ? turn++ : 0) * next_strip->col_step;
      const local vec* panel = a + packed_at(row / LANES, panel_step);
      const bool is_in_band = tile.band.x <= 1 - TILE_COLS && tile.band.y >= PANEL_ROWS - 1;
      if (is_in_band && row % PANEL_ROWS == 0 && row + PANEL_ROWS <= rows && col + TILE_COLS <= cols) {
        whole_tile(tile, panel, (const local real*)b, depth, upcoming);
        row += PANEL_ROWS;
      } else {
        edge_tile(tile, panel, (const local real*)b, depth, upcoming, least(2 * LANES, rows - row),
                  least(TILE_COLS, cols - col));
        row += 2 * LANES;
      }
    }
  }
}

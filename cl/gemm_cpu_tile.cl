// The register tile: up to PANEL_VECTORS vectors of a column, by TILE_COLS columns.

// A complex column takes two sets of sums, for the real and the imaginary part of b.
#define SUM_COLS 6
#define UNROLL 4
#define TILE_COLS (SUM_COLS / PARTS)
#define PANEL_ROWS (PANEL_VECTORS * LANES)
// One vector more than a column needs, so that the columns fall into different cache sets.
#define B_STEP (MAX_DEPTH / LANES + 1)

// Where sums go: to = alpha * sums + beta * to.
typedef struct {
  global value* first;
  long col_step;
  value alpha;
  value beta;
} Target;

INLINED void add_step(vec sums[SUM_COLS][PANEL_VECTORS], int vectors, const local vec* a,
                      const local real* b) {
  UNROLLED for (int j = 0; j < SUM_COLS; ++j) {
    const real factor = b[j / PARTS * B_STEP * WIDTH + j % PARTS];
    UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v) {
      if (v < vectors) sums[j][v] += a[v] * factor;
    }
  }
}

// `vectors` is a constant at each call, so that the sums stay in registers. Memory that is needed later is
// asked for in small doses: a burst would take all the buffers through which the panel of a arrives.
INLINED void multiply_panels(vec product[TILE_COLS][PANEL_VECTORS], int vectors, const local vec* a,
                             const local real* b, int depth, const global value* next_target, long col_step,
                             Lookahead* ahead) {
  vec sums[SUM_COLS][PANEL_VECTORS];
  UNROLLED for (int j = 0; j < SUM_COLS; ++j) {
    UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v) sums[j][v] = 0;
  }
  const int stretch = pieces(depth, TILE_COLS * UNROLL) * UNROLL;
  ROLLED for (int j = 0; j < TILE_COLS; ++j, next_target += col_step) {
    UNROLLED for (int byte = 0; byte < PANEL_VECTORS * sizeof(vec); byte += CACHE_LINE) {
      prefetch_to_l2((const global char*)next_target + byte);
    }
    look_ahead(ahead);
    const int steps = least(stretch, depth & -UNROLL);
    depth -= steps;
    ROLLED for (int step = 0; step < steps; step += UNROLL) {
      UNROLLED for (int i = 0; i < UNROLL; ++i, a += PANEL_VECTORS, b += PARTS) add_step(sums, vectors, a, b);
    }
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

INLINED void update_vector(global value* to, vec product, value alpha, value beta) {
  vec result = scaled(alpha, product);
  if (!is_zero(beta)) result += scaled(beta, load_vec(0, (global real*)to));
  store_vec(result, 0, (global real*)to);
}

INLINED void update(global value* to, const Target* target, vec product[TILE_COLS][PANEL_VECTORS], int rows,
                    int cols) {
  const value alpha = target->alpha, beta = target->beta;
  const long col_step = target->col_step;
  ROLLED for (int j = 0; j < cols; ++j, to += col_step) {
    if (rows == PANEL_ROWS) {
      UNROLLED for (int v = 0; v < PANEL_VECTORS; ++v)
          update_vector(to + v * LANES, product[j][v], alpha, beta);
      continue;
    }
    int i = 0;
    ROLLED for (; i + LANES <= rows; i += LANES) update_vector(to + i, product[j][i / LANES], alpha, beta);
    ROLLED for (; i < rows; ++i) {
      const value result = times(alpha, ((const value*)product[j])[i]);
      to[i] = is_zero(beta) ? result : result + times(beta, to[i]);
    }
  }
}

// Multiplies a packed block of a by a packed strip of b, and meanwhile fetches the next strip.
SEPARATE void multiply_packed(const Target* target, const local vec* a, const local vec* b, int rows,
                              int cols, int depth, const Block* next_strip) {
  Lookahead ahead = start_lookahead(next_strip, pieces(rows, PANEL_ROWS) * cols);
  const long col_step = target->col_step;
  ROLLED for (int col = 0; col < cols; col += TILE_COLS) {
    const local real* b_panel = (const local real*)(b + col * B_STEP);
    global value* const top = target->first + col * col_step;
    int tile_rows;
    ROLLED for (int row = 0; row < rows; row += tile_rows) {
      const local vec* a_panel = packed_at((local vec*)a, depth * PANEL_VECTORS, row / LANES);
      vec product[TILE_COLS][PANEL_VECTORS];
      const global value* next =
          row + PANEL_ROWS < rows ? top + row + PANEL_ROWS : top + TILE_COLS * col_step;
      tile_rows = least(PANEL_ROWS, rows - row);
      if (tile_rows > PANEL_ROWS - LANES) {
        multiply_panels(product, PANEL_VECTORS, a_panel, b_panel, depth, next, col_step, &ahead);
      } else if (PANEL_VECTORS > 2 && tile_rows > LANES) {
        tile_rows = least(tile_rows, 2 * LANES);
        multiply_panels(product, 2, a_panel, b_panel, depth, next, col_step, &ahead);
      } else {
        multiply_panels(product, 1, a_panel, b_panel, depth, next, col_step, &ahead);
      }
      update(top + row, target, product, tile_rows, least(TILE_COLS, cols - col));
    }
  }
}

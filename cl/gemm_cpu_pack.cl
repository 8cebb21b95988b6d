// Copies blocks of a and b into local memory, in the order that the register tile reads them.
#ifndef MP
#define MP 16
#define PD 4
#endif

// A block of an operand, seen as lines. Packed, each line runs along the lanes of its vectors.
typedef struct {
  const global input* first;
  long element_step;  // one of the two steps is 1
  long line_step;
  int length;
  int lines;
  bool conjugated;
} Block;

// Vector v of a packed line. The lines are cut into panels that are PANEL_VECTORS wide.
INLINED local vec* packed_at(local vec* line, int panel_step, uint v) {
  return line + v / PANEL_VECTORS * panel_step + v % PANEL_VECTORS;
}

SEPARATE void pack(const Block* source, local vec* to, int line_step, int panel_step) {
  const Block block = *source;
  const int vectors = block.length / LANES;
  const bool conjugated = COMPLEX && block.conjugated;
  int lines = block.lines;
  if (block.element_step == 1) {
    ROLLED for (int line = 0; line < lines; ++line) {
      const global input* from = block.first + line * block.line_step;
      ROLLED for (int v = 0; v < vectors; ++v, from += LANES) {
        // The hardware's prefetcher starts anew on each line, and most lines are too short for it.
        prefetch_to_l2(from + PD * block.line_step);
        const vec x = load_input(from);
        *packed_at(to + line * line_step, panel_step, v) = conjugated ? conjugates(x) : x;
      }
    }
  } else {
    lines -= lines % LANES;
    ROLLED for (int v = 0; v < vectors; ++v) {
      ROLLED for (int line = 0; line < lines; line += LANES) {
        const global input* from = block.first + v * LANES * block.element_step + line;
        vec square[LANES];
        UNROLLED for (int i = 0; i < LANES; ++i, from += block.element_step) {
          square[i] = load_input(from);
          prefetch_to_l2(from + LANES * block.element_step);
        }
        transpose(square);
        local vec* into = packed_at(to + line * line_step, panel_step, v);
        UNROLLED for (int i = 0; i < LANES; ++i) {
          into[i * line_step] = conjugated ? conjugates(square[i]) : square[i];
        }
      }
    }
  }

  // The edges go element by element, since memory beyond them may not be read.
  ROLLED for (int line = vectors * LANES < block.length ? 0 : lines; line < block.lines; ++line) {
    ROLLED for (int v = line < lines ? vectors : 0; v * LANES < block.length; ++v) {
      const global input* from = block.first + line * block.line_step + v * LANES * block.element_step;
      local vec* into = packed_at(to + line * line_step, panel_step, v);
      const int count = least(LANES, block.length - v * LANES);
      *into = 0;
      ROLLED for (int i = 0; i < count; ++i) {
        const value x = from_input(from[i * block.element_step]);
        ((local value*)into)[i] = conjugated ? conjugate(x) : x;
      }
    }
  }
}

// Walks through the cache lines of a block that will be packed next.
typedef struct {
  const global char* run;  // a contiguous piece of the block
  long run_step;
  int run_bytes;
  int runs_left;
  int position;
  int pace;  // cache lines for each call of look_ahead
} Lookahead;

INLINED Lookahead start_lookahead(const Block* block, int calls) {
  const bool along_lines = block->element_step == 1;
  Lookahead ahead;
  ahead.run = (const global char*)block->first;
  ahead.run_step = (along_lines ? block->line_step : block->element_step) * (long)sizeof(input);
  ahead.run_bytes = (along_lines ? block->length : block->lines) * (int)sizeof(input);
  if (((size_t)ahead.run | ahead.run_step) % CACHE_LINE != 0) ahead.run_bytes += CACHE_LINE - 1;
  ahead.runs_left = along_lines ? block->lines : block->length;
  ahead.position = 0;
  ahead.pace = least(pieces(ahead.runs_left * pieces(ahead.run_bytes, CACHE_LINE), calls), MP);
  return ahead;
}

INLINED void look_ahead(Lookahead* ahead) {
  ROLLED for (int i = 0; i < ahead->pace && ahead->runs_left > 0; ++i) {
    prefetch_to_l2(ahead->run + ahead->position);
    ahead->position += CACHE_LINE;
    if (ahead->position >= ahead->run_bytes) {
      ahead->position = 0;
      ahead->run += ahead->run_step;
      --ahead->runs_left;
    }
  }
}

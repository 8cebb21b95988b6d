// What the NVIDIA kernels share. With PORTABLE, it has no PTX for the types of 32 bits or more.
#include "common/elements.cl"
#include "gemm/verdicts.cl"

#define INLINE inline __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
#define NO_UNROLL _Pragma("unroll 1")

#define SIXTEEN_BITS (INPUT == FLOAT16 || INPUT == BFLOAT16)
#define NARROW_OUTPUT (SIXTEEN_BITS && OUTPUT == INPUT)

// What the tensor cores call the input type, where they do not take it as double.
#if INPUT == FLOAT16
#define PTX_INPUT "f16"
#elif INPUT == BFLOAT16
#define PTX_INPUT "bf16"
#else
#define PTX_INPUT "tf32"
#endif

// The parameters that describe one operand. Each counts elements.
#define MATRIX(type, name) global type *name, long name##_offset, long name##_leading, long name##_batch
#define GEMM_PARAMETERS                                                                               \
  int m, int n, int k, int split_depth, int lowest, int highest, value alpha, MATRIX(const input, a), \
      MATRIX(const input, b), value beta, MATRIX(output, c)

// With TRIANGLE, only the elements of c whose row - col is from `lowest` to `highest` are read and written.
#if TRIANGLE
#define IN_BAND(diagonal) (lowest <= (diagonal) && (diagonal) <= highest)
#define MISSES_BAND(task) (task.row - task.col + TILE_M <= lowest || task.row - task.col - TILE_N >= highest)
#else
#define IN_BAND(diagonal) true
#define MISSES_BAND(task) false
#endif

INLINE uint shared_address(const local void* pointer) { return (uint)(size_t)pointer; }

// Hides a pointer's step from the compiler, which would otherwise keep all its multiples in registers.
INLINE long opaque(long step) {
#if !PORTABLE
  asm volatile("" : "+l"(step));
#endif
  return step;
}

// One group's share of the work. The sum over k may be cut into splits, and each has a c of its own.
typedef struct {
  int row, col, depth;  // where it starts
  int depths;           // how far it goes along k
  uint batch;
  uint result;  // counts over the splits, then over the batch
} Task;

// Tiles go down bands of `band` tile rows, so that those running together share their panels in the L2 cache.
INLINE Task find_task(uint index, int m, int n, int k, int split_depth, int tile_m, int tile_n, uint band) {
  const uint down = (m + tile_m - 1) / tile_m, across = (n + tile_n - 1) / tile_n;
  const uint splits = (uint)(k - 1) / split_depth + 1, tile = index % (down * across);
  const uint top = tile / (band * across) * band, height = min(band, down - top), rest = tile - top * across;
  Task task;
  task.row = (top + rest % height) * tile_m;
  task.col = rest / height * tile_n;
  task.result = index / (down * across);
  task.batch = task.result / splits;
  task.depth = task.result % splits * split_depth;
  task.depths = min(split_depth, k - task.depth);
  return task;
}

// The hardware rounds to the 16-bit types in one instruction.
INLINE output rounded(value x) {
#if NARROW_OUTPUT
  output bits;
  asm("cvt.rn." PTX_INPUT ".f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
#else
  return x;
#endif
}

// It also widens half. For bfloat16 a shift does.
INLINE value widened(output bits) {
#if OUTPUT == FLOAT16
  value x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
#else
  return from_output(bits);
#endif
}

// What all kernels on batches share. A batch's layout holds an offset, a step down, a step across, and the
// step to the next member.
#include "common/elements.cl"
#include "common/segments.cl"

long place(long4 layout, long member, long row, long col) {
  return layout.x + row * layout.y + col * layout.z + member * layout.w;
}
value conjugate_if(bool condition, value x) { return condition ? conjugate(x) : x; }

#if COMPLEX
real real_of(value x) { return x.x; }
#else
real real_of(value x) { return x; }
#endif

bool fails_as_lu_pivot(value x) { return !(parts_of(x) + parts_of(x - x) > 0); }  // 0, or not finite
bool fails_as_cholesky_pivot(real x) { return !(x > 0 && x < INFINITY); }

// A panel starts at column `first` of its matrix. `failed` is its own first failing column plus 1, or 0.
void report(global long* info, long first, int failed) {
  if (first == 0 || (failed > 0 && *info == 0)) *info = failed > 0 ? first + failed : 0;
}

// Factors a panel in place. A pivot that is not positive stays on the diagonal.
#define CHOLESKY_PARAMETERS                                                                     \
  long count, int rows, int cols, long first, global value *a, long4 layout, global long *info, \
      long4 info_layout

// Factors `source` into a, which may be the same. The pivots count from `first`. A zero pivot leaves its
// column as it is.
#define LU_PARAMETERS                                                                               \
  long count, int rows, int cols, long first, int conjugates, const global value *source,           \
      long4 source_layout, global value *a, long4 layout, global long *pivots, long4 pivots_layout, \
      global long *info, long4 info_layout

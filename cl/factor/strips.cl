// What the kernels that factor a strip share. A strip is some columns of a panel, from their diagonal down,
// and is column-major.
#include "common/elements.cl"
#include "common/segments.cl"

#define ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

#if COMPLEX
real real_of(value x) { return x.x; }
#else
real real_of(value x) { return x; }
#endif

// For the choice of a pivot. A NaN must win, or it might never reach the diagonal.
real rank_of(value x) { return isnan(parts_of(x)) ? INFINITY : parts_of(x); }

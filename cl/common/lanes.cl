// How a work-item of a memory-bound kernel takes several elements at once.
//   GROUP  work-items in a group: 1 on a CPU, and otherwise a power of two
//   LANES  elements that a work-item takes at once, GROUP apart: a CPU's vectors, or a GPU's loads in flight
#define INLINED __attribute__((always_inline))
#define UNROLLED(i, count) _Pragma("unroll") for (int i = 0; i < (count); ++i)
// A required group size would make NVIDIA's assembler ignore the host's limit on registers.
#ifdef LIMITS_REGISTERS
#define GROUP_KERNEL kernel
#else
#define GROUP_KERNEL kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
#endif
#define EACH_LANE UNROLLED(lane, LANES)
// For a loop around EACH_LANE. A CPU's compiler would otherwise make vectors across its turns, by gathering.
#if GROUP == 1
#define LANE_BY_LANE _Pragma("clang loop vectorize(disable) interleave(disable)") for
#else
#define LANE_BY_LANE for
#endif

// What the lanes of a warp do together, on NVIDIA's compute capability 8.0 and later. All 32 must take part.
#include "factor/strips.cl"

INLINED uint largest_word_in_warp(uint word) {
  asm volatile("redux.sync.max.u32 %0, %0, 0xffffffff;" : "+r"(word));
  return word;
}

// The value of the lane whose number differs in the bits of `reach`.
INLINED uint word_from_lane(uint word, int reach) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, 0xffffffff;" : "+r"(word) : "r"(reach));
  return word;
}

INLINED real part_from_lane(real x, int reach) {
#if DOUBLE
  return as_double((uint2)(word_from_lane(as_uint2(x).x, reach), word_from_lane(as_uint2(x).y, reach)));
#else
  return as_float(word_from_lane(as_uint(x), reach));
#endif
}

INLINED value from_lane(value x, int reach) {
#if COMPLEX
  return (value)(part_from_lane(x.x, reach), part_from_lane(x.y, reach));
#else
  return part_from_lane(x, reach);
#endif
}

INLINED void meet_warp(void) { asm volatile("bar.warp.sync 0xffffffff;" ::: "memory"); }

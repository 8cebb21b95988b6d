// A board is global memory through which work-groups pass values to each other. Without WAITS, a work-item
// only reads what it has posted itself.
//
// With WAITS, an earlier launch sets all bits of the board. No posted value looks like that, so a value is
// its own flag, and no fence is needed.
#include "factor/strips.cl"

#if WAITS
#include "factor/waits_nvidia.cl"

typedef volatile global value* Board;

#if DOUBLE
bool is_blank_part(real x) { return as_uint2(x).y == UINT_MAX; }
real not_blank(real x) { return as_double((uint2)(as_uint2(x).x, min(as_uint2(x).y, UINT_MAX - 1))); }
#else
bool is_blank_part(real x) { return as_uint(x) == UINT_MAX; }
real not_blank(real x) { return as_float(min(as_uint(x), UINT_MAX - 1)); }
#endif

#if COMPLEX
bool is_blank(value x) { return is_blank_part(x.x) || is_blank_part(x.y); }
void post(Board place, value x) { *place = (value)(not_blank(x.x), not_blank(x.y)); }
#else
bool is_blank(value x) { return is_blank_part(x); }
void post(Board place, value x) { *place = not_blank(x); }
#endif

INLINED void fence_device(void) { asm volatile("membar.gl;" ::: "memory"); }

INLINED void make_blank(Board board, long count) {
  const long words = count_parts(count * sizeof(value), 16);
  for (long word = get_global_id(0); word < words; word += get_global_size(0))
    ((global uint4*)board)[word] = UINT_MAX;
}
#else
typedef global value* Board;

bool is_blank(value x) { return false; }
void post(Board place, value x) { *place = x; }
void count_poll(uint* polls) {}
void fence_device(void) {}
void make_blank(Board board, long count) {}
#endif

INLINED value await(Board place) {
  value x = *place;
  for (uint polls = 0; is_blank(x); count_poll(&polls)) x = *place;
  return x;
}

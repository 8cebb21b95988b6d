// The start of every expression's program. src/kernels/expression/source.cpp puts the parts together, and
// describes the macros that it defines.
//
// A value is a pack of WIDTH elements: a vector on a CPU, and otherwise one. For each type T that memory
// holds:
//   T_cell, T_pack    an element and a pack as they lie in memory
//   T_widen, T_narrow from such a pack to a value and back, conjugating if their second argument says so
#pragma OPENCL FP_CONTRACT OFF
#include "common/lanes.cl"

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
// T_name. It does not go through JOIN, which could then not be used again in what that name stands for.
#define OF_(T, suffix) T##suffix
#define OF(T, name) OF_(T, _##name)

#if WIDTH == 1
#define PACK(name) name
#define CONVERT(type, x) (type)(x)
#else
#define PACK(name) JOIN(name, WIDTH)
#define CONVERT(type, x) PACK(convert_##type)(x)
#endif

// As OpenCL's comparisons give it: true is 1 in a scalar, and -1 in a vector.
typedef PACK(int) condition;
#define condition_mask(c) (c)

typedef float f32_cell, f32_part;
typedef PACK(float) f32, f32_pack;
#define f32_widen(x, conjugates) (x)
#define f32_narrow(x, conjugates) (x)
#define f32_number(word) (f32) as_float((int)(word))
#define f32_convert(x) CONVERT(float, x)
#define f32_mask(c) (c)
#define f32_bits PACK(as_int)
#define f32_from_bits PACK(as_float)
#define f32_abs fabs
#define f32_isnan(x) ((x) != (x))
#define f32_lowest (-INFINITY)
#define f32_highest INFINITY

#if USES_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double f64_cell, f64_part;
typedef PACK(double) f64, f64_pack;
#define f64_widen(x, conjugates) (x)
#define f64_narrow(x, conjugates) (x)
#define f64_number(word) (f64) as_double(word)
#define f64_convert(x) CONVERT(double, x)
#define f64_mask(c) CONVERT(long, c)
#define f64_bits PACK(as_long)
#define f64_from_bits PACK(as_double)
#define f64_abs fabs
#define f64_isnan f32_isnan
#define f64_lowest f32_lowest
#define f64_highest f32_highest
#endif

typedef long i64_cell;
typedef PACK(long) i64, i64_pack;
#define i64_widen(x, conjugates) (x)
#define i64_narrow(x, conjugates) (x)
#define i64_number(word) (i64)(word)
#define i64_mask(c) CONVERT(long, c)
#define i64_bits(x) (x)
#define i64_from_bits(x) (x)
#define i64_abs(x) PACK(as_long)(abs(x))
#define i64_isnan(x) (i64)0
#define i64_lowest LONG_MIN
#define i64_highest LONG_MAX
// convert_long_sat would do, but Mesa gets it wrong beyond 32 bits.
#define i64_convert(x)                                       \
  (i64_mask(CONVERT(int, (x) >= 0x1p63f))    ? (i64)LONG_MAX \
   : i64_mask(CONVERT(int, (x) <= -0x1p63f)) ? (i64)LONG_MIN \
   : i64_mask(CONVERT(int, (x) != (x)))      ? (i64)0        \
                                             : CONVERT(long, x))

#if USES_16_BITS
#include "common/float16.cl"
typedef ushort f16_cell, b16_cell;
typedef bits16 f16_pack, b16_pack;
#define f16_widen(x, conjugates) from_half(x)
#define f16_narrow(x, conjugates) to_half(x)
#define b16_widen(x, conjugates) from_bfloat16(x)
#define b16_narrow(x, conjugates) to_bfloat16(x)
#endif

#include "expression/real.cl"
#if USES_uniform
#include "expression/random.cl"
#endif

// Every kernel's first argument is `plan`. The kernels run over three axes x, y and z, which the host has
// chosen from the rows, the columns and the members of a batch.
#define EXTENT_X plan.s0
#define EXTENT_Y plan.s1
#define EXTENT_Z plan.s2
#define IS_CONJUGATED(input) (plan.s3 >> (input)&1)
#define IS_OUTPUT_CONJUGATED plan.s4
#define DIVISOR plan.s5

// A layout holds the steps along the three axes, and in w the offset.
INLINED long offset_at(long4 layout, long x, long y, long z) {
  return layout.w + x * layout.x + y * layout.y + z * layout.z;
}

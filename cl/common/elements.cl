// The element types, in OpenCL C 1.1. INPUT and OUTPUT hold ElementType numbers.
//   input, output  what memory holds
//   value          what arithmetic uses: float for the 16-bit types, and a pair for the complex ones
//   real           a component of value
// The 16-bit types convert by integer arithmetic: that needs no cl_khr_fp16, and Clover cannot build
// vload_half.
#define FLOAT32 0
#define FLOAT64 1
#define COMPLEX64 2
#define COMPLEX128 3
#define FLOAT16 4
#define BFLOAT16 5
#define COMPLEX (INPUT == COMPLEX64 || INPUT == COMPLEX128)
#define DOUBLE (INPUT == FLOAT64 || INPUT == COMPLEX128)

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#else
#define REAL float
#endif
typedef REAL real;

#if COMPLEX
typedef JOIN(REAL, 2) value;
value times(value a, value b) { return (value)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }
value conjugate(value a) { return (value)(a.x, -a.y); }
bool is_zero(value a) { return a.x == 0 && a.y == 0; }
#else
typedef real value;
value times(value a, value b) { return a * b; }
value conjugate(value a) { return a; }
bool is_zero(value a) { return a == 0; }
#endif

#if INPUT == FLOAT16
typedef ushort input;
value from_input(input bits) {
  const uint magnitude = bits & 0x7fffu;
  const uint wide = magnitude < 0x400u ? as_uint((float)magnitude * 0x1p-24f)
                                       : (magnitude << 13) + ((magnitude < 0x7c00u ? 112u : 224u) << 23);
  return as_float((bits & 0x8000u) << 16 | wide);
}
input to_input(value x) {
  const uint magnitude = as_uint(x) & 0x7fffffffu;
  uint narrow = (magnitude - (112u << 23) + 0xfffu + (magnitude >> 13 & 1)) >> 13;
  // Adding 0.5 rounds to the spacing of the subnormals.
  if (magnitude < 0x38800000u) narrow = as_uint(as_float(magnitude) + 0.5f) - 0x3f000000u;
  if (magnitude >= 0x47800000u) narrow = magnitude > 0x7f800000u ? 0x7e00u : 0x7c00u;
  return (input)((as_uint(x) >> 16 & 0x8000u) | narrow);
}
#elif INPUT == BFLOAT16
typedef ushort input;
value from_input(input bits) { return as_float((uint)bits << 16); }
input to_input(value x) {
  const uint bits = as_uint(x);
  const bool is_nan = (bits & 0x7fffffffu) > 0x7f800000u;
  return (input)((is_nan ? bits | 0x400000u : bits + 0x7fffu + (bits >> 16 & 1)) >> 16);
}
#else
typedef value input;
value from_input(input x) { return x; }
input to_input(value x) { return x; }
#endif

#if OUTPUT == INPUT
typedef input output;
value from_output(output x) { return from_input(x); }
output to_output(value x) { return to_input(x); }
#else
typedef value output;
value from_output(output x) { return x; }
output to_output(value x) { return x; }
#endif

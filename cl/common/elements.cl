// The element types, in OpenCL C 1.1. INPUT and OUTPUT hold ElementType numbers.
//   input, output  what memory holds
//   value          what arithmetic uses: float for the 16-bit types, and a pair for the complex ones
//   real           a component of value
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

#if INPUT == FLOAT16 || INPUT == BFLOAT16
#define PACK(name) name
#define CONVERT(type, x) (type)(x)
#include "common/float16.cl"
#undef PACK
#undef CONVERT
typedef ushort input;
value from_input(input bits) { return INPUT == FLOAT16 ? from_half(bits) : from_bfloat16(bits); }
input to_input(value x) { return INPUT == FLOAT16 ? to_half(x) : to_bfloat16(x); }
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

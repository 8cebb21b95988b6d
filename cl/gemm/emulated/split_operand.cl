// An operand as split.cl leaves it. A line is a row of a or a column of b. See docs/kernels/emulation.md.
//   LINE_BYTES  how far a box reaches along k: 64 or 128
//   PORTABLE    no PTX
// Work-groups have 256 work-items, except with wgmma.
#define TRIANGLE 1  // c may have a band
#include "gemm/nvidia/common.cl"

// Double becomes a byte for each modulus, and float a high and a low half. Each has a plane of its own.
#define PLANES (DOUBLE ? 16 : 2)
#define PARTS (COMPLEX ? 2 : 1)

// A work-item writes a piece of 16 bytes to each plane, and 16 pieces are a span. Within a span the terms are
// in another order than in the operand, which changes no sum.
#define PIECE_REALS (DOUBLE ? 16 : 8)
#define PIECE_TERMS (PIECE_REALS / PARTS)
#define SPAN_TERMS (16 * PIECE_TERMS)
#define SPAN_BYTES 256

// A plane consists of boxes of 128 lines, one after the other along k. Each is an image of local memory.
#define PLANE_BOX (128 * LINE_BYTES)
#define TILE_M 128
#define TILE_N (DOUBLE ? 256 : 128)

#define NO_TERM (1 << 30)

// What the guard and the final scaling know of a line. Its magnitudes are bytes, in a unit of its own.
typedef struct {
  int exponent;     // the line was multiplied by this power of two
  int first, last;  // its first and last term that is not zero, or NO_TERM and -1
  int verdict;      // what it adds to the verdicts of its squares
  float error;      // the most that rounding changed a term, in that unit; 0 if every term kept enough bits
  float sum;        // its 1-norm, in that unit
} Line;

// At least as many as the terms of their product that are not zero.
INLINE int shared_terms(int a_first, int a_last, int b_first, int b_last) {
  return min(a_last, b_last) - max(a_first, b_first) + 1;
}
// In a sum of no more terms, such as a triangular operand leaves, the errors of single terms would show.
#define SHORT_SUM 32

typedef struct {
  global uchar* planes;
  global uchar* magnitudes;  // line after line
  global Line* lines;
  long plane_bytes;
  int spans;
} SplitOperand;

INLINE int padded(int extent, int unit) { return (extent + unit - 1) / unit * unit; }

// `copies` is how many lines of a plane each line takes.
INLINE SplitOperand split_operand(const global uchar* memory, int lines, int copies, int k) {
  SplitOperand operand;
  operand.spans = (k + SPAN_TERMS - 1) / SPAN_TERMS;
  operand.plane_bytes = (long)lines * copies * operand.spans * SPAN_BYTES;
  operand.planes = (global uchar*)memory;
  operand.magnitudes = operand.planes + PLANES * operand.plane_bytes;
  operand.lines = (global Line*)(operand.magnitudes + (long)lines * operand.spans * SPAN_TERMS);
  return operand;
}

// A complex product is the real product of the matrix (re, -im; im, re) with the column (re; im). So eight
// rows of a take sixteen lines: first those for the real parts of c, then those for the imaginary parts.
INLINE SplitOperand split_a(const global uchar* memory, int m, int k) {
  return split_operand(memory, padded(m, TILE_M), PARTS, k);
}
INLINE SplitOperand split_b(const global uchar* memory, int n, int k) {
  return split_operand(memory, padded(n, TILE_N), 1, k);
}

// The place of a byte of a box. Pieces change places within a line, against bank conflicts.
INLINE uint in_box(uint line, uint byte) {
  const uint plain = line * LINE_BYTES + byte;
  return plain ^ plain / 128 % (LINE_BYTES / 16) * 16;
}

// The first box that holds a line.
INLINE global uchar* boxes_of(SplitOperand operand, int plane, uint line) {
  return operand.planes + plane * operand.plane_bytes +
         (long)(line / 128) * operand.spans * (128 * SPAN_BYTES);
}

INLINE global uint4* piece_at(SplitOperand operand, int plane, uint line, uint byte) {
  return (global uint4*)(boxes_of(operand, plane, line) + byte / LINE_BYTES * PLANE_BOX +
                         in_box(line % 128, byte % LINE_BYTES));
}

INLINE real power_of_two(int exponent) {
#if DOUBLE
  return as_double((long)(1023 + exponent) << 52);
#else
  return as_float((127 + exponent) << 23);
#endif
}

// The sum of the products of four unsigned bytes.
INLINE uint add_byte_products(uint a, uint b, uint sum) {
#if PORTABLE
  const uint4 products = convert_uint4(as_uchar4(a)) * convert_uint4(as_uchar4(b));
  return sum + products.x + products.y + products.z + products.w;
#else
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#endif
}

// On a CPU, unrolling these would only slow the build.
#if PORTABLE
#define EACH_PLANE(plane) NO_UNROLL for (int plane = 0; plane < PLANES; ++plane)
#else
#define EACH_PLANE(plane) UNROLLED(plane, PLANES)
#endif

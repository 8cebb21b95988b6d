// The blocks that one FP64 mma instruction multiplies. A block of a is BLOCK_M x BLOCK_K
// and one of b is BLOCK_K x 8. Each lane of a warp holds a few words of both, in the order of the
// instruction's operands.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SUM double

// A block is one or two steps of four reals deep. Float takes one, as widening needs the registers that this
// saves.
#define STEPS (INPUT == FLOAT32 ? 1 : 2)
#define BLOCK_M (COMPLEX ? 8 : 16)
#define BLOCK_N 8
#define BLOCK_K (COMPLEX ? 4 : 4 * STEPS)
typedef struct {
  double words[2 * STEPS];
} ABlock;
typedef struct {
  double words[STEPS];
} BBlock;

INLINE int a_start(uint lane) { return a_index(lane / 4, lane % 4); }
INLINE int b_start(uint lane) { return b_index(lane / 4, lane % 4); }

#if COMPLEX
// Flips the sign on the integer units, since the FP64 ones are busy.
INLINE double negated_if(double x, int flip) { return as_double(as_ulong(x) ^ (ulong)flip << 63); }

// A complex product is the real product of the matrix (re, -im; im, re) with the column (re; im).
INLINE ABlock read_a(const local input* from, int conjugated) {
  const input x = *from;
  const ABlock a = {{x.x, negated_if(x.y, conjugated), negated_if(x.y, conjugated ^ 1), x.x}};
  return a;
}

INLINE BBlock read_b(const local input* from, int conjugated) {
  const input x = *from;
  const BBlock b = {{x.x, negated_if(x.y, conjugated)}};
  return b;
}
#else
INLINE ABlock read_a(const local input* from, int conjugated) {
  ABlock a;
  UNROLLED(i, 2 * STEPS) a.words[i] = from[a_index(i % 2 * 8, i / 2 * 4)];
  return a;
}

INLINE BBlock read_b(const local input* from, int conjugated) {
  BBlock b;
  UNROLLED(i, STEPS) b.words[i] = from[b_index(0, i * 4)];
  return b;
}
#endif

INLINE void multiply_blocks(double* sums, ABlock a, BBlock b) {
#if CAPABILITY < 90
  UNROLLED(i, 2 * STEPS) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(sums[i % 2 * 2]), "+d"(sums[i % 2 * 2 + 1])
        : "d"(a.words[i]), "d"(b.words[i / 2]));
  }
#elif STEPS == 1
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a.words[0]), "d"(a.words[1]), "d"(b.words[0]));
#else
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64"
      " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a.words[0]), "d"(a.words[1]), "d"(a.words[2]), "d"(a.words[3]), "d"(b.words[0]), "d"(b.words[1]));
#endif
}

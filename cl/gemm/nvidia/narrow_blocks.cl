// As blocks.cl, for half, bfloat16 and TF32, which sum in float. A block of a is 16 rows by 32 bytes, and one
// of b is as deep and has 16 columns, for two instructions. Both consist of four squares of 8 lines by 16
// bytes.
#define SUM float
#define BLOCK_M 16
#define BLOCK_N 16
#define BLOCK_K (32 / (int)sizeof(input))

// A word from each square.
typedef struct {
  uint words[4];
} ABlock;
typedef ABlock BBlock;

// ldmatrix transposes only the 16-bit types. It wants each lane to name one line of a square.
#define USES_LDMATRIX(along_k) (SIXTEEN_BITS || (along_k))

// Where a lane starts to read, as (row or column, depth). `across` and `deep` say which square it names.
INLINE int2 start_of(uint lane, int across, int deep, bool along_k) {
  if (!USES_LDMATRIX(along_k)) return (int2)(lane / 4, lane % 4);
  return (int2)(across * 8 + (along_k ? lane % 8 : 0), deep * (BLOCK_K / 2) + (along_k ? 0 : lane % 8));
}

INLINE int a_start(uint lane) {
  const int2 start = start_of(lane, lane / 8 % 2, lane / 16, A_ALONG_K);
  return a_index(start.x, start.y);
}

INLINE int b_start(uint lane) {
  const int2 start = start_of(lane, lane / 16, lane / 8 % 2, B_ALONG_K);
  return b_index(start.x, start.y);
}

#define LOAD_SQUARES(form, block, from)                                                                 \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];"               \
               : "=r"(block.words[0]), "=r"(block.words[1]), "=r"(block.words[2]), "=r"(block.words[3]) \
               : "r"(shared_address(from)))

// The second and third squares lie that many elements from the first.
INLINE ABlock read_block(const local input* from, int second, int third, bool along_k) {
  ABlock block;
  if (along_k) {
    LOAD_SQUARES("", block, from);
  } else if (SIXTEEN_BITS) {
    LOAD_SQUARES(".trans", block, from);
  } else {
    UNROLLED(i, 4) block.words[i] = *(const local uint*)(from + i % 2 * second + i / 2 * third);
  }
  // The tensor cores would cut the low bits off.
  if (!SIXTEEN_BITS) UNROLLED(i, 4) asm("cvt.rna.tf32.f32 %0, %0;" : "+r"(block.words[i]));
  return block;
}

INLINE ABlock read_a(const local input* from, int conjugated) {
  return read_block(from, a_index(8, 0), a_index(0, BLOCK_K / 2), A_ALONG_K);
}

INLINE BBlock read_b(const local input* from, int conjugated) {
  return read_block(from, b_index(0, BLOCK_K / 2), b_index(8, 0), B_ALONG_K);
}

#if SIXTEEN_BITS
#define SHAPE "m16n8k16"
#else
#define SHAPE "m16n8k8"
#endif

INLINE void multiply_blocks(float* sums, ABlock a, BBlock b) {
  UNROLLED(j, 2) {
    asm("mma.sync.aligned." SHAPE ".row.col.f32." PTX_INPUT "." PTX_INPUT
        ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[4 * j]), "+f"(sums[4 * j + 1]), "+f"(sums[4 * j + 2]), "+f"(sums[4 * j + 3])
        : "r"(a.words[0]), "r"(a.words[1]), "r"(a.words[2]), "r"(a.words[3]), "r"(b.words[2 * j]),
          "r"(b.words[2 * j + 1]));
  }
}

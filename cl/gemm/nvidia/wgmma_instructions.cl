// The wgmma instructions that multiply one stage, for wgmma.cl. Each takes a slice, which is a
// quarter of the stage's depth.

// wgmma transposes only the 16-bit types. The threads transpose an a of TF32, on its way to their registers.
#define A_IN_REGISTERS (!SIXTEEN_BITS && !A_ALONG_K)
// They then read one slice while the one before is multiplied. There are too few registers to hold more.
#define PARTS (A_IN_REGISTERS ? 4 : 1)
#define PART_SLICES (4 / PARTS)

#if TILE_N == 256
#define ALL_SUMS BIND_128("+f", sums)
#define SUM_OPERANDS OPERANDS_128
#define INPUT_OPERANDS(choose) choose("%128, %129", "{%128,%129,%130,%131}, %132")
#else
#define ALL_SUMS BIND_32("+f", sums, 0)
#define SUM_OPERANDS OPERANDS_32
#define INPUT_OPERANDS(choose) choose("%32, %33", "{%32,%33,%34,%35}, %36")
#endif

#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)
#if SIXTEEN_BITS
#define SHAPE "m64n" TEXT(TILE_N) "k16"
#define TRANSPOSES ", !" TEXT(A_ALONG_K) ", !" TEXT(B_ALONG_K)
#else
#define SHAPE "m64n" TEXT(TILE_N) "k8"
#define TRANSPOSES ""
#endif

#if A_IN_REGISTERS
#define A_FORM(described, held) held
#define A_OPERANDS(slice) "r"((slice).x), "r"((slice).y), "r"((slice).z), "r"((slice).w)
typedef uint4 SliceOfA;

INLINE uint word_at(uint address) {
  uint word;
  asm volatile("ld.shared.b32 %0, [%1];" : "=r"(word) : "r"(address) : "memory");
  return word;
}

// A thread holds two rows that lie eight apart, at two depths that lie four apart. Each of those steps flips
// fixed bits of the swizzled address.
INLINE SliceOfA slice_of_a(uint box, int slice) {
  const uint id = get_local_id(0) % 128, row = id / 32 * 16 + id % 32 / 4, depth = id % 4;
  const uint first = box + row / 32 * (BOX_BYTES / 2) + depth * 128 + (row % 32 * 4 ^ depth * 16);
  const uint other_row = 8 * 4, other_depth = 4 * 128 + 4 * 16, start = slice * 8 * 128;
  return (uint4)(word_at(first + start), word_at((first ^ other_row) + start),
                 word_at((first ^ other_depth) + start), word_at((first ^ other_depth ^ other_row) + start));
}
#else
#define A_FORM(described, held) described
#define A_OPERANDS(slice) "l"(slice)
typedef ulong SliceOfA;

INLINE SliceOfA slice_of_a(uint box, int slice) { return slice_of(box, slice, A_ALONG_K); }
#endif

// Starts the products of one part, and waits for those of the part before. The three ones scale c, a and b.
INLINE void multiply_part(float* sums, uint a, uint b, int part) {
  SliceOfA slices[PART_SLICES];
  UNROLLED(i, PART_SLICES) slices[i] = slice_of_a(a, part * PART_SLICES + i);
  asm volatile(SM_90A "wgmma.fence.sync.aligned;\n" ::: "memory");
  UNROLLED(i, PART_SLICES) {
    asm volatile(SM_90A "wgmma.mma_async.sync.aligned." SHAPE ".f32." PTX_INPUT "." PTX_INPUT
                        " " SUM_OPERANDS INPUT_OPERANDS(A_FORM) ", 1, 1, 1" TRANSPOSES ";\n"
                 : ALL_SUMS
                 : A_OPERANDS(slices[i]), "l"(slice_of(b, part * PART_SLICES + i, B_ALONG_K)));
  }
  asm volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;\n" ::: "memory");
}

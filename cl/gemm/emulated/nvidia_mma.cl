// Multiplies the planes with mma.sync. Eight warps share a tile, two down and four across.
#include "gemm/emulated/split_operand.cl"

#define BLOCKS_M 4
#define BLOCKS_N (TILE_N / 4 / 8)
#include "gemm/emulated/product.cl"

#define STAGES (DOUBLE ? 4 : 3)  // 96 KiB
#define SLICES (LINE_BYTES / 32)

// 16 lines by 32 bytes. In b, each half of the words serves one instruction.
INLINE uint4 read_block(uint box, uint mine, int block, int slice) {
  uint x, y, z, w;
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
               : "=r"(x), "=r"(y), "=r"(z), "=r"(w)
               : "r"(box + (mine ^ 32 * slice) + block * 16 * LINE_BYTES));
  return (uint4)(x, y, z, w);
}

#if DOUBLE
#define INSTRUCTION "m16n8k32.row.col.s32.s8.s8.s32"
#define HELD "+r"
#else
#define INSTRUCTION "m16n8k16.row.col.f32.f16.f16.f32"
#define HELD "+f"
#endif

// Multiplies a block of a with all of the warp's columns.
INLINE void multiply_row(SUM* sums, uint4 a, const uint4* b) {
  UNROLLED(j, BLOCKS_N) {
    const uint2 col = j % 2 == 0 ? b[j / 2].lo : b[j / 2].hi;
    asm("mma.sync.aligned." INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : HELD(sums[4 * j]), HELD(sums[4 * j + 1]), HELD(sums[4 * j + 2]), HELD(sums[4 * j + 3])
        : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(col.x), "r"(col.y));
  }
}

INLINE void multiply_stage(SUM* sums, uint stage, uint a_mine, uint b_mine) {
  uint4 b[A_BOXES][SLICES][BLOCKS_N / 2];
  UNROLLED(slice, SLICES) UNROLLED(plane, A_BOXES) UNROLLED(j, BLOCKS_N / 2) {
    b[plane][slice][j] = read_block(stage + (A_BOXES + plane) * PLANE_BOX, b_mine, j, slice);
  }
  UNROLLED(i, BLOCKS_M) {
    uint4 a[A_BOXES][SLICES];
    UNROLLED(slice, SLICES)
    UNROLLED(plane, A_BOXES) a[plane][slice] = read_block(stage + plane * PLANE_BOX, a_mine, i, slice);
    SUM* row = sums + block_start(i, 0);
#if DOUBLE
    UNROLLED(slice, SLICES) multiply_row(row, a[0][slice], b[0][slice]);
#else
    // Tensor cores truncate their sums. So each stage has sums of its own, with the small terms first.
    float partial[4 * BLOCKS_N];
    UNROLLED(e, 4 * BLOCKS_N) partial[e] = 0;
    UNROLLED(slice, SLICES) UNROLLED(plane, 2) multiply_row(partial, a[plane][slice], b[1 - plane][slice]);
    UNROLLED(slice, SLICES) multiply_row(partial, a[0][slice], b[0][slice]);
    UNROLLED(e, 4 * BLOCKS_N) row[e] += partial[e];
#endif
  }
}

INLINE void fetch(uint stage, const global uchar** boxes, int step, int steps) {
  const uint mine = get_local_id(0) * 16;
  if (step < steps) {
    UNROLLED(box, BOXES) UNROLLED(i, PLANE_BOX / 4096) {
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                   :
                   : "r"(stage + mine + box * PLANE_BOX + 4096 * i),
                     "l"(boxes[box] + (step * PLANE_BOX + mine) + 4096 * i));
    }
  }
  asm volatile("cp.async.commit_group;");
}

kernel void multiply(PRODUCT_PARAMETERS) {
  local uchar memory[STAGES * STAGE_BYTES] __attribute__((aligned(128)));
  const Product product = PRODUCT;
  const Task tile = find_tile(&product, get_group_id(0));
  if (!is_wanted(&product, tile)) return;
  const uint stages = shared_address(memory), warp = get_local_id(0) / 32, lane = get_local_id(0) % 32;
  const int steps = count_steps(&product), line = warp % 2 * 64, col = warp / 2 * (TILE_N / 4);
  const uint a_mine = in_box(line + lane % 16, lane / 16 * 16);
  const uint b_mine = in_box(col + lane / 16 * 8 + lane % 8, lane / 8 % 2 * 16);
  const global uchar* boxes[BOXES];
  UNROLLED(box, BOXES) boxes[box] = first_box(&product, tile, box);
  UNROLLED(step, STAGES - 1) fetch(stages + step * STAGE_BYTES, boxes, step, steps);

  SUM sums[SUMS];
  UNROLLED(i, SUMS) sums[i] = 0;
  uint reading = 0, writing = STAGES - 1;
  NO_UNROLL for (int step = 0; step < steps; ++step) {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    multiply_stage(sums, stages + reading * STAGE_BYTES, a_mine, b_mine);
    fetch(stages + writing * STAGE_BYTES, boxes, step + STAGES - 1, steps);
    writing = reading;
    reading = reading == STAGES - 1 ? 0 : reading + 1;
  }
  write_sums(sums, &product, tile.batch, tile.row + line, tile.col + col);
}

// Multiplies the planes with wgmma, on compute capability 9.0. As in gemm/nvidia/wgmma.cl, one thread has the
// stages filled, and each of two warp groups multiplies 64 lines.
#include "gemm/emulated/split_operand.cl"

#define BLOCKS_M 1
#define BLOCKS_N (TILE_N / 8)
#define STAGES (DOUBLE ? 4 : 3)  // 192 KiB
#define CONSUMERS 256
#include "gemm/emulated/product.cl"
#include "gemm/nvidia/ring.cl"
#include "gemm/nvidia/wgmma_operands.cl"

INLINE Cursor produce(Cursor at, const Product* product, Task tile, uint stages, uint full, uint empty) {
  for (int step = 0; step < count_steps(product); ++step, at = next(at)) {
    await(empty + 8 * at.stage, at.phase ^ 1);
    arrive_expecting(full + 8 * at.stage, STAGE_BYTES);
    UNROLLED(box, BOXES) {
      asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                   :
                   : "r"(stages + at.stage * STAGE_BYTES + box * PLANE_BOX),
                     "l"(first_box(product, tile, box) + step * PLANE_BOX), "n"(PLANE_BOX),
                     "r"(full + 8 * at.stage)
                   : "memory");
    }
  }
  return at;
}

INLINE uint my_lines(uint stage) { return stage + (uint)get_local_id(0) / 128 * BOX_BYTES; }

#if DOUBLE
// A stage is released once the products of the next have started.
INLINE Cursor consume(Cursor at, int steps, uint stages, uint full, uint empty, int* sums) {
  uint previous = 0;
  NO_UNROLL for (int step = 0; step < steps; ++step, at = next(at)) {
    const uint stage = stages + at.stage * STAGE_BYTES;
    await(full + 8 * at.stage, at.phase);
    asm volatile(SM_90A "wgmma.fence.sync.aligned;\n" ::: "memory");
    UNROLLED(slice, 4) {
      asm volatile(SM_90A "wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8 " OPERANDS_128 "%128, %129, 1;\n"
                   : BIND_128("+r", sums)
                   : "l"(slice_of(my_lines(stage), slice, true)),
                     "l"(slice_of(stage + PLANE_BOX, slice, true)));
    }
    asm volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;\n" ::: "memory");
    if (step > 0) release(empty + 8 * previous);
    previous = at.stage;
  }
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;\n" : BIND_128("+r", sums)::"memory");
  release(empty + 8 * previous);
  return at;
}
#else
// With `keeps` 0 it overwrites the sums.
#define MULTIPLY_SLICE(a_plane, b_plane, slice, keeps)                                                       \
  asm volatile(SM_90A "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 " OPERANDS_64 "%64, %65, " #keeps \
                      ", 1, 1, 0, 0;\n"                                                                      \
               : BIND_64("+f", partial, 0)                                                                   \
               : "l"(slice_of(my_lines(stage) + a_plane * PLANE_BOX, slice, true)),                          \
                 "l"(slice_of(stage + (2 + b_plane) * PLANE_BOX, slice, true)))

// Tensor cores truncate their sums. So each stage has sums of its own, with the small terms first. While one
// warp group adds them up, the other multiplies.
INLINE Cursor consume(Cursor at, int steps, uint stages, uint full, uint empty, float* sums) {
  float partial[SUMS];
  UNROLLED(i, SUMS) partial[i] = 0;
  NO_UNROLL for (int step = 0; step < steps; ++step, at = next(at)) {
    const uint stage = stages + at.stage * STAGE_BYTES;
    await(full + 8 * at.stage, at.phase);
    asm volatile(SM_90A "wgmma.fence.sync.aligned;\n" : BIND_64("+f", partial, 0)::"memory");
    MULTIPLY_SLICE(1, 0, 0, 0);
    UNROLLED(slice, 3) MULTIPLY_SLICE(1, 0, slice + 1, 1);
    UNROLLED(slice, 4) MULTIPLY_SLICE(0, 1, slice, 1);
    UNROLLED(slice, 4) MULTIPLY_SLICE(0, 0, slice, 1);
    asm volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;\n"
                 : BIND_64("+f", partial, 0)::"memory");
    release(empty + 8 * at.stage);
    UNROLLED(i, SUMS) sums[i] += partial[i];
  }
  return at;
}
#endif

kernel __attribute__((reqd_work_group_size(CONSUMERS + 32, 1, 1))) void multiply(PRODUCT_PARAMETERS) {
  local uchar memory[STAGES * STAGE_BYTES + 1024];
  local ulong barriers[2][STAGES];
  const uint stages = (shared_address(memory) + 1023) / 1024 * 1024;
  const uint full = shared_address(barriers[0]), empty = shared_address(barriers[1]), id = get_local_id(0);
  init_ring(full, empty, CONSUMERS / 32);
  if (id > CONSUMERS) return;

  const Product product = PRODUCT;
  Cursor at = {0, 0};
  if (id == CONSUMERS) {
    for (uint index = get_group_id(0); index < count_tiles(&product); index += get_num_groups(0)) {
      const Task tile = find_tile(&product, index);
      if (is_wanted(&product, tile)) at = produce(at, &product, tile, stages, full, empty);
    }
    return;
  }
  for (uint index = get_group_id(0); index < count_tiles(&product); index += get_num_groups(0)) {
    const Task tile = find_tile(&product, index);
    if (!is_wanted(&product, tile)) continue;
    SUM sums[SUMS];
    UNROLLED(i, SUMS) sums[i] = 0;
    at = consume(at, count_steps(&product), stages, full, empty, sums);
    write_sums(sums, &product, tile.batch, tile.row + id / 32 * 16, tile.col);
  }
}

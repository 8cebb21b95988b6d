// GEMM with wgmma, for half, bfloat16 and TF32, on compute capability 9.0. One warp has the tensor copy
// engine fill the stages, and two warp groups multiply them. A group stays for many tiles, so the stages of
// its next tile fill while it writes c.
//   TILE_N, STAGES        the columns of a tile, 64 or 256, and how many stages local memory holds
//   A_ALONG_K, B_ALONG_K  whether the operand is contiguous along k, as TF32 requires of b
#include "gemm/nvidia/common.cl"
#include "gemm/nvidia/ring.cl"
#include "gemm/nvidia/wgmma_operands.cl"

#define TILE_M 128
#define TILE_K (128 / (int)sizeof(input))
#define CONSUMERS 256
#define THREADS (CONSUMERS + 32)
#define BAND 16
#include "gemm/nvidia/copy_engine.cl"

#define A_BOXES (TILE_M / BOX_LINES)
#define B_BOXES (TILE_N / BOX_LINES)
#define STAGE_BYTES ((A_BOXES + B_BOXES) * BOX_BYTES)

#define SUM float
#define BLOCKS_M 1
#define BLOCKS_N (TILE_N / 8)
#include "gemm/nvidia/store.cl"
#include "gemm/nvidia/wgmma_instructions.cl"

#define STORES_LINES (NARROW_OUTPUT && TILE_N == 256)
#if STORES_LINES
INLINE void warp_group_barrier(void) {
  asm volatile("bar.sync %0, 128;" ::"r"(1 + (uint)get_local_id(0) / 128) : "memory");
}

// Writes a warp group's 64 rows in whole lines of 128 bytes. From registers, each write would be half a
// sector. Boxes of 64 columns pass through two buffers in turn, swizzled against bank conflicts, so one
// barrier a box is enough.
INLINE void store_lines(const float* sums, local uint4* buffers, global output* c, long leading,
                        value alpha) {
  const uint id = get_local_id(0) % 128, lane = id % 32;
  const uint written = (lane / 16 * 8 + lane % 8) * 8 + ((id / 32 * 2 + lane / 8 % 2) ^ lane % 8);
  const uint read = id / 8 * 8 + (id ^ id / 8) % 8;
  c += id / 8 * leading + id % 8 * 8;
  UNROLLED(box, B_BOXES) {
    local uint4* buffer = buffers + box % 2 * BOX_BYTES / 16;
    UNROLLED(i, 4) {
      uint pairs[4];
      UNROLLED(j, 4) {
        const float* pair = sums + 32 * box + 8 * i + 2 * j;
        asm("cvt.rn." PTX_INPUT "x2.f32 %0, %1, %2;"
            : "=r"(pairs[j])
            : "f"(alpha * pair[1]), "f"(alpha * pair[0]));
      }
      asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};"
                   :
                   : "r"(shared_address(buffer + written + 128 * i)), "r"(pairs[0]), "r"(pairs[1]),
                     "r"(pairs[2]), "r"(pairs[3])
                   : "memory");
    }
    warp_group_barrier();
    UNROLLED(i, 4) {
      *(global uint4*)c = buffer[read + 128 * i];
      c += opaque(16 * leading);
    }
  }
}
#endif

// Runs on one thread. It fills each stage as soon as the consumers have emptied it.
INLINE Cursor produce(Cursor at, Task task, uint stages, uint full, uint empty, const global uchar* a_map,
                      const global uchar* b_map) {
  for (int depth = task.depth; depth < task.depth + task.depths; depth += TILE_K, at = next(at)) {
    const uint a = stages + at.stage * STAGE_BYTES, b = a + A_BOXES * BOX_BYTES, filled = full + 8 * at.stage;
    await(empty + 8 * at.stage, at.phase ^ 1);
    arrive_expecting(filled, STAGE_BYTES);
    UNROLLED(i, A_BOXES) {
      copy_box(a + i * BOX_BYTES, a_map, task.row + i * BOX_LINES, depth, task.batch, A_ALONG_K, filled);
    }
    UNROLLED(i, B_BOXES) {
      copy_box(b + i * BOX_BYTES, b_map, task.col + i * BOX_LINES, depth, task.batch, B_ALONG_K, filled);
    }
  }
  return at;
}

// Each warp group takes one box of a. A stage is released once the products of the next have started.
INLINE Cursor consume(Cursor at, Task task, uint stages, uint full, uint empty, float* sums) {
  UNROLLED(i, SUMS) sums[i] = 0;
  uint previous = 0;
  NO_UNROLL for (int depth = 0; depth < task.depths; depth += TILE_K, at = next(at)) {
    const uint stage = stages + at.stage * STAGE_BYTES;
    await(full + 8 * at.stage, at.phase);
    UNROLLED(part, PARTS) {
      multiply_part(sums, stage + (uint)get_local_id(0) / 128 * BOX_BYTES, stage + A_BOXES * BOX_BYTES, part);
      if (part == 0 && depth > 0) release(empty + 8 * previous);
    }
    previous = at.stage;
  }
  asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;\n" : ALL_SUMS::"memory");
  release(empty + 8 * previous);
  return at;
}

// `maps` is scratch for two tensor descriptions in each group.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(GEMM_PARAMETERS, int batch, int tasks,
                                                                      global uchar* maps) {
  local uchar memory[STAGES * STAGE_BYTES + 1024];
  local uint drafts[2][MAP_BYTES / 4] __attribute__((aligned(MAP_BYTES)));
  local ulong barriers[2][STAGES];
#if STORES_LINES
  local uint4 outgoing[2][2 * BOX_BYTES / 16];
#endif
  // The swizzle repeats every 1024 bytes of address.
  const uint stages = (shared_address(memory) + 1023) / 1024 * 1024;
  const uint full = shared_address(barriers[0]), empty = shared_address(barriers[1]), id = get_local_id(0);
  init_ring(full, empty, CONSUMERS / 32);

  Cursor at = {0, 0};
  if (id >= CONSUMERS) {
    global uchar *a_map = maps + get_group_id(0) * 2 * MAP_BYTES, *b_map = a_map + MAP_BYTES;
    describe(a_map, drafts[0], a + a_offset, a_leading, a_batch, m, k, batch, A_ALONG_K);
    describe(b_map, drafts[1], b + b_offset, b_leading, b_batch, n, k, batch, B_ALONG_K);
    if (id > CONSUMERS) return;
    for (uint index = get_group_id(0); index < tasks; index += get_num_groups(0)) {
      const Task task = find_task(index, m, n, k, split_depth, TILE_M, TILE_N, BAND);
      if (MISSES_BAND(task)) continue;
      at = produce(at, task, stages, full, empty, a_map, b_map);
    }
    return;
  }

  for (uint index = get_group_id(0); index < tasks; index += get_num_groups(0)) {
    const Task task = find_task(index, m, n, k, split_depth, TILE_M, TILE_N, BAND);
    if (MISSES_BAND(task)) continue;
    float sums[SUMS];
    at = consume(at, task, stages, full, empty, sums);
    const long start = c_offset + task.result * c_batch;
#if STORES_LINES
    if (!TRIANGLE && beta == 0 && (start | c_leading) % 8 == 0 && task.row + TILE_M <= m &&
        task.col + TILE_N <= n) {
      store_lines(sums, outgoing[id / 128], c + start + task.col * c_leading + task.row + id / 128 * 64,
                  c_leading, alpha);
      continue;
    }
#endif
    store(sums, c + start, c_leading, task.row + id / 32 * 16, task.col, m, n, lowest, highest, alpha, beta);
  }
}

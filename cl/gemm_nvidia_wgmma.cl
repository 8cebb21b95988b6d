// GEMM with wgmma, for half, bfloat16 and TF32, on compute capability 9.0. One warp has the tensor copy engine
// fill the stages, and two warp groups multiply them. A group stays for many tiles, so the stages of its next
// tile fill while it writes c.
//   TILE_N, STAGES        the columns of a tile, 64 or 256, and how many stages local memory holds
//   A_ALONG_K, B_ALONG_K  whether the operand is contiguous along k, as TF32 requires
// The driver compiles for sm_90, which lacks some of these instructions. They are PTX comments that start with
// SM_90A, until the host retargets the binary.
#include "nvidia_common.cl"

#define SM_90A "//@"
#ifndef BAND
#define BAND 16
#endif

#define TILE_M 128
#define TILE_K (128 / (int)sizeof(input))
#define CONSUMERS 256
#define THREADS (CONSUMERS + 32)

// One copy brings a box of 64 lines of 128 bytes, swizzled against bank conflicts. In either orientation it
// covers 64 rows of a, or columns of b, through the depth of a stage.
#define BOX_BYTES 8192
#define A_BOXES (TILE_M / 64)
#define BOXES (A_BOXES + TILE_N / 64)
#define STAGE_BYTES (BOXES * BOX_BYTES)
#define MAP_BYTES 128

#define BLOCKS_M 1
#define BLOCKS_N (TILE_N / 8)
#define SUM float
#include "nvidia_store.cl"

#define SET_FIELD(field, map, operands, number) \
  asm volatile(SM_90A "tensormap.replace.tile." field " [%0], " operands ";\n" ::"r"(map), number : "memory")
#define SET_AXIS(map, axis, extent, box)                                          \
  SET_FIELD("global_dim.shared::cta.b1024.b32", map, #axis ", %1", "r"(extent)); \
  SET_FIELD("box_dim.shared::cta.b1024.b32", map, #axis ", %1", "r"(box));       \
  SET_FIELD("element_stride.shared::cta.b1024.b32", map, #axis ", %1", "r"(1))

// OpenCL has no call that makes the copy engine's description of a tensor, so a warp drafts it in local memory.
// The engine reads nothing outside the extents, and fills the rest of a box with zeros.
INLINE void describe(global uchar* map, local uint* draft, const global input* matrix, long leading,
                     long batch_stride, int width, int k, int batch, bool along_k) {
  const uint lane = get_local_id(0) % 32, address = shared_address(draft);
  draft[lane] = 0;
  asm volatile("bar.warp.sync -1;" ::: "memory");
  if (lane == 0) {
    SET_FIELD("global_address.shared::cta.b1024.b64", address, "%1", "l"(matrix));
    SET_FIELD("rank.shared::cta.b1024.b32", address, "%1", "n"(3 - 1));
    SET_AXIS(address, 0, along_k ? k : width, TILE_K);
    SET_AXIS(address, 1, along_k ? width : k, 64);
    SET_AXIS(address, 2, batch, 1);
    SET_FIELD("global_stride.shared::cta.b1024.b64", address, "0, %1", "l"(leading * sizeof(input)));
    SET_FIELD("global_stride.shared::cta.b1024.b64", address, "1, %1", "l"(batch_stride * sizeof(input)));
    // Type 11 is TF32, which the copy rounds to nearest. Type 1 is any 16 bits. Mode 3 swizzles 128 bytes.
    SET_FIELD("elemtype.shared::cta.b1024.b32", address, "%1", "n"(INPUT == FLOAT32 ? 11 : 1));
    SET_FIELD("swizzle_mode.shared::cta.b1024.b32", address, "%1", "n"(3));
  }
  asm volatile(
      "bar.warp.sync -1;"
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%0], [%1], 128;"
      "fence.proxy.tensormap::generic.acquire.gpu [%0], 128;"
      "cp.async.bulk.commit_group; cp.async.bulk.wait_group.read 0;" ::"l"(map),
      "r"(address)
      : "memory");
}

INLINE void copy_box(uint to, const global uchar* map, int start, int depth, uint batch, bool along_k, uint full) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];" ::
          "r"(to), "l"(map), "r"(along_k ? depth : start), "r"(along_k ? start : depth), "r"(batch), "r"(full)
      : "memory");
}

// A place in the ring of stages. Each stage has two barriers, whose phase flips with every lap.
typedef struct {
  uint stage, phase;
} Cursor;

INLINE Cursor next(Cursor at) {
  if (++at.stage == STAGES) at.stage = 0, at.phase ^= 1;
  return at;
}

INLINE void await(uint barrier_address, uint phase) {
  uint done;
  do {
    asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
                 : "=r"(done)
                 : "r"(barrier_address), "r"(phase)
                 : "memory");
  } while (!done);
}

// Each consumer warp arrives once.
INLINE void release(uint empty) {
  if (get_local_id(0) % 32 == 0) asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(empty) : "memory");
}

// A quarter of a stage's depth, as wgmma wants it described: the address, the distance between boxes and that
// between runs of eight lines, all in units of 16 bytes, and the swizzle.
INLINE ulong slice_of(uint box, int slice, bool along_k) {
  return (ulong)(1024 / 16 | 1 << 30) << 32 | (box / 16 + slice * (along_k ? 32 : BOX_BYTES / 4) / 16 + (BOX_BYTES / 16 << 16));
}

#define SUMS_4(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_32(i) SUMS_16(i), SUMS_16(i + 16)
#define TEN(n) "%" #n "0,%" #n "1,%" #n "2,%" #n "3,%" #n "4,%" #n "5,%" #n "6,%" #n "7,%" #n "8,%" #n "9,"
#if TILE_N == 256
#define ALL_SUMS SUMS_32(0), SUMS_32(32), SUMS_32(64), SUMS_32(96)
#define OPERANDS \
  "{" TEN() TEN(1) TEN(2) TEN(3) TEN(4) TEN(5) TEN(6) TEN(7) TEN(8) TEN(9) TEN(10) TEN(11) "%120,%121,%122,%123,%124,%125,%126,%127}, %128, %129"
#else
#define ALL_SUMS SUMS_32(0)
#define OPERANDS "{" TEN() TEN(1) TEN(2) "%30,%31}, %32, %33"
#endif

#define TEXT_(x) #x
#define TEXT(x) TEXT_(x)
#define TRANSPOSES ", !" TEXT(A_ALONG_K) ", !" TEXT(B_ALONG_K)
#if INPUT == FLOAT32
#define PRODUCT "k8.f32.tf32.tf32 " OPERANDS ", 1, 1, 1"
#elif INPUT == FLOAT16
#define PRODUCT "k16.f32.f16.f16 " OPERANDS ", 1, 1, 1" TRANSPOSES
#else
#define PRODUCT "k16.f32.bf16.bf16 " OPERANDS ", 1, 1, 1" TRANSPOSES
#endif

// Starts the products of one stage, and waits for those of the stage before.
INLINE void multiply_stage(float* sums, uint a, uint b) {
  asm volatile(SM_90A "wgmma.fence.sync.aligned;\n" ::: "memory");
  UNROLL for (int slice = 0; slice < 4; ++slice) {
    asm volatile(SM_90A "wgmma.mma_async.sync.aligned.m64n" TEXT(TILE_N) PRODUCT ";\n"
                 : ALL_SUMS
                 : "l"(slice_of(a, slice, A_ALONG_K)), "l"(slice_of(b, slice, B_ALONG_K)));
  }
  asm volatile(SM_90A "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 1;\n" ::: "memory");
}

// `maps` is scratch for two tensor descriptions in each group.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void gemm(
    int m, int n, int k, int split_depth, value alpha, MATRIX(const input, a), MATRIX(const input, b),
    value beta, MATRIX(output, c), int batch, int tasks, global uchar* maps) {
  local uchar memory[STAGES * STAGE_BYTES + 1024];
  local uint drafts[2][MAP_BYTES / 4] __attribute__((aligned(MAP_BYTES)));
  local ulong barriers[2][STAGES];
  // The swizzle repeats every 1024 bytes of address.
  const uint stages = (shared_address(memory) + 1023) / 1024 * 1024;
  const uint full = shared_address(barriers[0]), empty = shared_address(barriers[1]), id = get_local_id(0);
  if (id < STAGES) {
    asm volatile(
        "mbarrier.init.shared::cta.b64 [%0], 1; mbarrier.init.shared::cta.b64 [%1], %2; fence.proxy.async;" ::"r"(full + 8 * id),
        "r"(empty + 8 * id), "n"(CONSUMERS / 32)
        : "memory");
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  Cursor at = {0, 0};
  if (id >= CONSUMERS) {
    global uchar *a_map = maps + get_group_id(0) * 2 * MAP_BYTES, *b_map = a_map + MAP_BYTES;
    describe(a_map, drafts[0], a + a_offset, a_leading, a_batch, m, k, batch, A_ALONG_K);
    describe(b_map, drafts[1], b + b_offset, b_leading, b_batch, n, k, batch, B_ALONG_K);
    if (id > CONSUMERS) return;
    for (uint index = get_group_id(0); index < tasks; index += get_num_groups(0)) {
      const Task task = find_task(index, m, n, k, split_depth, TILE_M, TILE_N, BAND);
      for (int depth = task.depth; depth < task.depth + task.depths; depth += TILE_K, at = next(at)) {
        const uint stage = stages + at.stage * STAGE_BYTES, filled = full + 8 * at.stage;
        await(empty + 8 * at.stage, at.phase ^ 1);
        asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(filled), "n"(STAGE_BYTES) : "memory");
        UNROLL for (int i = 0; i < A_BOXES; ++i) {
          copy_box(stage + i * BOX_BYTES, a_map, task.row + 64 * i, depth, task.batch, A_ALONG_K, filled);
        }
        UNROLL for (int i = A_BOXES; i < BOXES; ++i) {
          copy_box(stage + i * BOX_BYTES, b_map, task.col + 64 * (i - A_BOXES), depth, task.batch, B_ALONG_K, filled);
        }
      }
    }
    return;
  }

  for (uint index = get_group_id(0); index < tasks; index += get_num_groups(0)) {
    const Task task = find_task(index, m, n, k, split_depth, TILE_M, TILE_N, BAND);
    float sums[SUMS];
    UNROLL for (int i = 0; i < SUMS; ++i) sums[i] = 0;
    uint previous = 0;
    _Pragma("unroll 1") for (int depth = 0; depth < task.depths; depth += TILE_K, at = next(at)) {
      const uint stage = stages + at.stage * STAGE_BYTES;
      await(full + 8 * at.stage, at.phase);
      multiply_stage(sums, stage + id / 128 * BOX_BYTES, stage + A_BOXES * BOX_BYTES);
      if (depth > 0) release(empty + 8 * previous);
      previous = at.stage;
    }
    asm volatile(SM_90A "wgmma.wait_group.sync.aligned 0;\n" : ALL_SUMS::"memory");
    release(empty + 8 * previous);
#ifdef NOSTORE
    if (alpha == 77)
#endif
    store(sums, c + c_offset + task.result * c_batch, c_leading, task.row + id / 32 * 16, task.col, m, n, alpha, beta);
  }
}

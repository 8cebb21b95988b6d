// The barriers by which copies and wgmma take turns on a ring of STAGES stages in local memory.

// A barrier is the address of 8 bytes of local memory. Its phase flips once all its arrivals have come.
INLINE void init_barrier(uint address, uint arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async;" ::"r"(address), "r"(arrivals)
               : "memory");
}

INLINE void arrive(uint address) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(address) : "memory");
}

// The phase then also waits for copies of that many bytes.
INLINE void arrive_expecting(uint address, uint bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(address), "r"(bytes)
               : "memory");
}

INLINE void await(uint address, uint phase) {
  uint done;
  do {
    asm volatile(
        "{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2; selp.u32 %0, 1, 0, p; }"
        : "=r"(done)
        : "r"(address), "r"(phase)
        : "memory");
  } while (!done);
}

// A place in the ring of stages. Each stage has two barriers, whose phase flips with every lap.
typedef struct {
  uint stage, phase;
} Cursor;

INLINE Cursor next(Cursor at) {
  if (++at.stage == STAGES) {
    at.stage = 0;
    at.phase ^= 1;
  }
  return at;
}

// Each consumer warp arrives once.
INLINE void release(uint empty) {
  if (get_local_id(0) % 32 == 0) arrive(empty);
}

// The whole work-group calls it. `full` and `empty` each have a barrier for every stage.
INLINE void init_ring(uint full, uint empty, uint consumer_warps) {
  const uint id = get_local_id(0);
  if (id < STAGES) {
    init_barrier(full + 8 * id, 1);
    init_barrier(empty + 8 * id, consumer_warps);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}

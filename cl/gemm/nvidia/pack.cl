// Copies a batch of operands into aligned lines along k, which copies of 16 bytes can read.
#include "gemm/nvidia/common.cl"

#define SIDE 64
#define THREADS 256
#define PASSES (SIDE * SIDE / THREADS)

// A square goes through local memory, so that reads and writes both run along lines.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void pack(int width, int k, int along_k,
                                                                      MATRIX(const input, from),
                                                                      MATRIX(input, to)) {
  local input square[SIDE][SIDE + 4 / sizeof(input)];
  const Task task = find_task(get_group_id(0), k, width, 1, 1, SIDE, SIDE, 16);
  const int depths = k - task.row, lines = width - task.col;
  const int place = get_local_id(0) % SIDE, first = get_local_id(0) / SIDE;
  from += from_offset + task.batch * from_batch + (first + (along_k ? task.col : task.row)) * from_leading +
          (along_k ? task.row : task.col) + place;
  to += to_offset + task.batch * to_batch + (first + task.col) * to_leading + task.row + place;

  input held[PASSES];
  UNROLLED(i, PASSES) {
    const int line = i * THREADS / SIDE;
    held[i] = 0;
    if (first + line < (along_k ? lines : depths) && place < (along_k ? depths : lines))
      held[i] = from[line * from_leading];
  }
  if (!along_k) {
    UNROLLED(i, PASSES) square[first + i * THREADS / SIDE][place] = held[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED(i, PASSES) held[i] = square[place][first + i * THREADS / SIDE];
  }
  UNROLLED(i, PASSES) {
    const int line = i * THREADS / SIDE;
    if (first + line < lines && place < depths) to[line * to_leading] = held[i];
  }
}

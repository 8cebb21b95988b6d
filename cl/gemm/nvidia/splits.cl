// Ends a product whose sum over k was cut into splits: c = alpha (the sum of the splits) + beta c.
#include "gemm/nvidia/common.cl"

#define THREADS 256

// `lanes` threads, a power of two, share each element. The order of the additions is fixed.
kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void add_splits(
    int m, int n, int lowest, int highest, int batch, int splits, int lanes, value alpha,
    const global value* partial, value beta, MATRIX(output, c)) {
  local value sums[THREADS];
  const uint id = get_local_id(0), per_group = THREADS / lanes, lane = id / per_group, area = m * n;
  const uint index = get_group_id(0) * per_group + id % per_group;
  const uint matrix = index / area, place = index % area;
  value sum = 0;
  if (matrix < batch) {
    partial += matrix * splits * area + place;
    _Pragma("unroll 8") for (uint split = lane; split < splits; split += lanes) sum += partial[split * area];
  }
  sums[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  const int diagonal = (int)(place % m) - (int)(place / m);
  if (lane > 0 || matrix >= batch || diagonal < lowest || diagonal > highest) return;
  for (uint other = id + per_group; other < THREADS; other += per_group) sum += sums[other];
  c += c_offset + matrix * c_batch + place / m * c_leading + place % m;
  sum = times(alpha, sum);
  *c = rounded(is_zero(beta) ? sum : sum + times(beta, widened(*c)));
}

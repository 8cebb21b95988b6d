// One real product with no extent above 32, where filling a pipeline would take longer than the sums. A
// work-group takes a column of c, and a work-item one element.
#include "common/elements.cl"
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// A layout holds an offset, a step down and a step across. That of a also holds m, and that of b holds k.
kernel void gemm(real alpha, const global real* a, long4 a_layout, const global real* b, long4 b_layout,
                 real beta, global real* c, long4 c_layout) {
  const int row = get_local_id(0), col = get_group_id(0), terms = b_layout.w;
  if (row >= a_layout.w) return;
  a += a_layout.x + row * a_layout.y;
  b += b_layout.x + col * b_layout.z;
  c += c_layout.x + row * c_layout.y + col * c_layout.z;
  double sum = 0;
  _Pragma("unroll 16") for (int term = 0; term < terms; ++term) sum +=
      (double)a[term * a_layout.z] * b[term * b_layout.y];
  *c = beta == 0 ? alpha * sum : alpha * sum + (double)beta * *c;
}

// Leaves one partial sum of x[i] y[i] for each work-item.
#include "elements.cl"
#include "sweep.cl"

// Summing in two levels keeps the rounding error far below that of one long chain.
#define TERMS_PER_BLOCK 256

value load(const global input* vector, long index, int conjugated) {
  const value element = from_input(vector[index]);
  return conjugated ? conjugate(element) : element;
}

kernel void partial_dots(long count, const global input* x, long x_offset, long x_stride, int x_conjugated,
                         const global input* y, long y_offset, long y_stride, int y_conjugated,
                         global value* partials) {
  const long end = sweep_end(count), step = sweep_step();
  value total = 0;
  for (long first = sweep_begin(count); first < end; first += TERMS_PER_BLOCK * step) {
    const long block_end = min(end, first + TERMS_PER_BLOCK * step);
    value sum = 0;
    for (long i = first; i < block_end; i += step) {
      sum += times(load(x, x_offset + i * x_stride, x_conjugated),
                   load(y, y_offset + i * y_stride, y_conjugated));
    }
    total += sum;
  }
  partials[get_global_id(0)] = total;
}

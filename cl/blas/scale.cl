// c = beta c where row - col is from band.x to band.y, for a batch of column-major matrices. With beta == 0,
// c is not read.
#include "common/elements.cl"
#include "common/indices.cl"

kernel void scale(long rows, long cols, long batch, long4 band, value beta, global output* c, long offset,
                  long ld, long batch_stride) {
  const long end = end_index(rows * cols * batch);
  for (long index = first_index(rows * cols * batch); index < end; index += index_step()) {
    const long row = index % rows, col = index / rows % cols;
    if (row - col < band.x || row - col > band.y) continue;
    global output* element = c + offset + row + col * ld + index / rows / cols * batch_stride;
    *element = to_output(is_zero(beta) ? (value)0 : times(beta, from_output(*element)));
  }
}

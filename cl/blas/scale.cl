// c = beta c, for a batch of column-major matrices. With beta == 0, c is not read.
#include "common/elements.cl"
#include "common/indices.cl"

kernel void scale(long rows, long cols, long batch, value beta, global output* c, long offset, long ld,
                  long batch_stride) {
  const long end = sweep_end(rows * cols * batch);
  for (long index = sweep_begin(rows * cols * batch); index < end; index += sweep_step()) {
    global output* element =
        c + offset + index % rows + index / rows % cols * ld + index / rows / cols * batch_stride;
    *element = to_output(is_zero(beta) ? (value)0 : times(beta, from_output(*element)));
  }
}

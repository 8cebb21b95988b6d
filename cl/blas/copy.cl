// Copies a matrix between any two orders. WORD is an unsigned type of the element's size, so every bit
// survives and no device needs double.
#include "common/indices.cl"

kernel void copy(long rows, long cols, int conjugates, const global WORD* from, long from_offset,
                 long from_row_stride, long from_col_stride, global WORD* to, long to_offset,
                 long to_row_stride, long to_col_stride) {
  const long end = end_index(rows * cols);
  for (long index = first_index(rows * cols); index < end; index += index_step()) {
    const long row = index % rows, col = index / rows;
    WORD word = from[from_offset + row * from_row_stride + col * from_col_stride];
#ifdef IMAGINARY_SIGN
    if (conjugates) word.IMAGINARY_SIGN ^= 0x80000000u;
#endif
    to[to_offset + row * to_row_stride + col * to_col_stride] = word;
  }
}

// See product.cl. x is cut into `parts` blocks of `side` elements, and each block has a column of sums. A
// work-group takes a square of a, or a block of the panel, in tiles of GROUP x GROUP. A work-item reads a row
// of a tile, and the sums of its columns are taken in local memory.
#include "spectral/product.cl"

// The columns that are read at once.
#define CHUNK (GROUP < 8 ? GROUP : INPUT == COMPLEX128 || GROUP < 16 ? 8 : 16)
#define PITCH (GROUP + 1)

// The row of a lower triangle's element, which are counted row by row. The 2 allows for an inexact root.
int row_in_triangle(int index) { return (int)((sqrt(8.0f * index + 2) - 1) / 2); }

// The first `count` elements of a row, and zeros.
INLINED void load_chunk(value* elements, const global value* next, long ld, int count) {
  UNROLLED(j, CHUNK) elements[j] = j < count ? *next : (value)0, next += ld;
}

// With `goes_backwards` the tasks run from the last, which the previous product has left in the cache.
GROUP_KERNEL void product_gpu(PRODUCT_ARGUMENTS, int side, int goes_backwards) {
  local value products[CHUNK * PITCH], column_parts[GROUP / CHUNK * GROUP], x_of_cols[GROUP];
  const int item = get_local_id(0);
  const int result_blocks = ((int)count + side - 1) / side;
  const int squares = form == HERMITIAN ? parts * (parts + 1) / 2 : parts * result_blocks;
  for (int turn = get_group_id(0); turn < squares + parts; turn += get_num_groups(0)) {
    const int task = goes_backwards ? squares + parts - 1 - turn : turn;
    const bool is_panel = task >= squares, is_hermitian = form == HERMITIAN && !is_panel;
    const bool sums_rows = !is_panel && form != ADJOINT, sums_cols = is_panel || form != PLAIN;
    const int blocks_down = sums_rows ? result_blocks : parts;
    const int down = is_panel ? task - squares : is_hermitian ? row_in_triangle(task) : task % blocks_down;
    const int across = is_panel ? 0 : is_hermitian ? task - down * (down + 1) / 2 : task / blocks_down;
    const bool is_diagonal = is_hermitian && down == across;
    const int row_end = min((down + 1) * side, (int)(sums_rows ? count : length));
    const int col_end = min((across + 1) * side, (int)(is_panel ? depth : sums_rows ? length : count));

    const global value* const x = panel + position(panel_layout, 0, depth - 1);
    const global value* const source = is_panel ? panel + panel_layout.x : a + a_layout.x;
    const long ld = is_panel ? panel_layout.z : a_layout.z;
    global value* const row_sums = sums + position(sums_layout, 0, across);
    global value* const col_sums = sums + position(sums_layout, is_panel ? count : 0, down);
    real quadratic = 0;
    for (int top = down * side; top < row_end; top += GROUP) {
      const int row = top + item;
      const value x_of_row = sums_cols && row < row_end ? tail_at(x, row) : (value)0;
      const int own_end = row >= row_end ? 0 : is_diagonal ? row : col_end;
      value row_sum = 0;
      for (int left = across * side; left < (is_diagonal ? top + 1 : col_end); left += GROUP) {
        const global value* const line = source + row + left * ld;
        const int own_cols = min(own_end - left, GROUP);
        value elements[CHUNK];
        load_chunk(elements, line, ld, own_cols);
        x_of_cols[item] = sums_rows && left + item < col_end ? tail_at(x, left + item) : (value)0;
        barrier(CLK_LOCAL_MEM_FENCE);
        _Pragma("unroll 1") for (int first = 0; first < GROUP; first += CHUNK) {
          UNROLLED(j, CHUNK) {
            row_sum += times(elements[j], x_of_cols[first + j]);
            products[j * PITCH + item] = times(conjugate(elements[j]), x_of_row);
          }
          // The next loads are in flight while the columns are summed.
          load_chunk(elements, line + (first + CHUNK) * ld, ld, own_cols - first - CHUNK);
          barrier(CLK_LOCAL_MEM_FENCE);
          value part = 0;
          UNROLLED(i, CHUNK) part += products[item % CHUNK * PITCH + item / CHUNK * CHUNK + i];
          column_parts[item / CHUNK * GROUP + first + item % CHUNK] = part;
          barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (sums_cols && left + item < col_end) {
          value sum = top == (is_diagonal ? left : down * side) ? (value)0 : col_sums[left + item];
          UNROLLED(i, GROUP / CHUNK) sum += column_parts[i * GROUP + item];
          col_sums[left + item] = sum;
        }
      }
      if (sums_rows && row < row_end) {
        const value half_term =
            is_diagonal ? times(half_of_diagonal(source[row + row * ld]), x_of_row) : (value)0;
        row_sum += half_term;
        quadratic += real_of(times(conjugate(x_of_row), row_sum));
        row_sums[row] = is_diagonal ? row_sums[row] + half_term + row_sum : row_sum;
      }
    }

    products[item] = from_real(quadratic);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_hermitian && item == 0) {
      value sum = 0;
      _Pragma("unroll 8") for (int other = 0; other < GROUP; ++other) sum += products[other];
      // The square's mirror image gives as much again.
      row_sums[count + depth + down] = sum;
      col_sums[count + depth + across] = is_diagonal ? sum + sum : sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

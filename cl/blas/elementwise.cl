// The routines whose output element depends on the same element of each input. A step of 0 repeats a vector
// across a matrix. Operands may be the same memory.
#include "common/elements.cl"
#include "common/segments.cl"

// As ElementwiseOperation.
#define FILL 0
#define SCALE 1
#define REAL_PART 2
#define ADD 3
#define MULTIPLY 4
#define DIVIDE 5
#define DIVIDE_ZERO_SAFELY 6
#define ADD_PRODUCT 7
#define SWAP 8
#define ROTATE 9

// z += alpha x, with unit steps. Returns where it stopped.
long add_quickly(long begin, long end, value alpha, const global value* x, global value* z) {
  LANE_BY_LANE(; begin + LANES * GROUP <= end; begin += LANES * GROUP) {
    const long row = begin + get_local_id(0);
    value sums[LANES];
    EACH_LANE sums[lane] = z[row + lane * GROUP] + scaled(alpha, x[row + lane * GROUP]);
    EACH_LANE z[row + lane * GROUP] = sums[lane];
  }
  return begin;
}

value result_of(int operation, value alpha, value beta, value x, value y, value z) {
  if (operation == FILL) return alpha;
  if (operation == SCALE) return scaled(alpha, z);
  if (operation == ADD) return z + scaled(alpha, x);
  if (operation == REAL_PART) return real_part(z);
  if (operation == MULTIPLY) return times(x, y);
  if (operation == ADD_PRODUCT) return z + times(x, scaled(alpha, y));
  if (operation == SWAP) return y;
  if (operation == ROTATE) return scaled(alpha, z) + scaled(beta, y);
  return operation == DIVIDE_ZERO_SAFELY && is_zero(x) && is_zero(y) ? (value)0 : quotient(x, y);
}

// A scalar that an earlier call left in a buffer. Its layout holds its offset in reals, and in y whether it
// is complex. With no buffer, the host has given the value.
value scalar_of(value given, const global real* buffer, long4 layout) {
  if (!buffer) return given;
#if COMPLEX
  if (layout.y) return as_laid_out((value)(buffer[layout.x], buffer[layout.x + 1]), layout);
#endif
  return from_real(buffer[layout.x]);
}

// An operand that the operation lacks is null. w is a second output, and is laid out as y.
GROUP_KERNEL void elementwise(int operation, int has_real_diagonal, long rows, long cols, long length,
                              long4 band, value alpha, const global real* alpha_buffer, long4 alpha_layout,
                              value beta, const global real* beta_buffer, long4 beta_layout,
                              const global value* x, long4 x_layout, const global value* y, global value* w,
                              long4 y_layout, global value* z, long4 z_layout) {
  alpha = scalar_of(alpha, alpha_buffer, alpha_layout);
  beta = scalar_of(beta, beta_buffer, beta_layout);
  if ((operation == ADD || operation == ADD_PRODUCT) && is_zero(alpha)) return;
  if (operation == SCALE && is_zero(alpha - from_real(1))) return;
  const bool has_x = operation >= ADD && operation < SWAP, has_y = operation >= MULTIPLY && operation < SWAP;
  const bool is_quick = operation == ADD && x_layout.y == 1 && z_layout.y == 1 && !x_layout.w && !z_layout.w;
  for (long task = get_group_id(0); task < cols * count_parts(rows, length); task += get_num_groups(0)) {
    Segment part = within_band(segment_at(task, rows, length), band);
    if (is_quick) {
      part.begin = add_quickly(part.begin, part.end, alpha, x + position(x_layout, 0, part.col),
                               z + position(z_layout, 0, part.col));
    }
    for (long row = part.begin + get_local_id(0); row < part.end; row += GROUP) {
      const long at_y = position(y_layout, row, part.col), at_z = position(z_layout, row, part.col);
      const bool is_real = has_real_diagonal && row - part.col == band.z;
      value x_value = 0, y_value = 0, z_value = as_laid_out(z[at_z], z_layout);
      if (has_x) x_value = as_laid_out(x[position(x_layout, row, part.col)], x_layout);
      if (has_y) y_value = as_laid_out(y[at_y], y_layout);
      if (operation >= SWAP) {
        y_value = as_laid_out(w[at_y], y_layout);
        const value turned = scaled(alpha, y_value) - scaled(conjugate(beta), z_value);
        w[at_y] = as_laid_out(operation == SWAP ? z_value : turned, y_layout);
      }
      const value result = result_of(operation, alpha, beta, x_value, y_value, z_value);
      z[at_z] = as_laid_out(is_real ? real_part(result) : result, z_layout);
    }
  }
}

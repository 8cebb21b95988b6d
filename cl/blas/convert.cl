// Copies a band of a matrix, from the type FROM to the type TO. INPUT is the one of them that the other
// passes through: the 16-bit one if there is one, and otherwise a type that holds both.
#include "common/elements.cl"
#include "common/segments.cl"

#if FROM == INPUT
typedef input source;
#define widen from_input
#elif FROM == COMPLEX64
typedef float2 source;
#define widen convert_double2
#else
#if FROM == FLOAT64
typedef double source;
#else
typedef float source;
#endif
#if COMPLEX
#define widen(x) (value)(x, 0)
#else
#define widen(x) (value)(x)
#endif
#endif

#if TO == INPUT
typedef input target;
#define narrow to_input
#elif TO == COMPLEX64
typedef float2 target;
#define narrow convert_float2
#else
typedef float target;
#define narrow convert_float
#endif

GROUP_KERNEL void convert(int has_real_diagonal, long rows, long cols, long length, long4 band,
                          const global source* from, long4 from_layout, global target* to, long4 to_layout) {
  for (long task = get_group_id(0); task < cols * count_parts(rows, length); task += get_num_groups(0)) {
    const Segment part = within_band(segment_at(task, rows, length), band);
    for (long row = part.begin + get_local_id(0); row < part.end; row += GROUP) {
      value element = as_laid_out(widen(from[position(from_layout, row, part.col)]), from_layout);
      if (has_real_diagonal && row - part.col == band.z) element = real_part(element);
      to[position(to_layout, row, part.col)] = narrow(as_laid_out(element, to_layout));
    }
  }
}

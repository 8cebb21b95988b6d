#include "kernels/blas/elementwise.hpp"

#include "cl/blas/convert.hpp"
#include "cl/blas/elementwise.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {

void launch_elementwise(Launcher& launcher, ElementwiseProblem problem) {
  auto& [operation, mask, z, x, y, alpha, alpha_element, beta, beta_element] = problem;
  if (is_better_transposed(z)) {
    for (Block* block : {&x, &y, &z}) *block = block->transposed();
    mask.band = mask.band.transposed();
  }
  for (Block* input : {&x, &y}) {
    if (input->rows < z.rows) input->row_stride = 0;
    if (input->cols < z.cols) input->col_stride = 0;
  }
  const auto scalar_layout = [](const Block& element) {
    return Long4{element.offset * (is_complex(element.type) ? 2 : 1), is_complex(element.type), 0,
                 element.conjugated};
  };
  const SegmentKernel kernel(launcher, "elementwise", cl_source::blas_elementwise, z.type);
  const bool writes_y = operation >= ElementwiseOperation::swap;
  kernel.run(
      z.cols * ceil_div(z.rows, kernel.length()),
      {static_cast<std::int32_t>(operation), std::int32_t{mask.has_real_diagonal}, z.rows, z.cols,
       kernel.length(), argument_of(mask.band), value_argument(z.type, alpha), Reads{alpha_element.buffer},
       scalar_layout(alpha_element), value_argument(z.type, beta), Reads{beta_element.buffer},
       scalar_layout(beta_element), Reads{x.buffer}, layout_of(x), Reads{writes_y ? nullptr : y.buffer},
       Writes{writes_y ? y.buffer : nullptr}, layout_of(y), Writes{z.buffer}, layout_of(z)});
}

ElementType type_between(ElementType from, ElementType to) {
  if (size_of(from) == 2) return from;
  if (size_of(to) == 2 || !needs_double(from)) return to;
  return is_complex(to) ? ElementType::complex128 : ElementType::float64;
}

void launch_convert(Launcher& launcher, const Block& from, const Block& to, Mask mask) {
  if (is_better_transposed(to))
    return launch_convert(launcher, from.transposed(), to.transposed(),
                          {mask.band.transposed(), mask.has_real_diagonal});
  const SegmentKernel kernel(launcher, "convert", cl_source::blas_convert, type_between(from.type, to.type),
                             " -DFROM=" + std::to_string(static_cast<int>(from.type)) +
                                 " -DTO=" + std::to_string(static_cast<int>(to.type)));
  kernel.run(to.cols * ceil_div(to.rows, kernel.length()),
             {std::int32_t{mask.has_real_diagonal}, to.rows, to.cols, kernel.length(), argument_of(mask.band),
              Reads{from.buffer}, layout_of(from), Writes{to.buffer}, layout_of(to)});
}

}  // namespace clquilt::detail

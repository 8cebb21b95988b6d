#include "kernels/blas/reduce.hpp"

#include "cl/blas/combine.hpp"
#include "cl/blas/reduce.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

// `lines` lines of `count` partial results, with the steps of `from` along and between lines.
void combine_lines(Launcher& launcher, Reduction kind, std::int64_t count, std::int64_t lines,
                   const Block& from, ReductionOutput output, const Block& to) {
  if (kind == Reduction::moduli && lines > 1 && to.rows < partial_size * lines) {
    const auto scratch = launcher.scratch(partial_size * lines * size_of(from.type));
    const Block sums{
        .type = from.type, .buffer = scratch.get(), .rows = partial_size * lines, .row_stride = partial_size};
    combine_lines(launcher, kind, count, lines, from, ReductionOutput::partials, sums);
    return combine_lines(launcher, Reduction::largest_modulus, lines, 1, sums, output, to);
  }
  const std::int32_t reals = to.type == ElementType::int64 ? 0 : is_complex(to.type) ? 2 : 1;
  SegmentKernel(launcher, "combine", cl_source::blas_combine, from.type)
      .run(lines,
           {static_cast<std::int32_t>(kind), static_cast<std::int32_t>(output), reals, count,
            to.rows > 0 ? lines : 0, Reads{from.buffer}, layout_of(from), Writes{to.buffer}, layout_of(to)});
}

}  // namespace

void launch_reduce(Launcher& launcher, Reduction kind, const Block& x, const Block& y, std::int64_t first_row,
                   ReductionOutput output, const Block& to) {
  const DeviceProperties& device = launcher.device();
  const SegmentKernel kernel(launcher, "reduce", cl_source::blas_reduce, x.type,
                             residency_options(device, streaming_groups));
  // One wave of groups leaves the least to combine. A position in the longest segment is still exact as a
  // float.
  const std::int64_t wanted_segments =
      device.driver == Driver::nvidia ? streaming_groups * std::max(device.info.compute_units, 64) : 2048;
  const std::int64_t length =
      round_up(std::max<std::int64_t>(x.rows * x.cols / wanted_segments, 1), kernel.length());
  const std::int64_t in_column = ceil_div(x.rows, length);
  const std::int64_t segments = in_column * x.cols;

  const auto scratch = launcher.scratch(partial_size * segments * size_of(real_type(x.type)));
  const Block& second = kind == Reduction::products ? y : x;
  kernel.run(segments, {static_cast<std::int32_t>(kind), x.rows, x.cols, length, first_row, Reads{x.buffer},
                        layout_of(x), Reads{second.buffer}, layout_of(second), Writes{scratch.get()}});
  const bool by_columns = kind == Reduction::moduli;
  combine_lines(launcher, kind, by_columns ? in_column : segments, by_columns ? x.cols : 1,
                {.type = real_type(x.type),
                 .buffer = scratch.get(),
                 .row_stride = partial_size,
                 .col_stride = partial_size * in_column},
                output, to);
}

void launch_combine(Launcher& launcher, Reduction kind, const Block& partials, ReductionOutput output,
                    const Block& to) {
  Block lines = partials.transposed();
  lines.col_stride = partial_size;
  combine_lines(launcher, kind, partials.cols, partials.rows / partial_size, lines, output, to);
}

}  // namespace clquilt::detail

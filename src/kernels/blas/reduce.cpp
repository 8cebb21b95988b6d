#include "kernels/blas/reduce.hpp"

#include "cl/blas/combine.hpp"
#include "cl/blas/reduce.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {

void launch_reduce(Launcher& launcher, Reduction kind, const Block& x, const Block& y, std::int64_t first_row,
                   const Block& to) {
  const DeviceProperties& device = launcher.device();
  const SegmentKernel kernel(launcher, "reduce", cl_source::blas_reduce, x.type,
                             residency_options(device, streaming_groups));
  // One wave of groups leaves the least to combine. A position in the longest segment is still exact as a
  // float.
  const std::int64_t wanted_segments =
      device.driver == Driver::nvidia ? streaming_groups * std::max(device.info.compute_units, 64) : 2048;
  const std::int64_t length =
      round_up(std::max<std::int64_t>(x.rows * x.cols / wanted_segments, 1), kernel.length());
  const std::int64_t segments = ceil_div(x.rows, length) * x.cols;

  const auto scratch = launcher.scratch(partial_size * segments * size_of(real_type(x.type)));
  const Block& second = kind == Reduction::products ? y : x;
  kernel.run(segments, {static_cast<std::int32_t>(kind), x.rows, x.cols, length, first_row, Reads{x.buffer},
                        layout_of(x), Reads{second.buffer}, layout_of(second), Writes{scratch.get()}});
  launch_combine(launcher, kind,
                 {.type = real_type(x.type),
                  .buffer = scratch.get(),
                  .rows = partial_size,
                  .cols = segments,
                  .col_stride = partial_size},
                 to);
}

void launch_combine(Launcher& launcher, Reduction kind, const Block& partials, const Block& to) {
  const std::int32_t reals = to.rows == partial_size         ? 4
                             : to.type == ElementType::int64 ? 0
                             : is_complex(to.type)           ? 2
                                                             : 1;
  SegmentKernel(launcher, "combine", cl_source::blas_combine, partials.type)
      .run_one_group({static_cast<std::int32_t>(kind), reals, partials.cols, Reads{partials.buffer},
                      partials.offset, partials.col_stride, Writes{to.buffer}, layout_of(to)});
}

}  // namespace clquilt::detail

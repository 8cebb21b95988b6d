#include "kernels/spectral/values.hpp"

#include "cl/spectral/column_scales.hpp"
#include "cl/spectral/invert_values.hpp"
#include "cl/spectral/unit_scale.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {

void launch_unit_scale(Launcher& launcher, const Block& values) {
  SegmentKernel(launcher, "unit_scale", cl_source::spectral_unit_scale, values.type, "", 1)
      .run(1, {Writes{values.buffer}, values.offset});
}

void launch_column_scales(Launcher& launcher, const Block& scales, const Block& largest, const Block& power) {
  const SegmentKernel kernel(launcher, "column_scales", cl_source::spectral_column_scales, scales.type, "",
                             32);
  kernel.run(ceil_div(scales.cols, kernel.group_size()),
             {scales.cols, Reads{largest.buffer}, largest.offset, Reads{power.buffer}, power.offset,
              Writes{scales.buffer}, layout_of(scales)});
}

void launch_invert_values(Launcher& launcher, double cutoff, const Block& values, const Block& inverses,
                          const Block& rank) {
  const SegmentKernel kernel(launcher, "invert_values", cl_source::spectral_invert_values, inverses.type, "",
                             32);
  kernel.run(ceil_div(values.rows, kernel.group_size()),
             {value_argument(values.type, cutoff), values.rows, Reads{values.buffer}, values.offset,
              Writes{inverses.buffer}, inverses.offset, Writes{rank.buffer}, rank.offset});
}

}  // namespace clquilt::detail

// The small kernels that scale and invert. Each also takes blocks with no elements and no buffers.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// See cl/spectral/unit_scale.cl.
void launch_unit_scale(Launcher& launcher, const Block& values);
// See cl/spectral/column_scales.cl.
void launch_column_scales(Launcher& launcher, const Block& scales, const Block& largest, const Block& power);
// See cl/spectral/invert_values.cl.
void launch_invert_values(Launcher& launcher, double cutoff, const Block& values, const Block& inverses,
                          const Block& rank);

}  // namespace clquilt::detail

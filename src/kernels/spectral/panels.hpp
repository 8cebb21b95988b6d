// NVIDIA's kernels that find all reflectors of a panel in one launch. Their work-groups wait for each other.
// Each also takes blocks with no elements and no buffers.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// Their scratch has a column of partial sums for each work-group, and one more.
inline constexpr std::int64_t most_panel_groups = 128;

// All but `results` are column-major. The first column of a is already in `right` for a tridiagonal form, and
// in `left` for a bidiagonal one.
struct PanelBlocks {
  Block a;
  Block left;
  Block right;
  Block results;
};

// They return false, and do nothing, if the matrix is too large or the driver has refused the kernel.
bool launch_tridiagonal_panel(Launcher& launcher, const PanelBlocks& blocks);
bool launch_bidiagonal_panel(Launcher& launcher, const PanelBlocks& blocks);

}  // namespace clquilt::detail

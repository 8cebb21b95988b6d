// The kernels that make one pass over their elements.
#pragma once

#include <complex>

#include "kernels/gemm_family.hpp"
#include "runtime/device_state.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// Both blocks are on the launcher's device, and may share a buffer.
void launch_copy(Launcher& launcher, const Block& from, const Block& to);

// c = beta c. Ignores the problem's a, b, alpha and k.
void launch_scale(Launcher& launcher, const GemmProblem& problem);

// These build a kernel on first use and have PoCL compile it, so that a call never returns while a compiler
// runs: exit would destroy the compiler's static objects under it.
void prepare_copy(DeviceState& device, ElementType type);
void prepare_scale(DeviceState& device, ElementType type);

// The longest vectors that launch_dot takes. It bounds each work-item's rounding error and loop count.
inline constexpr std::int64_t max_dot_length = std::int64_t{1} << 26;

// Returns a column of partial sums, of the blocks' sum type. Both blocks are single columns.
HeldBlock launch_dot(DeviceLauncher& launcher, const Block& x, const Block& y);

}  // namespace clquilt::detail

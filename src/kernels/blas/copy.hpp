// The kernels that copy any type bit for bit, and that scale the output of an empty product.
#pragma once

#include <complex>

#include "kernels/gemm/family.hpp"
#include "runtime/device_state.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// Both blocks are on the launcher's device, and may share a buffer.
void launch_copy(Launcher& launcher, const Block& from, const Block& to);

// c = beta c within the band. Ignores the problem's a, b, alpha and k.
void launch_scale(Launcher& launcher, const GemmProblem& problem);

}  // namespace clquilt::detail

#pragma once

#include "kernels/gemm/family.hpp"

namespace clquilt::detail {

// A product of one of the four BLAS types, whose m or n is 1, and no batch. With k == 0 it only builds its
// kernel.
void launch_gemv(Launcher& launcher, const GemmProblem& problem);

}  // namespace clquilt::detail

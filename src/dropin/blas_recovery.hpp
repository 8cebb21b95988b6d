// Level 3 on the devices, in such a way that the next library can finish a call that fails.
#pragma once

#include "dropin/blas_call.hpp"

namespace clquilt::dropin {

// Returns who did the last of the work. With no next library, a failure aborts with a message.
Runner run_blas(const Symbol& symbol, const BlasCall& call, const Next* next) noexcept;

}  // namespace clquilt::dropin

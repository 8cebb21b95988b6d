#pragma once

#include "dropin/blas_call.hpp"

namespace clquilt::dropin {

// Runs a legal column-major call on the devices or in the next BLAS. If neither can, it aborts with a
// message.
void dispatch(const BlasCall& call) noexcept;

}  // namespace clquilt::dropin

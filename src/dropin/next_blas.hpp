// The rest of the process: its other BLAS, and its handlers of bad arguments.
#pragma once

#include "dropin/blas_call.hpp"

namespace clquilt::dropin {

bool has_next_blas(const BlasCall& call);
// Only if there is one.
void pass_on(const BlasCall& call);

// Calls xerbla_ or cblas_xerbla. `position` counts the interface's own parameters.
void report_bad_parameter(const BlasCall& call, Interface interface, int position);

}  // namespace clquilt::dropin

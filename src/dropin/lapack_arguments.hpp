// Which calls of LAPACK the devices can take.
#pragma once

#include "dropin/arguments.hpp"
#include "dropin/next_library.hpp"

namespace clquilt::dropin {

// For a call with positive extents. False for an illegal argument, a workspace query, and a variant that we
// lack.
bool is_supported_lapack_call(const Arguments& arguments, const Next& next);

// Asks the next library for the best sizes of workspace. That leaves them in the first elements of the
// workspace, as every call must.
void query_workspace(const Arguments& arguments, const Next& next);

}  // namespace clquilt::dropin

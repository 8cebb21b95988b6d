#pragma once

#include "dropin/arguments.hpp"
#include "dropin/next_library.hpp"

namespace clquilt::dropin {

// Runs a supported call. False, with the inputs as they were, if the devices fail, or if LAPACK would scale
// the data or set `info`: the next library then gives its own results for those.
bool try_lapack(const Arguments& arguments, const Next& next) noexcept;

}  // namespace clquilt::dropin

#pragma once

#include "dropin/symbol.hpp"

namespace clquilt::dropin {

// Runs a call, which came from the code at `caller`, on the devices or in the next library. It throws only
// what that library throws: Octave's xerbla does, and R's leaves by longjmp.
void enter(Symbol& symbol, const void* caller, const Place* places);

}  // namespace clquilt::dropin

#pragma once

#include <clquilt/detail/view.hpp>
#include <vector>

#include "dropin/blas_call.hpp"

namespace clquilt::dropin {

// Returns when the output is complete, or throws. `unfinished` is as in GemmArguments.
void run_on_devices(BlasCall call, std::vector<detail::Window>* unfinished);

}  // namespace clquilt::dropin

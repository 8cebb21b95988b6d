#pragma once

#include <clquilt/detail/view.hpp>
#include <vector>

#include "dropin/blas_call.hpp"

namespace clquilt::dropin {

// Opens the devices on first use. Returns null, or why they cannot be used.
const char* find_obstacle();

// Returns when the output is complete, or throws. `unfinished` is as in GemmArguments.
void run_on_devices(const BlasCall& given, std::vector<detail::Window>* unfinished);

}  // namespace clquilt::dropin

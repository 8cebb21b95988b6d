#pragma once

#include "options.hpp"

namespace bench {

/// Compares expressions with the device's own buffer copy, and a small one with axpy, on the first of the
/// selected devices.
ExitStatus run_expressions(const Options& options);

}  // namespace bench

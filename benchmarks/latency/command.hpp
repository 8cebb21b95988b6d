#pragma once

#include "options.hpp"

namespace bench {

/// Compares a tiny product with a bare kernel launch, on the first of the selected devices.
ExitStatus run_latency(const Options& options);

}  // namespace bench

#pragma once

#include "options.hpp"

namespace bench {

/// Times the factorizations and solvers of batches.
ExitStatus run_batches(const Options& options);

}  // namespace bench

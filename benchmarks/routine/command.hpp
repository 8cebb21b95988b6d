#pragma once

#include "options.hpp"

namespace bench {

/// Times the routines other than gemm.
ExitStatus run_routines(const Options& options);

}  // namespace bench

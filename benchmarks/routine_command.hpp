#pragma once

#include "options.hpp"

namespace bench {

/// Times the routines other than gemm, on operands that live on the first device.
ExitStatus run_routines(const Options& options);

}  // namespace bench

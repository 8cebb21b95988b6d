#pragma once

#include "options.hpp"

namespace bench {

ExitStatus run_gemm(const Options& options);

/// A product over several devices, sized so that the whole run takes seconds.
ExitStatus run_demonstration();

}  // namespace bench

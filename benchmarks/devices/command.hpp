#pragma once

#include "options.hpp"

namespace bench {

/// Lists every OpenCL device.
ExitStatus run_devices(const Options& options);

}  // namespace bench

#pragma once

#include "options.hpp"

namespace bench {

ExitStatus run_tune(const Options& options);

}  // namespace bench

#pragma once

#include "options.hpp"

namespace bench {

/// Plans and simulates one product on a described machine. It loads no driver.
ExitStatus run_plan(const Options& options);

}  // namespace bench

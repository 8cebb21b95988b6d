#pragma once

#include "options.hpp"

namespace bench {

/// The routines that `check` knows.
std::vector<std::string> checked_routine_names();

/// Runs each routine, type and route against a host reference, and prints a report.
ExitStatus run_check(const Options& options);

}  // namespace bench

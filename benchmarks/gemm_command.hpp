#pragma once

#include "report.hpp"

namespace bench {

ExitStatus run_gemm(const Options& options, const Report& report);

/// A product over several devices, sized so that the whole run takes seconds.
ExitStatus run_demonstration(const Report& report);

/// Prints the fault, if there is one, on standard error.
void complain(const std::string& culprit, const Verdict& verdict);

}  // namespace bench

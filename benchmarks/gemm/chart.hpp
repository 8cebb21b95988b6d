#pragma once

#include "gemm/report.hpp"

#include <string>

namespace bench {

/// An SVG document with a bar for each library's speed on each problem.
std::string draw_chart(const GemmRun& run);

}  // namespace bench

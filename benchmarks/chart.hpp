#pragma once

#include "report.hpp"

#include <string>

namespace bench {

/// An SVG document with a bar for each contestant's speed on each problem.
std::string draw_chart(const GemmRun& run);

}  // namespace bench

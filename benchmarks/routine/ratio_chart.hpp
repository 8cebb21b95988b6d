#pragma once

#include "routine/comparison.hpp"

namespace bench {

/// An SVG document of the ratios against n, on a logarithmic axis. There is at least one curve.
std::string draw_ratio_chart(const std::vector<RatioCurve>& curves, std::string_view device);

}  // namespace bench

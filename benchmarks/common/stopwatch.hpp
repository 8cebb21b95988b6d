#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

namespace bench {

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The seconds that one call took, a value for each timed run. There is at least one.
struct Timings {
  std::vector<double> seconds;

  double median() const { return quantile(0.5); }
  /// The range of the middle half of the runs, as a fraction of the median.
  double spread() const { return (quantile(0.75) - quantile(0.25)) / median(); }

  double quantile(double fraction) const {
    std::vector<double> sorted = seconds;
    std::ranges::sort(sorted);
    const double position = fraction * static_cast<double>(sorted.size() - 1);
    const auto below = static_cast<std::size_t>(position);
    const double step = sorted[std::min(below + 1, sorted.size() - 1)] - sorted[below];
    return sorted[below] + step * (position - static_cast<double>(below));
  }
};

}  // namespace bench

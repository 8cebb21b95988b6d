// Times one problem in clquilt and in its peers.
#pragma once

#include "common/stopwatch.hpp"
#include "options.hpp"

namespace bench {

/// How one library did on one problem.
struct RoutineScore {
  std::string name;
  Timings timings{};
  CheckResult checked{};
  std::optional<std::int64_t> bytes_between_devices{};  ///< In the last timed run.
  std::optional<double> product_seconds{};              ///< See RoutineRunner::time_products.
};

struct RoutineComparison {
  RoutineProblem problem;
  std::vector<RoutineScore> scores;  ///< clquilt's comes first.

  /// clquilt's speed as a multiple of that of `score`.
  double ratio_to(const RoutineScore& score) const {
    return score.timings.median() / scores.front().timings.median();
  }
};

RoutineComparison compare_routine(const RoutineProblem& problem, const clquilt::Context& context,
                                  const Options& options);

/// The ratios of one routine in one type to one peer, on squares, by ascending size. There is at least one.
struct RatioCurve {
  struct Point {
    RoutineProblem problem;
    double ratio;
  };

  std::string peer;
  std::vector<Point> points{};

  const RoutineProblem& first_problem() const { return points.front().problem; }
  std::int64_t sizes_in_mean() const;
  double geometric_mean() const;
  const Point& worst() const;
};

std::vector<RatioCurve> ratio_curves(const std::vector<RoutineComparison>& comparisons);

}  // namespace bench

#include "routine/comparison.hpp"

#include <cmath>

namespace bench {
namespace {

// A longer run gains nothing from threads and caches that an untimed one has woken.
constexpr double long_run_seconds = 0.2;
// A larger result takes far longer to fetch and check than to compute.
constexpr std::size_t quickly_checked_bytes = std::size_t{1} << 25;

void take_turn(RoutineRunner& runner, Timings& timings) {
  if (timings.seconds.empty() || timings.seconds.back() < long_run_seconds) {
    runner.reset();
    runner.run();
  }
  runner.reset();
  timings.seconds.push_back(seconds_of([&] { runner.run(); }));
  runner.become_idle();
}

}  // namespace

RoutineComparison compare_routine(const RoutineProblem& problem, const clquilt::Context& context,
                                  const Options& options) {
  RoutineData data(problem);
  std::vector<RoutineScore> scores{{"clquilt"}};
  std::vector<std::unique_ptr<RoutineRunner>> runners;
  const clquilt::Placement first = context.device(0);
  const clquilt::SpreadOptions panels{.block = problem.is_factorization() ? 192 : 0};
  runners.push_back(
      library_runner(data, context, context, options.home == Home::spread ? spread(context, panels) : first));
  for (const std::string& peer : options.peers) {
    if (peer == (problem.is_factorization() ? "cublas" : "cusolver")) continue;
    if (problem.routine == Routine::truncated_svd && peer != "one-device") continue;
    scores.push_back({peer});
    if (peer == "one-device") runners.push_back(library_runner(data, context, context.device(0), first));
    if (peer == "openblas") runners.push_back(openblas_runner(data));
    if (peer == "cublas") runners.push_back(cublas_runner(data));
    if (peer == "cusolver") runners.push_back(cusolver_runner(data));
  }
  for (int round = 1; round <= options.repeats; ++round) {
    const bool is_checked = round == options.repeats || data.c.size() <= quickly_checked_bytes;
    for (std::size_t index = 0; index < runners.size(); ++index) {
      RoutineRunner& runner = *runners[index];
      RoutineScore& score = scores[index];
      take_turn(runner, score.timings);
      score.bytes_between_devices = runner.bytes_between_devices();
      if (!is_checked || !score.checked.fault.empty()) continue;
      runner.fetch();
      score.checked = data.check();
    }
  }
  scores.front().product_seconds = runners.front()->time_products();
  return {problem, scores};
}

std::int64_t RatioCurve::sizes_in_mean() const {
  return std::ranges::count_if(points, [](const Point& point) { return point.problem.is_in_mean; });
}

double RatioCurve::geometric_mean() const {
  double logarithms = 0;
  for (const Point& point : points) logarithms += point.problem.is_in_mean ? std::log(point.ratio) : 0;
  return std::exp(logarithms / static_cast<double>(sizes_in_mean()));
}

const RatioCurve::Point& RatioCurve::worst() const {
  return *std::ranges::min_element(points, {}, &Point::ratio);
}

std::vector<RatioCurve> ratio_curves(const std::vector<RoutineComparison>& comparisons) {
  std::vector<RatioCurve> curves;
  for (const RoutineComparison& comparison : comparisons) {
    const RoutineProblem& problem = comparison.problem;
    if (problem.is_tall()) continue;
    for (const RoutineScore& peer : std::span(comparison.scores).subspan(1)) {
      auto curve = std::ranges::find_if(curves, [&](const RatioCurve& other) {
        return other.peer == peer.name && other.first_problem().name() == problem.name();
      });
      if (curve == curves.end()) curve = curves.insert(curve, {.peer = peer.name});
      curve->points.push_back({problem, comparison.ratio_to(peer)});
    }
  }
  for (RatioCurve& curve : curves)
    std::ranges::sort(curve.points, {}, [](const RatioCurve::Point& point) { return point.problem.n; });
  return curves;
}

}  // namespace bench

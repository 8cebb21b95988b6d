#include "routine/command.hpp"

#include "common/failure.hpp"
#include "common/json.hpp"
#include "common/output_file.hpp"
#include "peers/peers.hpp"
#include "routine/problems.hpp"
#include "routine/ratio_chart.hpp"

namespace bench {
namespace {

std::string title_of(const RoutineProblem& problem) { return problem.name() + " " + problem.size_text(); }

void print_scores(const RoutineComparison& comparison) {
  const RoutineProblem& problem = comparison.problem;
  for (const RoutineScore& score : comparison.scores) {
    const double seconds = score.timings.median();
    std::string remark;
    if (&score != &comparison.scores.front()) {
      remark = fmt::format("clquilt is {:.3f} x {}", comparison.ratio_to(score), score.name);
    } else if (score.product_seconds) {
      remark = fmt::format("its products alone take {:.0f}% of that", 100 * *score.product_seconds / seconds);
    } else if (const std::int64_t bytes = score.bytes_between_devices.value_or(0); bytes > 0) {
      remark = bytes_text(static_cast<double>(bytes)) + " between devices";
    }
    fmt::print("{:<{}} {:<11}{:>10.3f} ms {:>5.1f}% {:>9.1f} {:<8}{:<6}{}\n", title_of(problem),
               facts(problem.type).parts == 1 ? 27 : 35, score.name, seconds * 1e3,
               100 * score.timings.spread(), problem.work() / seconds / 1e9,
               problem.is_level_3() ? "GFLOP/s" : "GB/s", check_text(score.checked), remark);
  }
  std::fflush(stdout);
}

void print_summary(const RatioCurve& curve) {
  fmt::print("{} against {}: geometric mean {:.3f} x over {} sizes, worst {:.3f} x ({})\n",
             curve.first_problem().name(), curve.peer, curve.geometric_mean(), curve.sizes_in_mean(),
             curve.worst().ratio, curve.worst().problem.size_text());
}

Json scores_json(const RoutineComparison& comparison) {
  const RoutineProblem& problem = comparison.problem;
  Json result{{"routine", name_of(problem.routine, routine_names)},
              {"type", facts(problem.type).name},
              {"m", problem.m},
              {"n", problem.n}};
  for (const RoutineScore& score : comparison.scores) {
    result[score.name] = {{"median_seconds", score.timings.median()},
                          {"spread", score.timings.spread()},
                          {"ratio", comparison.ratio_to(score)},
                          {"relative_error", score.checked.relative_error},
                          {"correct", score.checked.fault.empty()}};
    if (score.product_seconds) result[score.name]["product_seconds"] = *score.product_seconds;
    if (score.bytes_between_devices)
      result[score.name]["bytes_between_devices"] = *score.bytes_between_devices;
  }
  return result;
}

Json curve_json(const RatioCurve& curve) {
  return {{"routine", name_of(curve.first_problem().routine, routine_names)},
          {"type", facts(curve.first_problem().type).name},
          {"peer", curve.peer},
          {"geometric_mean", curve.geometric_mean()},
          {"worst", curve.worst().ratio},
          {"worst_n", curve.worst().problem.n}};
}

void announce_peers(const Options& options, const clquilt::Context& context) {
  for (const std::string& name : options.peers) {
    const Peer peer = load_peer(name == "cusolver" ? "cublas" : name, context, Home::device);
    if (!options.json)
      fmt::print("{}: {}{}\n", name, name == "cusolver" ? "cuSOLVER beside " : "", peer.description);
    if (!peer.warning.empty()) fmt::print(stderr, "WARNING: {}\n", peer.warning);
  }
}

}  // namespace

ExitStatus run_routines(const Options& options) {
  if (options.svg_path) require_writable(*options.svg_path);
  const clquilt::Context context(options.context);
  const std::vector<RoutineProblem> problems = list_routine_problems(options, context.device(0).info().kind);
  if (!options.json) fmt::print("device 0: {}\n", context.device(0).name());
  announce_peers(options, context);
  ExitStatus status = exit_success;
  std::vector<RoutineComparison> comparisons;
  for (const RoutineProblem& problem : problems) {
    const RoutineComparison& comparison =
        comparisons.emplace_back(compare_routine(problem, context, options));
    if (!options.json) print_scores(comparison);
    for (const RoutineScore& score : comparison.scores) {
      print_fault(score.name + " on " + title_of(problem), score.checked);
      if (!score.checked.fault.empty()) status = exit_wrong_result;
    }
  }
  const std::vector<RatioCurve> curves = ratio_curves(comparisons);
  if (options.json) {
    print_json(
        {{"results", array_of(comparisons, scores_json)}, {"summaries", array_of(curves, curve_json)}});
  } else if (options.suite) {
    std::ranges::for_each(curves, print_summary);
  }
  if (options.svg_path && status == exit_success) {
    if (curves.empty()) fail("there is no ratio to draw, since no peer of --vs has these routines");
    const std::string chart = draw_ratio_chart(curves, context.device(0).name());
    replace_file(*options.svg_path, {std::as_bytes(std::span(chart))});
  }
  return status;
}

}  // namespace bench

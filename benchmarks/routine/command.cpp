#include "routine/command.hpp"

#include "common/failure.hpp"
#include "common/json.hpp"
#include "peers/peers.hpp"

#include <unistd.h>

namespace bench {
namespace {

// Far above any cache.
std::int64_t usual_size(Routine routine, clquilt::DeviceKind kind) {
  const bool is_cpu = kind == clquilt::DeviceKind::cpu;
  if (routine >= Routine::potrf) return is_cpu ? 4096 : 16384;
  if (routine >= Routine::symm) return is_cpu ? 2048 : 8192;
  if (routine >= Routine::gemv) return is_cpu ? 8192 : 20480;
  return std::int64_t{1} << (is_cpu ? 25 : 28);
}

void require_room_for(const RoutineProblem& problem) {
  const double bytes = 6.0 * static_cast<double>(problem.n) *
                       static_cast<double>(std::max(problem.a_cols(), problem.b_cols())) *
                       static_cast<double>(facts(problem.type).bytes);
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (bytes > memory)
    fail("n = {} may need {:.0f} bytes of host memory, and there are {:.0f}", problem.n, bytes, memory);
}

std::vector<RoutineProblem> list_problems(const Options& options, clquilt::DeviceKind kind) {
  std::vector<RoutineProblem> problems;
  for (const Type type : options.types) {
    for (const Routine routine : options.routines) {
      const std::vector usual{usual_size(routine, kind)};
      for (const std::int64_t n : options.routine_sizes.empty() ? usual : options.routine_sizes) {
        problems.push_back({.routine = routine, .type = type, .n = n});
        require_room_for(problems.back());
      }
    }
  }
  return problems;
}

// How one library did on one problem.
struct RoutineScore {
  std::string name;
  Timings timings{};
  CheckResult checked{};
  std::optional<std::int64_t> bytes_between_devices{};  // in the last timed run
};

// clquilt's score comes first.
std::vector<RoutineScore> compare(const RoutineProblem& problem, const clquilt::Context& context,
                                  const Options& options) {
  RoutineData data(problem);
  std::vector<RoutineScore> scores{{"clquilt"}};
  std::vector<std::unique_ptr<RoutineRunner>> runners;
  const clquilt::Placement first = context.device(0);
  const clquilt::SpreadOptions panels{.block = problem.is_factorization() ? 256 : 0};
  runners.push_back(
      library_runner(data, context, context, options.home == Home::spread ? spread(context, panels) : first));
  for (const std::string& peer : options.peers) {
    if (peer == (problem.is_factorization() ? "cublas" : "cusolver")) continue;
    scores.push_back({peer});
    if (peer == "one-device") runners.push_back(library_runner(data, context, context.device(0), first));
    if (peer == "openblas") runners.push_back(openblas_runner(data));
    if (peer == "cublas") runners.push_back(cublas_runner(data));
    if (peer == "cusolver") runners.push_back(cusolver_runner(data));
  }
  for (int round = 0; round < options.repeats; ++round) {
    for (std::size_t index = 0; index < runners.size(); ++index) {
      RoutineRunner& runner = *runners[index];
      runner.reset();
      runner.run();
      runner.reset();
      scores[index].timings.seconds.push_back(seconds_of([&] { runner.run(); }));
      runner.fetch();
      scores[index].bytes_between_devices = runner.bytes_between_devices();
      if (scores[index].checked.fault.empty()) scores[index].checked = data.check();
    }
  }
  return scores;
}

// clquilt's speed as a multiple of that of `score`.
double ratio_to(const RoutineScore& score, const std::vector<RoutineScore>& scores) {
  return score.timings.median() / scores.front().timings.median();
}

std::string title_of(const RoutineProblem& problem) {
  return fmt::format("{} {} n = {}", facts(problem.type).name, name_of(problem.routine, routine_names),
                     problem.n);
}

void print_scores(const RoutineProblem& problem, const std::vector<RoutineScore>& scores) {
  for (const RoutineScore& score : scores) {
    const double seconds = score.timings.median();
    std::string remark;
    if (&score != &scores.front()) {
      remark = fmt::format("clquilt is {:.3f} x {}", ratio_to(score, scores), score.name);
    } else if (const std::int64_t bytes = score.bytes_between_devices.value_or(0); bytes > 0) {
      remark = bytes_text(static_cast<double>(bytes)) + " between devices";
    }
    fmt::print("{:<28}{:<11}{:>10.3f} ms {:>5.1f}% {:>9.1f} {:<8}{:<6}{}\n", title_of(problem), score.name,
               seconds * 1e3, 100 * score.timings.spread(), problem.work() / seconds / 1e9,
               problem.is_level_3() ? "GFLOP/s" : "GB/s", check_text(score.checked), remark);
  }
  std::fflush(stdout);
}

Json scores_json(const RoutineProblem& problem, const std::vector<RoutineScore>& scores) {
  Json result{{"routine", name_of(problem.routine, routine_names)},
              {"type", facts(problem.type).name},
              {"n", problem.n}};
  for (const RoutineScore& score : scores) {
    result[score.name] = {{"median_seconds", score.timings.median()},
                          {"spread", score.timings.spread()},
                          {"ratio", ratio_to(score, scores)},
                          {"relative_error", score.checked.relative_error},
                          {"correct", score.checked.fault.empty()}};
    if (score.bytes_between_devices)
      result[score.name]["bytes_between_devices"] = *score.bytes_between_devices;
  }
  return result;
}

}  // namespace

ExitStatus run_routines(const Options& options) {
  const clquilt::Context context(options.context);
  const std::vector<RoutineProblem> problems = list_problems(options, context.device(0).info().kind);
  if (!options.json) fmt::print("device 0: {}\n", context.device(0).name());
  for (const std::string& name : options.peers) {
    const Peer peer = load_peer(name == "cusolver" ? "cublas" : name, context, Home::device);
    if (!options.json)
      fmt::print("{}: {}{}\n", name, name == "cusolver" ? "cuSOLVER beside " : "", peer.description);
    if (!peer.warning.empty()) fmt::print(stderr, "WARNING: {}\n", peer.warning);
  }
  ExitStatus status = exit_success;
  Json results = Json::array();
  for (const RoutineProblem& problem : problems) {
    const std::vector<RoutineScore> scores = compare(problem, context, options);
    options.json ? results.push_back(scores_json(problem, scores)) : print_scores(problem, scores);
    for (const RoutineScore& score : scores) {
      print_fault(score.name + " on " + title_of(problem), score.checked);
      if (!score.checked.fault.empty()) status = exit_wrong_result;
    }
  }
  if (options.json) print_json({{"results", results}});
  return status;
}

}  // namespace bench

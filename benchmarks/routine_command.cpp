#include "routine_command.hpp"

#include "failure.hpp"
#include "gemm_command.hpp"
#include "peers/peers.hpp"

#include <unistd.h>
#include <nlohmann/json.hpp>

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

// clquilt's score comes first.
std::vector<Score> race(const RoutineProblem& problem, const clquilt::Context& context,
                        const Options& options) {
  RoutineData data(problem);
  std::vector<Score> scores{{"clquilt"}};
  std::vector<std::unique_ptr<RoutineRunner>> runners;
  const clquilt::Placement first = context.device(0);
  const clquilt::SpreadOptions panels{.block = problem.is_factorization() ? 256 : 0};
  runners.push_back(
      library_runner(data, context, options.home == Home::spread ? spread(context, panels) : first));
  for (const std::string& peer : options.peers) {
    if (peer == (problem.is_factorization() ? "cublas" : "cusolver")) continue;
    scores.push_back({peer});
    if (peer == "one-device") runners.push_back(library_runner(data, context.device(0), first));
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
      if (scores[index].verdict.fault.empty()) scores[index].verdict = data.check();
    }
  }
  return scores;
}

}  // namespace

ExitStatus run_routines(const Options& options) {
  const clquilt::Context context(options.context);
  nlohmann::ordered_json results = nlohmann::ordered_json::array();
  if (!options.json) fmt::print("device 0: {}\n", context.device(0).name());
  for (const std::string& name : options.peers) {
    const Peer peer = load_peer(name == "cusolver" ? "cublas" : name, context, Home::device);
    if (!options.json)
      fmt::print("{}: {}{}\n", name, name == "cusolver" ? "cuSOLVER beside " : "", peer.description);
    if (!peer.warning.empty()) fmt::print(stderr, "WARNING: {}\n", peer.warning);
  }
  ExitStatus status = exit_success;
  for (const Type type : options.types) {
    for (const Routine routine : options.routines) {
      const RoutineProblem problem{
          routine, type, options.routine_size.value_or(usual_size(routine, context.device(0).info().kind))};
      require_room_for(problem);
      const std::string title =
          fmt::format("{} {} n = {}", facts(type).name, name_of(routine, routine_names), problem.n);
      const std::vector<Score> scores = race(problem, context, options);
      nlohmann::ordered_json& result = results.emplace_back(nlohmann::ordered_json{
          {"routine", name_of(routine, routine_names)}, {"type", facts(type).name}, {"n", problem.n}});
      for (const Score& score : scores) {
        const double seconds = score.timings.median();
        const double ratio = seconds / scores.front().timings.median();
        const bool is_right = score.verdict.fault.empty();
        complain(score.name + " on " + title, score.verdict);
        if (!is_right) status = exit_wrong_result;
        result[score.name] = {{"median_seconds", seconds},
                              {"spread", score.timings.spread()},
                              {"ratio", ratio},
                              {"relative_error", score.verdict.relative_error},
                              {"correct", is_right}};
        if (options.json) continue;
        fmt::print("{:<28}{:<11}{:>10.3f} ms {:>5.1f}% {:>9.1f} {:<8}{:<6}{}\n", title, score.name,
                   seconds * 1e3, 100 * score.timings.spread(), problem.work() / seconds / 1e9,
                   problem.is_level_3() ? "GFLOP/s" : "GB/s", is_right ? "ok" : "WRONG",
                   &score == &scores.front() ? "" : fmt::format("clquilt is {:.3f} x {}", ratio, score.name));
      }
      std::fflush(stdout);
    }
  }
  if (options.json) fmt::print("{}\n", nlohmann::ordered_json{{"results", results}}.dump(2));
  return status;
}

}  // namespace bench

#include "batch/command.hpp"

#include "common/failure.hpp"
#include "common/json.hpp"
#include "peers/peers.hpp"

#include <unistd.h>

namespace bench {
namespace {

// Enough to fill the device, and more than its caches hold.
std::int64_t usual_count(std::int64_t n, clquilt::DeviceKind kind) {
  const std::int64_t on_gpu = n <= 8     ? 100000
                              : n <= 32  ? 20000
                              : n <= 128 ? 2000
                                         : (std::int64_t{200} << 18) / (n * n);
  return std::max<std::int64_t>(kind == clquilt::DeviceKind::cpu ? on_gpu / 4 : on_gpu, 1);
}

std::vector<BatchProblem> list_batch_problems(const Options& options, clquilt::DeviceKind kind) {
  const std::vector<std::int64_t> usual_sizes{8, 32, 128, 512};
  const double memory =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  std::vector<BatchProblem> problems;
  for (const Type type : options.types) {
    for (const BatchRoutine routine : options.batch_routines) {
      for (const std::int64_t n : options.routine_sizes.empty() ? usual_sizes : options.routine_sizes) {
        const std::int64_t count = options.batch_count.value_or(usual_count(n, kind));
        const double bytes = 10 * std::pow(static_cast<double>(n), 2) * static_cast<double>(count) *
                             static_cast<double>(facts(type).bytes);
        if (bytes > memory) {
          fail("{} matrices of n = {} may need {:.0f} bytes of host memory, and there are {:.0f}", count, n,
               bytes, memory);
        }
        problems.push_back({.routine = routine, .type = type, .n = n, .count = count});
      }
    }
  }
  return problems;
}

// How one library did on one problem.
struct BatchScore {
  std::string name;
  Timings timings{};
  CheckResult checked{};
};

// clquilt's score comes first.
std::vector<BatchScore> compare_batches(const BatchProblem& problem, const clquilt::Context& context,
                                        const Options& options) {
  BatchData data(problem);
  const clquilt::Placement home = options.home == Home::spread   ? spread(context)
                                  : options.home == Home::pinned ? pinned(context)
                                                                 : context.device(0);
  std::vector<BatchScore> scores{{"clquilt"}};
  for (const std::string& peer : options.peers) scores.push_back({peer});
  for (BatchScore& score : scores) {
    const std::unique_ptr<BatchRunner> runner = score.name == "openblas" ? openblas_batch_runner(data)
                                                : score.name == "nvidia"
                                                    ? nvidia_batch_runner(data)
                                                    : library_batch_runner(data, context, home);
    // The first run builds the kernels.
    for (int round = -1; round < options.repeats; ++round) {
      runner->reset();
      const double seconds = seconds_of([&] { runner->run(); });
      if (round >= 0) score.timings.seconds.push_back(seconds);
    }
    runner->fetch();
    score.checked = data.check();
  }
  return scores;
}

}  // namespace

ExitStatus run_batches(const Options& options) {
  const clquilt::Context context(options.context);
  const std::vector<BatchProblem> problems = list_batch_problems(options, context.device(0).info().kind);
  if (!options.json) fmt::print("device 0: {}\n", context.device(0).name());
  for (const std::string& name : options.peers) {
    const Peer peer = load_peer(name == "nvidia" ? "cublas" : name, context, Home::device);
    if (!options.json) fmt::print("{}: {}\n", name, peer.description);
    if (!peer.warning.empty()) fmt::print(stderr, "WARNING: {}\n", peer.warning);
  }
  ExitStatus status = exit_success;
  Json results = Json::array();
  for (const BatchProblem& problem : problems) {
    const std::string_view routine = name_of(problem.routine, batch_routine_names);
    const std::string_view type = facts(problem.type).name;
    const std::string title = fmt::format("{} {} {} of n = {}", type, routine, problem.count, problem.n);
    Json& result = results.emplace_back(
        Json{{"routine", routine}, {"type", type}, {"n", problem.n}, {"count", problem.count}});
    const std::vector<BatchScore> scores = compare_batches(problem, context, options);
    for (const auto& [name, timings, checked] : scores) {
      const double ratio = timings.median() / scores.front().timings.median();
      result[name] = timings_json(timings);
      result[name]["ratio"] = ratio;
      result[name].update(check_json(checked));
      if (!options.json) {
        fmt::print("{:<40}{:<10}{:>10.3f} ms {:>5.1f}%  {:<6}{}\n", title, name, timings.median() * 1e3,
                   100 * timings.spread(), check_text(checked),
                   name == "clquilt" ? "" : fmt::format("clquilt is {:.2f} x {}", ratio, name));
        std::fflush(stdout);
      }
      print_fault(fmt::format("{} on {}", name, title), checked);
      if (!checked.fault.empty()) status = exit_wrong_result;
    }
  }
  if (options.json) print_json({{"results", results}});
  return status;
}

}  // namespace bench

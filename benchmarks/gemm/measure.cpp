#include "gemm/measure.hpp"

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

// A timed run lasts about this long, or one product if that is longer.
constexpr double run_seconds = 0.02;
// A product longer than this does not notice cold caches, sleeping threads or a GPU's change of context.
constexpr double long_product_seconds = 0.2;

// Collects the timed runs of one library.
class Sampler {
 public:
  /// Warms up, which builds any kernels, and finds how many products fill a run.
  Sampler(const std::string& name, GemmRunner& runner) : runner_(runner), score_{name} {
    runner.time(1);
    // Untimed rewriting counts here, so that it cannot stretch a run without bound.
    double seconds = 0;
    const auto run = [&] { seconds = runner.time(score_.calls); };
    for (double elapsed = 0; (elapsed = seconds_of(run)) < run_seconds;) {
      score_.calls = static_cast<int>(std::ceil(score_.calls * std::min(1.2 * run_seconds / elapsed, 16.0)));
    }
    warms_again_ = seconds < long_product_seconds;
    score_.note = runner.note();
    runner.become_idle();
  }

  void take_turn(Workload& workload, const Checker& checker) {
    if (warms_again_) runner_.time(score_.calls);
    fill_with_poison(workload.c.span());
    runner_.poison();
    score_.timings.seconds.push_back(runner_.time(score_.calls) / score_.calls);
    runner_.fetch();
    record(checker.check());
    runner_.become_idle();
  }

  const Score& score() const { return score_; }

 private:
  void record(const CheckResult& checked) {
    CheckResult& worst = score_.checked;
    if (std::isnan(checked.relative_error) || checked.relative_error > worst.relative_error) {
      worst.relative_error = checked.relative_error;
    }
    worst.largest_error = std::max(worst.largest_error, checked.largest_error);
    if (worst.fault.empty()) worst.fault = checked.fault;
  }

  GemmRunner& runner_;
  Score score_;
  bool warms_again_ = true;
};

}  // namespace

bool Measurement::right() const {
  const auto is_right = [](const Score& score) { return score.checked.fault.empty(); };
  return is_right(library) && std::ranges::all_of(peers, is_right);
}

Measurement measure(Workload& workload, const clquilt::Context& context, const std::vector<Peer>& peers,
                    const Options& options) {
  Measurement measurement{workload.problem};
  const std::unique_ptr<LibraryGemm> library =
      make_library_gemm(workload, context, options.home, options.stream);
  const Checker checker(workload);
  fill_with_poison(workload.c.span());
  Sampler library_sampler(measurement.library.name, *library);

  std::vector<std::unique_ptr<GemmRunner>> peer_runners;
  std::vector<Sampler> samplers;
  for (const Peer& peer : peers) {
    try {
      if (workload.problem.flops() == 0) throw Unsupported("the product is empty");
      samplers.emplace_back(peer.name, *peer_runners.emplace_back(peer.make_runner(workload)));
    } catch (const Unsupported& reason) {
      measurement.skipped.push_back({peer.name, reason.what()});
    }
  }
  if (options.plan) measurement.plan = library->plan();

  for (int round = 0; round < options.repeats; ++round) {
    for (Sampler& sampler : samplers) sampler.take_turn(workload, checker);
    library_sampler.take_turn(workload, checker);
    library->keep_traffic();
  }

  measurement.library = library_sampler.score();
  for (const Sampler& sampler : samplers) measurement.peers.push_back(sampler.score());
  measurement.traffic = library->traffic();
  return measurement;
}

std::vector<Summary> summarise(const std::vector<Measurement>& measurements) {
  std::vector<Summary> summaries;
  for (const Measurement& measurement : measurements) {
    const Problem& problem = measurement.problem;
    for (const Score& peer : measurement.peers) {
      const double ratio = measurement.ratio(peer);
      const auto summary = std::ranges::find_if(summaries, [&](const Summary& other) {
        return other.type == problem.type && other.peer == peer.name;
      });
      if (summary == summaries.end()) {
        summaries.push_back({problem.type, peer.name, 1, ratio, ratio, problem});
        continue;
      }
      summary->geometric_mean *= std::pow(ratio / summary->geometric_mean, 1.0 / ++summary->problems);
      if (ratio < summary->worst) {
        summary->worst = ratio;
        summary->worst_problem = problem;
      }
    }
  }
  std::erase_if(summaries, [](const Summary& summary) { return summary.problems < 2; });
  return summaries;
}

}  // namespace bench

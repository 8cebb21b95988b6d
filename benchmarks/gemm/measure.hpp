#pragma once

#include "common/gemm_runner.hpp"
#include "common/product_check.hpp"
#include "options.hpp"

#include <string>
#include <vector>

namespace bench {

/// How one library did on one problem.
struct Score {
  std::string name;
  Timings timings{};
  int calls = 1;          ///< Products in each timed run.
  CheckResult checked{};  ///< The largest error and the first fault of all its runs.
  std::string note{};
};

struct Skipped {
  std::string name;
  std::string reason;
};

struct Measurement {
  Problem problem;
  Score library{"clquilt"};
  std::vector<Score> peers{};
  std::vector<Skipped> skipped{};
  Traffic traffic{};
  std::string plan{};  ///< Empty unless asked for.

  double gigaflops(const Score& score) const { return problem.flops() / score.timings.median() / 1e9; }
  /// clquilt's speed as a multiple of the peer's.
  double ratio(const Score& peer) const { return peer.timings.median() / library.timings.median(); }
  bool right() const;
};

/// Times clquilt and the peers in turns, and checks every timed run. Leaves clquilt's result in workload.c.
Measurement measure(Workload& workload, const clquilt::Context& context, const std::vector<Peer>& peers,
                    const Options& options);

/// The ratios to one peer over all the problems of one type.
struct Summary {
  Type type;
  std::string peer;
  int problems = 0;
  double geometric_mean = 0;
  double worst = 0;
  Problem worst_problem{};
};

/// Has an entry wherever there are two or more ratios.
std::vector<Summary> summarise(const std::vector<Measurement>& measurements);

}  // namespace bench

#include "gemm/report.hpp"

#include <fmt/core.h>

#include <cstdio>

namespace bench {
namespace {

void print_score(const Measurement& measurement, const Score& score, const std::string& comparison) {
  fmt::print("  {:<15}{:>11}{:>7.1f}%{:>11.1f}{:>10.1e}{:>10.3g}{:>7}{}{}\n", score.name,
             duration_text(score.timings.median()), 100 * score.timings.spread(),
             measurement.gigaflops(score), score.checked.relative_error, score.checked.largest_error,
             check_text(score.checked), comparison, score.note.empty() ? "" : " (" + score.note + ")");
}

void print_traffic(const Traffic& traffic) {
  fmt::print("  share of the work:");
  for (std::size_t index = 0; index < traffic.shares.size(); ++index) {
    fmt::print("{} device {} {:.1f}%", index == 0 ? "" : ",", index, 100 * traffic.shares[index]);
  }
  fmt::print("\n  moved per product: {} migrated, {} staged, {} uploaded, {} downloaded\n",
             bytes_text(traffic.migrated_bytes), bytes_text(traffic.staged_bytes),
             bytes_text(traffic.uploaded_bytes), bytes_text(traffic.downloaded_bytes));
}

class TextReport final : public Report {
 public:
  void gemm_started(const GemmRun& run) const override {
    for (std::size_t index = 0; index < run.devices.size(); ++index) {
      fmt::print("device {}: {}\n", index, device_text(run.devices[index]));
    }
    for (const Peer& peer : run.peers) {
      fmt::print("{}: {}\n", peer.name, peer.description);
      if (!peer.warning.empty()) fmt::print("WARNING: {}\n", peer.warning);
    }
    fmt::print("home {}, split {}, timed runs {}\n", name_of(run.options.home, home_names),
               name_of(run.options.stream.split, split_names), run.options.repeats);
    std::fflush(stdout);
  }

  void gemm_measured(const Measurement& measurement) const override {
    fmt::print("\n{}\n", describe(measurement.problem));
    if (!measurement.plan.empty())
      fmt::print("{}{}", measurement.plan, measurement.plan.ends_with('\n') ? "" : "\n");
    fmt::print("  {:>26}{:>8}{:>11}{:>10}{:>10}{:>7}{}\n", "median", "spread", "GFLOP/s", "error", "largest",
               "check", measurement.peers.empty() ? "" : "  clquilt's speed");
    print_score(measurement, measurement.library, "");
    for (const Score& peer : measurement.peers) {
      print_score(measurement, peer, fmt::format("  {:.3f} x {}", measurement.ratio(peer), peer.name));
    }
    for (const Skipped& peer : measurement.skipped)
      fmt::print("  {:<15}skipped: {}\n", peer.name, peer.reason);
    if (measurement.problem.math == clquilt::Math::emulated)
      fmt::print("  emulated: {:.1f}% of the work\n", 100 * measurement.traffic.emulated);
    print_traffic(measurement.traffic);
    std::fflush(stdout);
  }

  void gemm_ended(const GemmRun& run) const override {
    const std::vector<Summary> summaries = summarise(run.measurements);
    if (!summaries.empty()) fmt::print("\n");
    for (const Summary& summary : summaries) {
      fmt::print("{} against {}, {} problems: geometric mean {:.3f} x, worst {:.3f} x ({})\n",
                 facts(summary.type).name, summary.peer, summary.problems, summary.geometric_mean,
                 summary.worst, describe(summary.worst_problem));
    }
  }
};

}  // namespace

std::unique_ptr<Report> text_report() { return std::make_unique<TextReport>(); }

}  // namespace bench

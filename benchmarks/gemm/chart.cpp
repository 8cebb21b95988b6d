#include "gemm/chart.hpp"

#include "common/svg.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace bench {
namespace {

constexpr double chart_width = 860;
constexpr double bars_left = 290;
constexpr double longest_bar = 440;
constexpr double bars_top = 62;
constexpr double bar_height = 15;
constexpr double group_gap = 9;

std::string chart_title(const GemmRun& run) {
  const std::size_t others = run.devices.size() - 1;
  return fmt::format("GEMM in GFLOP/s on {:.70}{}", run.devices.front().name,
                     others > 0 ? fmt::format(" and {} more", others) : "");
}

}  // namespace

std::string draw_chart(const GemmRun& run) {
  std::vector<std::string> names{"clquilt"};
  double fastest = 1e-9;
  double height = bars_top;
  for (const Measurement& measurement : run.measurements) {
    fastest = std::max(fastest, measurement.gigaflops(measurement.library));
    for (const Score& peer : measurement.peers) {
      fastest = std::max(fastest, measurement.gigaflops(peer));
      if (std::ranges::count(names, peer.name) == 0) names.push_back(peer.name);
    }
    height += bar_height * static_cast<double>(1 + measurement.peers.size()) + group_gap;
  }
  const auto colour_of = [&](const std::string& name) {
    return series_colours[static_cast<std::size_t>(std::ranges::find(names, name) - names.begin()) %
                          series_colours.size()];
  };

  Svg svg(chart_width, height + 4, chart_title(run));
  svg.text(12, 22, chart_title(run), Anchor::start, 15);
  for (double x = 12; const std::string& name : names) {
    svg.box(x, 36, 10, 10, colour_of(name));
    svg.text(x + 15, 45, name);
    x += 105;
  }
  double top = bars_top;
  for (const Measurement& measurement : run.measurements) {
    const auto draw_bar = [&](const Score& score, const std::string& remark) {
      const double speed = measurement.gigaflops(score);
      const double length = longest_bar * speed / fastest;
      svg.box(bars_left, top, length, bar_height - 1, colour_of(score.name));
      svg.text(bars_left + length + 5, top + 11,
               fmt::format("{:.{}f}{}", speed, speed < 100 ? 1 : 0, remark));
      top += bar_height;
    };
    svg.text(bars_left - 8, top + 11 + bar_height * static_cast<double>(measurement.peers.size()) / 2,
             describe(measurement.problem), Anchor::end);
    draw_bar(measurement.library, "");
    for (const Score& peer : measurement.peers)
      draw_bar(peer, fmt::format("  (ratio {:.2f})", measurement.ratio(peer)));
    top += group_gap;
  }
  return svg.document();
}

}  // namespace bench

#include "routine/ratio_chart.hpp"

#include "common/svg.hpp"

#include <fmt/core.h>
#include <fmt/format.h>

#include <cmath>
#include <set>

namespace bench {
namespace {

constexpr double plot_left = 56;
constexpr double plot_right = 620;
constexpr double plot_top = 48;
constexpr double plot_bottom = 320;
constexpr double plot_margin = 16;
constexpr double legend_left = plot_right + 20;
constexpr double legend_step = 20;
constexpr std::string_view grid_colour = "#e2e2e2";

// From sizes and ratios to positions.
class RatioAxes {
 public:
  explicit RatioAxes(const std::vector<RatioCurve>& curves) {
    double highest = 1;
    for (const RatioCurve& curve : curves) {
      for (const auto& [problem, ratio] : curve.points) {
        sizes_.insert(problem.n);
        if (problem.is_in_mean) labelled_sizes_.insert(problem.n);
        highest = std::max(highest, ratio);
      }
    }
    while (highest > 7 * step_) step_ *= 2;
    steps_ = static_cast<int>(highest / step_) + 1;
  }

  double x(std::int64_t n) const {
    const auto doublings = [&](std::int64_t size) { return std::log2(size) - std::log2(*sizes_.begin()); };
    const double part = sizes_.size() == 1 ? 0.5 : doublings(n) / doublings(*sizes_.rbegin());
    return std::lerp(plot_left + plot_margin, plot_right - plot_margin, part);
  }
  double y(double ratio) const { return std::lerp(plot_bottom, plot_top, ratio / (steps_ * step_)); }

  void draw(Svg& svg) const {
    for (int step = 0; step <= steps_; ++step) {
      const double level = y(step * step_);
      svg.line({{plot_left, level}, {plot_right, level}}, grid_colour, 1);
      svg.text(plot_left - 8, level + 4, fmt::format("{:g} x", step * step_), Anchor::end);
    }
    for (double free_from = 0; const std::int64_t n : labelled_sizes_) {
      if (x(n) < free_from) continue;
      svg.line({{x(n), plot_top}, {x(n), plot_bottom}}, grid_colour, 1);
      svg.text(x(n), plot_bottom + 18, std::to_string(n), Anchor::middle);
      free_from = x(n) + 50;
    }
    svg.text((plot_left + plot_right) / 2, plot_bottom + 36, "n", Anchor::middle);
    svg.line({{plot_left, y(1)}, {plot_right, y(1)}}, "#222", 1.5);
  }

 private:
  std::set<std::int64_t> sizes_;
  std::set<std::int64_t> labelled_sizes_;
  double step_ = 0.25;  // of the ratio, between grid lines
  int steps_ = 0;
};

}  // namespace

std::string draw_ratio_chart(const std::vector<RatioCurve>& curves, std::string_view device) {
  std::set<std::string> peers;
  for (const RatioCurve& curve : curves) peers.insert(curve.peer);
  const std::string title =
      fmt::format("Speed of clquilt against {} on {:.60}", fmt::join(peers, " and "), device);
  const double legend_bottom = plot_top + legend_step * static_cast<double>(curves.size());
  Svg svg(860, std::max(plot_bottom + 46, legend_bottom), title);
  svg.text(12, 24, title, Anchor::start, 15);
  const RatioAxes axes(curves);
  axes.draw(svg);
  for (std::size_t index = 0; index < curves.size(); ++index) {
    const RatioCurve& curve = curves[index];
    const std::string_view colour = series_colours[index % series_colours.size()];
    std::vector<SvgPoint> corners;
    for (const auto& [problem, ratio] : curve.points) corners.push_back({axes.x(problem.n), axes.y(ratio)});
    svg.line(corners, colour, 2);
    for (const auto& [x, y] : corners) svg.box(x - 3, y - 3, 6, 6, colour);
    const double top = plot_top + legend_step * static_cast<double>(index);
    svg.box(legend_left, top, 10, 10, colour);
    svg.text(legend_left + 15, top + 9,
             curve.first_problem().name() + (peers.size() > 1 ? ", " + curve.peer : ""));
  }
  return svg.document();
}

}  // namespace bench

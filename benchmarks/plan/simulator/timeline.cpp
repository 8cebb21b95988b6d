#include "plan/simulator/timeline.hpp"

#include "common/svg.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <map>

namespace bench {
namespace {

constexpr double plot_left = 220;
constexpr double plot_width = 760;
constexpr double plot_top = 64;
constexpr double row_height = 12;
constexpr double device_height = 3 * row_height + 12;
constexpr double narrowest_span = 3;  // neighbours that are narrower merge

struct QueueStyle {
  std::string_view name;
  std::string_view colour;
};
constexpr std::array<QueueStyle, 3> queue_styles{
    {{"to the device", "#56b4e9"}, {"kernels", "#009e73"}, {"from the device", "#e69f00"}}};

void draw_axis(Svg& svg, double seconds, double bottom) {
  const double power = std::pow(10, std::floor(std::log10(seconds / 2)));
  const double tick = seconds / power > 10 ? 2 * power : seconds / power > 4 ? power : power / 2;
  for (int index = 0; index * tick <= seconds; ++index) {
    const double x = plot_left + index * tick / seconds * plot_width;
    svg.box(x - 0.5, plot_top - 6, 1, bottom - plot_top + 6, "#ddd");
    svg.text(x, bottom + 16,
             seconds < 1 ? fmt::format("{:g} ms", index * tick * 1e3) : fmt::format("{:g} s", index * tick),
             Anchor::middle);
  }
}

}  // namespace

std::string draw_timeline(const model::MachineModel& machine, const Simulation& simulation,
                          std::string_view title) {
  const std::vector<model::Share>& shares = simulation.plan.shares;
  const double bottom = plot_top + device_height * static_cast<double>(shares.size());
  Svg svg(plot_left + plot_width + 30, bottom + 28, title);
  svg.text(12, 22, title, Anchor::start, 15);
  for (std::size_t queue = 0; queue < queue_styles.size(); ++queue) {
    const double x = plot_left + 130 * static_cast<double>(queue);
    svg.box(x, 36, 10, 10, queue_styles[queue].colour);
    svg.text(x + 15, 45, queue_styles[queue].name);
  }
  if (simulation.seconds > 0) draw_axis(svg, simulation.seconds, bottom);

  std::map<std::pair<std::size_t, Queue>, std::vector<std::pair<double, double>>> spans;
  for (const Step& step : simulation.steps) {
    const double left = plot_left + step.start / simulation.seconds * plot_width;
    const double right = plot_left + step.end / simulation.seconds * plot_width;
    auto& queue = spans[{step.device, step.queue}];
    if (queue.empty() || left - queue.back().second > 0.5 ||
        queue.back().second - queue.back().first > narrowest_span)
      queue.emplace_back(left, right);
    queue.back().second = right;
  }
  double top = plot_top;
  for (const model::Share& share : shares) {
    svg.text(plot_left - 8, top + 22, fmt::format("{:.30}", machine.devices[share.device].name), Anchor::end);
    for (std::size_t queue = 0; queue < queue_styles.size(); ++queue) {
      for (const auto& [left, right] : spans[{share.device, static_cast<Queue>(queue)}]) {
        const double gap = right - left > 2 * narrowest_span ? 0.5 : 0;
        svg.box(left, top + row_height * static_cast<double>(queue), std::max(right - left - gap, 0.3),
                row_height - 1, queue_styles[queue].colour);
      }
    }
    top += device_height;
  }
  return svg.document();
}

}  // namespace bench

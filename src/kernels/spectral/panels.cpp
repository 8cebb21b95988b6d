#include "kernels/spectral/panels.hpp"

#include <fmt/core.h>

#include "cl/spectral/bidiagonal_nvidia.hpp"
#include "cl/spectral/tridiagonal_nvidia.hpp"
#include "kernels/common/segments.hpp"
#include "kernels/spectral/reflectors.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t group_size = 512;
constexpr std::int64_t most_own_rows = 256;
constexpr std::int64_t least_own_rows = 8;
constexpr std::int64_t most_dots = 2 * most_panel_reflectors;

// Each reflector reads at least half of the matrix.
bool runs_too_long(const DeviceProperties& device, const Block& a) {
  constexpr double bytes_per_cycle = 3;  // of a compute unit, on a card with slow memory
  return static_cast<double>(most_panel_reflectors * a.rows * a.cols * size_of(a.type)) / 2 >
         device.longest_launch() * bytes_per_cycle * device.info.compute_units * device.clock_mhz * 1e6;
}

bool launch_panel(Launcher& launcher, std::string_view name, std::string_view source, std::string options,
                  const PanelBlocks& blocks) {
  const Block& a = blocks.a;
  const std::int64_t groups =
      std::min({ceil_div(std::max<std::int64_t>(a.rows, 1), least_own_rows), most_panel_groups,
                std::int64_t{launcher.device().info.compute_units}});
  if (a.rows > groups * most_own_rows || runs_too_long(launcher.device(), a) ||
      launcher.group_limit(name) < group_size)
    return false;

  options +=
      fmt::format(" -DMOST_OWN={} -DMOST_GROUPS={} -DDOTS={}", most_own_rows, most_panel_groups, most_dots);
  const SegmentKernel kernel(launcher, name, source, a.type, options,
                             SegmentKernel::ExactGroup{.size = group_size, .has_fallback = true});
  const std::int64_t sums_ld = round_up(a.rows + 1, 32);
  const auto sums = launcher.scratch(sums_ld * (groups + 1) * size_of(a.type));
  const auto dots = launcher.scratch(2 * most_dots * groups * size_of(a.type));
  const auto arrivals = launcher.scratch(4);
  for (const std::int32_t clears : {1, 0}) {
    kernel.run(clears != 0 ? 1 : groups,
               {clears, static_cast<std::int32_t>(blocks.results.rows), static_cast<std::int32_t>(a.rows),
                static_cast<std::int32_t>(a.cols), Writes{a.buffer}, layout_of(a), Writes{blocks.left.buffer},
                layout_of(blocks.left), Writes{blocks.right.buffer}, layout_of(blocks.right),
                Writes{blocks.results.buffer}, layout_of(blocks.results), Writes{sums.get()},
                static_cast<std::int32_t>(sums_ld), Writes{dots.get()}, Writes{arrivals.get()}});
  }
  return true;
}

}  // namespace

bool launch_tridiagonal_panel(Launcher& launcher, const PanelBlocks& blocks) {
  return launch_panel(launcher, "tridiagonal_nvidia", cl_source::spectral_tridiagonal_nvidia, "", blocks);
}

// A column and its sums take half of a compute unit's registers.
bool launch_bidiagonal_panel(Launcher& launcher, const PanelBlocks& blocks) {
  const std::int64_t most_rows = (64 << 10) / size_of(blocks.a.type);
  return blocks.a.rows <= most_rows &&
         launch_panel(launcher, "bidiagonal_nvidia", cl_source::spectral_bidiagonal_nvidia,
                      fmt::format(" -DMOST_ROWS={}", most_rows), blocks);
}

}  // namespace clquilt::detail

#include "kernels/spectral/reflectors.hpp"

#include <fmt/core.h>

#include "cl/spectral/product_cpu.hpp"
#include "cl/spectral/product_gpu.hpp"
#include "cl/spectral/reflector_cpu.hpp"
#include "cl/spectral/reflector_gpu.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

// The largest work-group of product_gpu.cl, and so the side of its tiles.
constexpr std::int64_t product_tile = 64;

bool runs_serially(const DeviceProperties& device) { return segment_group_size(device) == 1; }

// A GPU's work-groups take squares of the matrix, so this gives each compute unit several.
std::int64_t parts_for(const DeviceProperties& device) {
  return std::clamp<std::int64_t>(std::int64_t{device.info.compute_units} * (runs_serially(device) ? 1 : 2),
                                  1, most_partial_sums);
}

std::int64_t product_side(const DeviceProperties& device, std::int64_t length, std::int64_t count) {
  return round_up(ceil_div(std::max({length, count, std::int64_t{1}}), parts_for(device)), product_tile);
}

}  // namespace

PartialSums partial_sums(const DeviceProperties& device, Multiplier form, std::int64_t length,
                         std::int64_t count) {
  const std::int64_t parts = runs_serially(device) ? most_parts(device, length)
                                                   : ceil_div(length, product_side(device, length, count));
  return {parts, form != Multiplier::hermitian ? 0 : runs_serially(device) ? 1 : parts};
}

std::int64_t most_parts(const DeviceProperties& device, std::int64_t size) {
  return std::min(ceil_div(size, product_tile), parts_for(device));
}

void launch_tail_product(Launcher& launcher, Multiplier form, const Block& a, const Block& panel,
                         const Block& sums) {
  const bool is_serial = runs_serially(launcher.device());
  const SegmentKernel kernel(launcher, is_serial ? "product_cpu" : "product_gpu",
                             is_serial ? cl_source::spectral_product_cpu : cl_source::spectral_product_gpu,
                             a.type, "", product_tile);
  const std::int64_t count = form == Multiplier::adjoint ? a.cols : a.rows;
  const auto run = [&](std::int64_t tasks, auto... more) {
    kernel.run(tasks,
               {static_cast<std::int32_t>(form), static_cast<std::int32_t>(sums.cols),
                static_cast<std::int32_t>(panel.cols), panel.rows, count, Reads{a.buffer}, layout_of(a),
                Reads{panel.buffer}, layout_of(panel), Writes{sums.buffer}, layout_of(sums), more...});
  };
  if (is_serial) return run(sums.cols);
  const std::int64_t side = product_side(launcher.device(), panel.rows, count);
  const bool is_hermitian = form == Multiplier::hermitian;
  const std::int64_t squares =
      is_hermitian ? sums.cols * (sums.cols + 1) / 2 : sums.cols * ceil_div(count, side);
  run(squares + sums.cols, static_cast<std::int32_t>(side),
      std::int32_t{is_hermitian ? count % 2 == 0 : form == Multiplier::plain});
}

void launch_reflector(Launcher& launcher, Multiplier form, std::int64_t k, const ReflectorBlocks& blocks) {
  const bool is_serial = runs_serially(launcher.device());
  const std::string_view name = is_serial ? "reflector_cpu" : "reflector_gpu";
  const std::int64_t group = segment_group_size(launcher, name);
  const std::int64_t rows = std::min<std::int64_t>(group, group >= 256 ? 32 : 16);
  std::string options = fmt::format(" -DMOST_TOTALS={}", 2 * most_panel_reflectors + most_partial_sums);
  if (!is_serial) options += fmt::format(" -DROWS={}", rows);
  const SegmentKernel kernel(
      launcher, name, is_serial ? cl_source::spectral_reflector_cpu : cl_source::spectral_reflector_gpu,
      blocks.own.type, options, SegmentKernel::ExactGroup{group});
  const std::int64_t length = blocks.own.rows;
  const std::int64_t count = blocks.other.rows;
  const auto run = [&](std::int64_t tasks, auto... more) {
    kernel.run(tasks,
               {std::int32_t{form == Multiplier::hermitian}, static_cast<std::int32_t>(blocks.sums.cols),
                static_cast<std::int32_t>(k), static_cast<std::int32_t>(blocks.sums.rows - count), length,
                count, Writes{blocks.own.buffer}, layout_of(blocks.own), Writes{blocks.other.buffer},
                layout_of(blocks.other), Reads{blocks.sums.buffer}, layout_of(blocks.sums),
                Reads{blocks.next.buffer}, layout_of(blocks.next), Writes{blocks.stored.buffer},
                layout_of(blocks.stored), Writes{blocks.results.buffer}, layout_of(blocks.results), more...});
  };
  if (is_serial) return run(1);
  const std::int64_t tasks = std::max(ceil_div(count - 1, rows - 1), ceil_div(length, group));
  run(tasks, tasks);
}

}  // namespace clquilt::detail

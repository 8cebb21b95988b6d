#include "kernels/expression/loops.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace clquilt::detail {
namespace {

// A shorter axis wastes most of a tile or of a CPU's vectors.
constexpr std::int64_t least_useful_extent = 16;

std::int64_t power_of_two_from(std::int64_t value) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(value)));
}

// `first`, and then the other two axes in their order.
std::array<std::size_t, 3> order_from(std::size_t first) {
  return {first, first == 0 ? 1U : 0U, first == 2 ? 1U : 2U};
}

// A bit for each input that is contiguous along one axis and far apart along the other, as far as the sizes
// of their elements stay within `max_bytes`.
std::uint32_t inputs_across(const Formula& formula, const Loops& loops, std::size_t contiguous,
                            std::size_t other, std::int64_t max_bytes) {
  std::uint32_t chosen = 0;
  if (std::min(loops.extents[contiguous], loops.extents[other]) < least_useful_extent) return chosen;
  for (std::size_t index = 0; index < formula.inputs.size(); ++index) {
    const auto& steps = loops.layouts[index].steps;
    if (steps[contiguous] != 1 || steps[other] <= 1 || size_of(formula.inputs[index]) > max_bytes) continue;
    chosen |= 1U << index;
    max_bytes -= size_of(formula.inputs[index]);
  }
  return chosen;
}

// A long formula gains nothing from more lanes, and would take long to build.
std::int64_t lanes_within(const Formula& formula, std::int64_t most) {
  constexpr std::int64_t max_unrolled_cost = 128;
  while (most > 1 && most * formula.cost() > max_unrolled_cost) most /= 2;
  return most;
}

// The work-items along each axis. A work-item takes `lanes` elements along `lane_axis`.
std::array<std::int64_t, 3> box_of_items(std::int64_t group, const Loops& loops, std::size_t lane_axis,
                                         std::int64_t lanes, bool reduces) {
  constexpr std::int64_t warp = 32;
  std::array<std::int64_t, 3> wanted = loops.extents;
  wanted[lane_axis] = ceil_div(wanted[lane_axis], lanes);
  std::array<std::int64_t, 3> items{1, 1, 1};
  const auto count = [&] { return items[0] * items[1] * items[2]; };
  // A warp takes neighbouring elements.
  for (std::size_t axis = 0; axis < 3; ++axis)
    items[axis] = std::min(power_of_two_from(wanted[axis]), std::min(warp, group) / count());
  // Longer runs are better still, unless they leave work-items idle, or a reduction too little to do in each.
  const auto may_double = [&] {
    if (reduces)
      return lane_axis == 0 ? wanted[0] >= 16 * items[0] : items[0] == warp && wanted[0] >= 8 * warp;
    return 8 * round_up(wanted[0], 2 * items[0]) <= 9 * wanted[0];
  };
  while (count() < group && may_double()) items[0] *= 2;
  while (count() < group) {
    const std::array<std::size_t, 3> axes{0, 1, 2};
    items[std::ranges::max(axes, {}, [&](std::size_t axis) { return wanted[axis] / items[axis]; })] *= 2;
  }
  return items;
}

}  // namespace

std::size_t Loops::longest_axis() const {
  return static_cast<std::size_t>(std::ranges::max_element(extents) - extents.begin());
}

void Loops::reorder(const std::array<std::size_t, 3>& order) {
  const auto permute = [&](auto& values) { values = {values[order[0]], values[order[1]], values[order[2]]}; };
  permute(extents);
  permute(is_reduced);
  for (Affine& layout : layouts) permute(layout.steps);
}

void Loops::follow(std::size_t layout) {
  const auto rank = [&](std::size_t axis) {
    const std::int64_t step = std::abs(layouts[layout].steps[axis]);
    return std::tuple(extents[axis] == 1, step == 0, step, axis);
  };
  std::array<std::size_t, 3> order{0, 1, 2};
  std::ranges::sort(order, {}, rank);
  reorder(order);
  for (const std::size_t axis : {1U, 0U}) {
    const auto runs_on = [&](const Affine& each) {
      return each.steps[axis + 1] == each.steps[axis] * extents[axis];
    };
    if (is_reduced[axis] != is_reduced[axis + 1] || !std::ranges::all_of(layouts, runs_on)) continue;
    extents[axis] *= std::exchange(extents[axis + 1], 1);
    if (axis == 0) reorder({0, 2, 1});
  }
}

Arrangement arrange_for_cpu(const DeviceProperties& device, const Formula& formula, Loops& loops,
                            std::optional<std::size_t> axis) {
  Arrangement result;
  const bool has_wide_values = formula.uses(ValueType::float64) || formula.uses(ValueType::int64);
  const bool has_complex = formula.uses(ValueType::complex64) || formula.uses(ValueType::complex128);
  const auto native = std::bit_floor(static_cast<unsigned>(std::clamp(device.float_vector_width, 1, 16)));
  result.variant.width = has_complex ? 1 : std::max(static_cast<int>(native) / (has_wide_values ? 2 : 1), 1);
  result.variant.lanes = static_cast<std::int32_t>(lanes_within(formula, 4));

  const std::size_t x = loops.extents[0] >= least_useful_extent ? 0 : loops.longest_axis();
  const bool reduces_x = axis == x;
  loops.reorder(axis && !reduces_x ? std::array{x, *axis, 3 - x - *axis} : order_from(x));
  const auto [size_x, size_y, size_z] = loops.extents;

  // Each core gets several tiles. In a reduction they are large, so that few results are left to combine.
  std::int64_t area = std::clamp<std::int64_t>(loops.volume() / (4 * std::int64_t{device.info.compute_units}),
                                               1 << 14, axis ? 1 << 21 : 1 << 16);
  // A running sum takes at most 4,096 terms, so the sum of its errors is as good as exact.
  constexpr std::int64_t max_terms = 4096;
  std::int64_t tile_x = x != 0      ? 256
                        : !axis     ? area
                        : reduces_x ? max_terms * result.variant.width * result.variant.lanes
                                    : max_kept_on_cpu;
  // A transposed tile stays in the second cache.
  const std::uint32_t transposed = inputs_across(formula, loops, 1, 0, 64);
  std::int64_t transposed_bytes = 0;
  for (std::size_t index = 0; index < formula.inputs.size(); ++index)
    transposed_bytes += (transposed >> index & 1) * size_of(formula.inputs[index]);
  if (transposed != 0) {
    tile_x = transposed_bytes <= 8 ? 256 : 128;
    area = std::min(area, (std::int64_t{1} << 18) / power_of_two_from(transposed_bytes));
  }
  tile_x = std::min({tile_x, round_up(area, 64), size_x});
  const std::int64_t least_y = axis && !reduces_x && transposed == 0 ? 64 : 1;
  const std::int64_t tile_y = std::min({std::max(area / tile_x, least_y), max_terms, size_y});
  const std::int64_t pitch = round_up(tile_x, 16) + 16;

  result.tasks = ceil_div(size_x, tile_x) * ceil_div(size_y, tile_y) * size_z;
  const std::int64_t group_bytes = pitch * tile_y * transposed_bytes;
  result.scratch_bytes = group_bytes * std::min<std::int64_t>(result.tasks, device.info.compute_units);
  result.plan = {0, 0, 0, 0, 0, 0, tile_x, tile_y, transposed, pitch, group_bytes, reduces_x};
  result.axis = reduces_x ? 0 : 1;
  result.parts = reduces_x ? ceil_div(size_x, tile_x) : ceil_div(size_y, tile_y);
  return result;
}

Arrangement arrange_for_gpu(const DeviceProperties& device, std::int64_t group, const Formula& formula,
                            Loops& loops, std::optional<std::size_t> axis) {
  Arrangement result;
  Variant& variant = result.variant;
  variant.group = static_cast<std::int32_t>(group);

  // A reduction keeps a result and an index for each work-item in local memory too.
  const std::int64_t side = group >= 128 ? 32 : 16;
  const std::int64_t tile_bytes =
      (std::min<std::int64_t>(device.local_memory, 32 << 10) - 24 * group) / (side * (side + 1));
  std::size_t x = axis.value_or(1);
  if (group >= 32 && x < 2 && inputs_across(formula, loops, 1, 0, 16) != 0)
    variant.tiled_inputs = inputs_across(formula, loops, x, 1 - x, tile_bytes);

  std::int64_t lanes = side * side / group;
  std::array<std::int64_t, 3> items{group / side, side, 1};
  std::array<std::int64_t, 3> below{side, 1, 1};  // the work-items that the lower bits of the local id count
  if (variant.tiled_inputs != 0) {
    variant.side = static_cast<std::int32_t>(side);
  } else {
    // With about 64 bytes under way for each work-item, a compute unit hides the latency of memory.
    const std::int64_t bytes = formula.input_bytes();
    lanes = lanes_within(formula, bytes <= 8 ? 8 : bytes <= 24 ? 4 : bytes <= 48 ? 2 : 1);
    x = axis.value_or(loops.extents[0] >= 128 * lanes ? 0 : loops.longest_axis());
    const auto box = box_of_items(group, loops, x, lanes, axis.has_value());
    const std::array<std::int64_t, 3> lower{1, box[0], box[0] * box[1]};
    for (std::size_t index = 0; const std::size_t old : order_from(x)) {
      items[index] = box[old];
      below[index++] = lower[old];
    }
  }
  variant.lanes = static_cast<std::int32_t>(lanes);
  loops.reorder(order_from(x));

  const std::int64_t parts_y = ceil_div(loops.extents[1], items[1]);
  const std::int64_t lines = parts_y * ceil_div(loops.extents[2], items[2]);
  std::int64_t length = items[0] * lanes;
  if (axis) {
    // Several waves of groups keep the last one short. The most boxes bound a work-item's loops, for
    // llvmpipe.
    const std::int64_t wanted_parts =
        std::max<std::int64_t>(32 * std::int64_t{device.info.compute_units} / lines, 1);
    const std::int64_t least_boxes = std::max<std::int64_t>(8, ceil_div(128, length));
    length *= std::clamp<std::int64_t>(ceil_div(ceil_div(loops.extents[0], length), wanted_parts),
                                       least_boxes, 256);
  }
  result.parts = ceil_div(loops.extents[0], length);
  result.tasks = result.parts * lines;
  const auto shift = [&](std::size_t index) {
    return std::countr_zero(static_cast<std::uint64_t>(below[index]));
  };
  result.plan = {
      0,       0,        0,        0,        0,        0,        length,  result.tasks, result.parts,
      parts_y, items[0], items[1], items[2], shift(0), shift(1), shift(2)};
  return result;
}

}  // namespace clquilt::detail

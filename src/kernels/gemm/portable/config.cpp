// Chooses the portable GEMM's tile, and its split of k.
#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "kernels/gemm/portable/config.hpp"

namespace clquilt::detail {
namespace {

// Each list is in order of preference. A device and type take the first tile that suits them.
constexpr std::array<PortableTile, 3> large_tiles{
    {{128, 128, 8, 16, 8}, {128, 128, 8, 8, 8}, {128, 64, 8, 8, 8}}};
constexpr std::array<PortableTile, 4> medium_tiles{
    {{64, 64, 16, 4, 4}, {64, 64, 8, 4, 4}, {64, 64, 8, 8, 4}, {64, 64, 8, 8, 8}}};
constexpr std::array<PortableTile, 3> small_tiles{{{32, 32, 16, 4, 4}, {32, 32, 8, 4, 4}, {32, 32, 4, 4, 4}}};
// These build quickly, and the last fits any device.
constexpr std::array<PortableTile, 3> plain_tiles{{{32, 32, 8, 4, 4}, {16, 16, 4, 4, 4}, {4, 4, 4, 4, 4}}};

struct TileClass {
  std::span<const PortableTile> tiles;
  // The time that a term takes beyond a large tile's, in float. Wider types hide more of it in arithmetic.
  double overhead;
};
constexpr std::array<TileClass, 3> tile_classes{
    {{large_tiles, 0}, {medium_tiles, 0.25}, {small_tiles, 0.45}}};

// Leaves room for a second work-group on a compute unit, which computes while the first waits at a barrier.
constexpr std::int64_t local_memory_share = 25 << 10;
// Mesa's llvmpipe ends a work-item's loops after 65,535 iterations in all. Clover unrolls none of them, so
// a term takes up to about 120.
constexpr std::int64_t llvmpipe_slice_depth = 256;
// A shorter slice saves less than the second launch costs.
constexpr std::int64_t min_slice_depth = 512;
// Writing a slice's sums and reading them again takes about as long as this many terms.
constexpr std::int64_t slice_cost = 128;
constexpr std::int64_t max_slices = 1024;
// Work-items that a GPU's compute unit needs to hide its latencies.
constexpr std::int64_t items_per_unit = 256;

std::int64_t value_size(ElementType type) { return size_of(sum_type(type)); }

bool is_gpu(const DeviceProperties& device) {
  return device.info.kind != DeviceKind::cpu && device.driver != Driver::pocl;
}

std::int64_t units_of(const DeviceProperties& device) { return std::max(device.info.compute_units, 1); }

// The bytes of sums that a work-item can keep in registers.
std::int64_t register_room(const DeviceProperties& device) {
  // NVIDIA gives a work-item 255 registers from compute capability 3.5 on, and 63 before.
  if (device.driver == Driver::nvidia) return device.compute_capability >= 35 ? 512 : 128;
  return device.shares_host_memory ? 128 : 256;
}

// Values in one 16-byte access.
std::int64_t run_width(ElementType type) { return 16 / value_size(type); }

std::int64_t local_memory_of(const PortableTile& tile, ElementType type) {
  return 2 * value_size(type) * tile.depth * (tile.rows + tile.cols + 2 * run_width(type));
}

bool suits_gpu(const PortableTile& tile, const DeviceProperties& device, ElementType type) {
  return is_legal(tile, device, type) && local_memory_of(tile, type) <= local_memory_share &&
         value_size(type) * tile.item_rows * tile.item_cols <= register_room(device);
}

// The terms that the busiest compute unit adds up, those outside c included.
double unit_load(const PortableConfig& config, const DeviceProperties& device, const GemmProblem& problem) {
  const std::int64_t turns = ceil_div(config.tile.count_in(problem) * config.slices, units_of(device));
  const std::int64_t depth = config.slice_depth + (config.slices > 1 ? slice_cost : 0);
  return static_cast<double>(turns) * static_cast<double>(config.tile.size() * depth);
}

PortableTile plain_tile(const DeviceProperties& device, ElementType type, std::int64_t group_limit) {
  return *std::find_if(plain_tiles.begin(), plain_tiles.end() - 1, [&](const PortableTile& tile) {
    return tile.items() <= group_limit && is_legal(tile, device, type);
  });
}

}  // namespace

bool is_legal(const PortableTile& tile, const DeviceProperties& device, ElementType type) {
  const std::int64_t run = run_width(type);
  return tile.items() <= device.max_work_group && local_memory_of(tile, type) <= device.local_memory &&
         std::min({tile.item_rows, tile.item_cols, tile.depth}) >= run && tile.depth >= 2 &&
         std::int64_t{std::min(tile.rows, tile.cols)} * tile.depth >= run * tile.items();
}

PortableConfig portable_config_with(const PortableTile& tile, const DeviceProperties& device,
                                    const GemmProblem& problem) {
  const std::int64_t groups =
      units_of(device) * (is_gpu(device) ? ceil_div(items_per_unit, tile.items()) : 1);
  const std::int64_t wanted =
      problem.verdicts != nullptr
          ? 1
          : std::min({groups / tile.count_in(problem), problem.k / min_slice_depth, max_slices});
  const std::int64_t depth = round_up(ceil_div(problem.k, std::max<std::int64_t>(wanted, 1)), tile.depth);
  return {.tile = tile,
          .fixes_layouts = is_gpu(device),
          .slices = ceil_div(problem.k, depth),
          .slice_depth = device.is_llvmpipe() ? std::min(depth, llvmpipe_slice_depth) : depth};
}

PortableConfig choose_portable_config(const DeviceProperties& device, const GemmProblem& problem,
                                      std::int64_t group_limit) {
  PortableConfig best = portable_config_with(plain_tile(device, problem.type, group_limit), device, problem);
  if (!is_gpu(device)) return best;

  double least_time = std::numeric_limits<double>::infinity();
  for (const TileClass& size : tile_classes) {
    const auto tile = std::find_if(size.tiles.begin(), size.tiles.end(), [&](const PortableTile& candidate) {
      return candidate.items() <= group_limit && suits_gpu(candidate, device, problem.type);
    });
    if (tile == size.tiles.end()) continue;
    const PortableConfig config = portable_config_with(*tile, device, problem);
    const double overhead = size.overhead * 4 / static_cast<double>(value_size(problem.type));
    const double time = unit_load(config, device, problem) * (1 + overhead);
    if (time < least_time) {
      least_time = time;
      best = config;
    }
  }
  return best;
}

}  // namespace clquilt::detail

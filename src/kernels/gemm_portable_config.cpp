// Chooses the portable GEMM's tile, and its split of k.
#include <algorithm>
#include <array>
#include <limits>

#include "kernels/gemm_portable.hpp"

namespace clquilt::detail {
namespace {

struct Candidate {
  PortableTile tile;
  double speed;  // on a full device, relative to the best
};

// From large to small.
constexpr std::array<Candidate, 3> gpu_tiles{{
    {{128, 128, 8, 8, 8}, 1.0},
    {{64, 64, 16, 4, 4}, 0.7},
    {{32, 32, 8, 4, 4}, 0.5},
}};

// These build quickly, and the last fits any device.
constexpr std::array<PortableTile, 3> plain_tiles{{{32, 32, 8, 4, 4}, {16, 16, 4, 4, 4}, {4, 4, 4, 4, 4}}};

// Mesa's llvmpipe ends a work-item's loops after 65,535 iterations in all. Clover unrolls none of them, so
// a term takes up to about 120.
constexpr std::int64_t llvmpipe_slice_depth = 256;
// A shorter slice saves less than the second launch costs.
constexpr std::int64_t min_slice_depth = 512;
constexpr std::int64_t max_slices = 1024;
// Work-items that a GPU's compute unit needs to hide its latencies.
constexpr std::int64_t items_per_unit = 512;

std::int64_t value_size(ElementType type) { return size_of(sum_type(type)); }

bool is_gpu(const DeviceProperties& device) {
  return device.info.kind != DeviceKind::cpu && device.driver != Driver::pocl;
}

// Rusticl offers it too, and Clover also drives real GPUs.
bool is_llvmpipe(const DeviceProperties& device) {
  return (device.driver == Driver::clover && !is_gpu(device)) || device.info.name.starts_with("llvmpipe");
}

std::int64_t units_of(const DeviceProperties& device) { return std::max(device.info.compute_units, 1); }

// The bytes of sums that a work-item can keep in registers.
std::int64_t register_room(const DeviceProperties& device) { return device.shares_host_memory ? 128 : 256; }

PortableConfig config_with(const PortableTile& tile, const DeviceProperties& device,
                           const GemmProblem& problem) {
  const std::int64_t groups =
      units_of(device) * (is_gpu(device) ? ceil_div(items_per_unit, tile.items()) : 1);
  const std::int64_t wanted =
      std::min({groups / tile.count_in(problem), problem.k / min_slice_depth, max_slices});
  const std::int64_t depth = round_up(ceil_div(problem.k, std::max<std::int64_t>(wanted, 1)), tile.depth);
  return {.tile = tile,
          .fixes_layouts = is_gpu(device),
          .slices = ceil_div(problem.k, depth),
          .slice_depth = is_llvmpipe(device) ? std::min(depth, llvmpipe_slice_depth) : depth};
}

PortableTile plain_tile(const DeviceProperties& device, ElementType type) {
  return *std::find_if(plain_tiles.begin(), plain_tiles.end() - 1,
                       [&](const PortableTile& tile) { return is_legal(tile, device, type); });
}

}  // namespace

bool is_legal(const PortableTile& tile, const DeviceProperties& device, ElementType type) {
  const std::int64_t size = value_size(type);
  const std::int64_t run = 16 / size;
  const std::int64_t local_memory = 2 * size * tile.depth * (tile.rows + tile.cols + 2 * run);
  return tile.items() <= device.max_work_group && local_memory <= device.local_memory &&
         std::min({tile.item_rows, tile.item_cols, tile.depth}) >= run && tile.depth >= 2 &&
         std::int64_t{std::min(tile.rows, tile.cols)} * tile.depth >= run * tile.items();
}

PortableConfig choose_portable_config(const DeviceProperties& device, const GemmProblem& problem) {
  PortableConfig best = config_with(plain_tile(device, problem.type), device, problem);
  if (!is_gpu(device)) return best;

  double least_time = std::numeric_limits<double>::infinity();
  for (const auto& [tile, speed] : gpu_tiles) {
    const std::int64_t registers = value_size(problem.type) * tile.item_rows * tile.item_cols;
    if (!is_legal(tile, device, problem.type) || registers > register_room(device)) continue;
    const PortableConfig config = config_with(tile, device, problem);
    const std::int64_t turns = ceil_div(tile.count_in(problem) * config.slices, units_of(device));
    const double time =
        static_cast<double>(turns) * static_cast<double>(tile.size() * config.slice_depth) / speed;
    if (time < least_time) {
      least_time = time;
      best = config;
    }
  }
  return best;
}

}  // namespace clquilt::detail

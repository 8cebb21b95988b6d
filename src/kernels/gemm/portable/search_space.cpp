#include <algorithm>
#include <array>

#include "kernels/gemm/portable/config.hpp"
#include "kernels/gemm/search_space.hpp"

namespace clquilt::detail {
namespace {

constexpr std::array extents{32, 64, 128, 256};
constexpr std::array depths{4, 8, 16, 32};
constexpr std::array item_extents{4, 8, 16};

template <std::size_t Count>
bool is_among(int value, const std::array<int, Count>& values) {
  return std::ranges::count(values, value) > 0;
}

// The kernel unrolls all of a work-item's share of a panel, so a larger share takes very long to build.
bool is_practical(const PortableTile& tile, const DeviceProperties& device, ElementType type) {
  const std::int64_t sum_bytes = size_of(sum_type(type)) * tile.item_rows * tile.item_cols;
  const bool is_cpu = device.info.kind == DeviceKind::cpu || device.driver == Driver::pocl;
  return sum_bytes <= 512 && sum_bytes * tile.depth <= (is_cpu ? 2048 : 8192) && tile.items() >= 32 &&
         tile.items() <= 512;
}

}  // namespace

SearchSpace portable_space(const DeviceProperties& device, ElementType type) {
  const PortableTile rule =
      choose_portable_config(device, square_problem(type, 4096), device.max_work_group).tile;
  SearchSpace space{PortableParameters{rule.rows, rule.cols, rule.depth, rule.item_rows, rule.item_cols}, {}};
  const auto add_tiles = [&](int item_rows, int item_cols) {
    for (const int rows : extents) {
      for (const int cols : extents) {
        for (const int depth : depths) {
          const PortableParameters candidate{rows, cols, depth, item_rows, item_cols};
          if (launch_with(candidate, device, type)) space.candidates.emplace_back(candidate);
        }
      }
    }
  };
  for (const int item_rows : item_extents) {
    for (const int item_cols : item_extents) add_tiles(item_rows, item_cols);
  }
  return space;
}

GemmLaunch launch_with(const PortableParameters& parameters, const DeviceProperties& device,
                       ElementType type) {
  const auto [rows, cols, depth, item_rows, item_cols] = parameters;
  const PortableTile tile{rows, cols, depth, item_rows, item_cols};
  // llvmpipe silently ends long loops, and only the rule's tile is known to stay within its limit.
  if (device.is_llvmpipe() || !is_among(rows, extents) || !is_among(cols, extents) ||
      !is_among(depth, depths) || !is_among(item_rows, item_extents) || !is_among(item_cols, item_extents) ||
      !is_practical(tile, device, type) || !is_legal(tile, device, type)) {
    return {};
  }
  return [tile](Launcher& launcher, const GemmProblem& problem) {
    launch_portable_gemm(launcher, problem, portable_config_with(tile, launcher.device(), problem));
  };
}

}  // namespace clquilt::detail

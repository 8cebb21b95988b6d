// A tile that breaks an assumption of these kernels could hang the GPU. So the only legal ones are the rule's
// own, with a stage more or less.
#include <algorithm>

#include "core/element.hpp"
#include "kernels/gemm/nvidia/config.hpp"
#include "kernels/gemm/search_space.hpp"

namespace clquilt::detail {
namespace {

constexpr int least_stages = 3;

NvidiaParameters parameters_of(const NvidiaTile& tile) {
  return {tile.rows, tile.cols, tile.depth, tile.stages};
}

int staged_elements(const NvidiaTile& tile) { return (tile.rows + tile.cols) * tile.depth * tile.stages; }

// The first is the rule's for a large product.
std::vector<NvidiaConfig> legal_configs(const DeviceProperties& device, ElementType type) {
  std::vector<NvidiaConfig> configs;
  const auto add = [&](const NvidiaConfig& config) {
    const auto is_same = [&](const NvidiaConfig& other) {
      return parameters_of(other.tile) == parameters_of(config.tile);
    };
    if (std::ranges::none_of(configs, is_same)) configs.push_back(config);
  };
  for (const std::int64_t size : {4096, 8192, 3072, 2304, 2048, 1536, 1280, 1024, 768}) {
    add(choose_nvidia_config(device, square_problem(type, size), instruction_for(device, type, Math::full)));
  }

  const std::vector<NvidiaConfig> ruled = configs;
  int room = 0;
  for (const NvidiaConfig& config : ruled) room = std::max(room, staged_elements(config.tile));
  for (const NvidiaConfig& config : ruled) {
    for (const int change : {-1, 1}) {
      NvidiaConfig changed = config;
      changed.tile.stages += change;
      if (changed.tile.stages >= least_stages && staged_elements(changed.tile) <= room) add(changed);
    }
  }
  return configs;
}

}  // namespace

SearchSpace nvidia_space(const DeviceProperties& device, ElementType type) {
  SearchSpace space;
  for (const NvidiaConfig& config : legal_configs(device, type)) {
    space.candidates.emplace_back(parameters_of(config.tile));
  }
  space.start = space.candidates.front();
  return space;
}

GemmLaunch launch_with(const NvidiaParameters& parameters, const DeviceProperties& device, ElementType type) {
  for (const NvidiaConfig& config : legal_configs(device, type)) {
    if (parameters_of(config.tile) != parameters) continue;
    return [config](Launcher& launcher, const GemmProblem& problem) {
      NvidiaConfig unsplit = config;
      unsplit.split_depth = round_up(problem.k, config.tile.depth);
      launch_nvidia_gemm(launcher, problem, unsplit);
    };
  }
  return {};
}

}  // namespace clquilt::detail

#include "kernels/gemm/nvidia/config.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <span>
#include <string_view>

#include "core/element.hpp"

namespace clquilt::detail {
namespace {

// For double. `scaled` fits them to the other types.
constexpr std::array mma_tiles{
    NvidiaTile{128, 128, 32, 3, 2, 4, 1}, NvidiaTile{128, 64, 16, 3, 2, 2, 2},
    NvidiaTile{64, 64, 16, 3, 2, 2, 3},   NvidiaTile{32, 32, 16, 4, 2, 2, 5},
    NvidiaTile{128, 16, 16, 3, 4, 1, 3},  NvidiaTile{16, 128, 16, 3, 1, 4, 3},
};
constexpr std::array narrow_mma_tiles{
    NvidiaTile{256, 128, 16, 3, 4, 2, 1}, NvidiaTile{256, 128, 8, 3, 4, 2, 1},
    NvidiaTile{256, 96, 16, 4, 4, 2, 1},  NvidiaTile{64, 16, 32, 4, 2, 1, 2},
    NvidiaTile{16, 64, 32, 4, 1, 2, 2},   NvidiaTile{128, 128, 8, 3, 2, 2, 2},
    NvidiaTile{128, 64, 16, 3, 2, 2, 2},  NvidiaTile{64, 64, 16, 4, 2, 2, 3},
    NvidiaTile{32, 32, 16, 4, 2, 2, 5},   NvidiaTile{128, 16, 16, 3, 4, 1, 3},
    NvidiaTile{16, 128, 16, 3, 1, 4, 3},
};
constexpr std::array wgmma_tiles{NvidiaTile{128, 256, 16, 4, 8, 1, 1}, NvidiaTile{128, 64, 16, 8, 8, 1, 1}};

std::span<const NvidiaTile> tiles_of(NvidiaInstruction instruction) {
  if (instruction == NvidiaInstruction::mma) return mma_tiles;
  return instruction == NvidiaInstruction::wgmma ? std::span<const NvidiaTile>(wgmma_tiles)
                                                 : narrow_mma_tiles;
}

// Keeps the bytes in a line of a stage, and the registers that the sums take.
NvidiaTile scaled(NvidiaTile tile, ElementType type) {
  tile.depth = tile.depth * 8 / static_cast<int>(size_of(type));
  if (is_complex(type)) (tile.rows < tile.cols ? tile.cols : tile.rows) /= 2;
  return tile;
}

// OpenCL reports 48 KiB of local memory, but a static array may be as large as the chip allows.
bool fits(const NvidiaTile& tile, const DeviceProperties& device, ElementType type) {
  const std::int64_t limit = (device.compute_capability == 90   ? 227
                              : device.compute_capability == 80 ? 163
                                                                : 99)
                             << 10;
  const std::int64_t padded_line = tile.depth * size_of(type) + std::max<std::int64_t>(4 * size_of(type), 16);
  const std::int64_t panel_cols = std::bit_ceil(static_cast<unsigned>(tile.cols));
  return padded_line * (tile.rows + panel_cols) * tile.stages <= limit;
}

double real(std::int64_t count) { return static_cast<double>(count); }

// Without those whose tile misses the band, which end at once.
std::int64_t count_busy_tasks(const GemmProblem& problem, const NvidiaConfig& config) {
  const std::int64_t margin = (config.tile.rows + config.tile.cols) / 4;
  const Band tiles{problem.band.lowest - margin, problem.band.highest + margin};
  const double share = tiles.area(problem.m, problem.n) / (real(problem.m) * real(problem.n));
  return std::max<std::int64_t>(std::llround(real(count_tasks(problem, config)) * share), 1);
}

// The cycles until the busiest compute unit ends. The constants were measured on an H200.
double cycles(const GemmProblem& problem, const NvidiaConfig& config, int units, double flops_per_cycle) {
  constexpr double memory_latency = 1200;
  constexpr double second_launch = 12000;
  constexpr double local_bytes_per_cycle = 128;
  constexpr double written_bytes_per_cycle = 16;
  const bool is_wgmma = config.instruction == NvidiaInstruction::wgmma;
  const double read_bytes_per_cycle = !is_wgmma ? 24 : straddles_cache_lines(problem) ? 28 : 48;
  const double describing_tensors = is_wgmma ? 4000 : 0;

  const NvidiaTile& tile = config.tile;
  const double groups = real(ceil_div(count_busy_tasks(problem, config), units));
  const double waves = std::ceil(groups / tile.resident);
  const double area = tile.rows * tile.cols;
  const double panel_bytes =
      real((std::min<std::int64_t>(tile.rows, problem.m) + std::min<std::int64_t>(tile.cols, problem.n)) *
           size_of(problem.type));
  // With one warp to a tensor core, nothing fills its stalls.
  const double stalls = groups * tile.warps_down * tile.warps_across < 8 ? 1.2 : 1;

  // These three overlap. Each is for one term of the sum.
  const double multiplying =
      groups * stalls *
      (area * flops_per_term(problem.type) / flops_per_cycle + panel_bytes / local_bytes_per_cycle);
  const double reading = groups * panel_bytes / read_bytes_per_cycle;
  const double waiting = waves * memory_latency / (tile.depth * (tile.stages - 1));

  // Groups that share a compute unit hide each other's starts. With FP64 they hide each other's writes too.
  const double starts = tile.resident == 1 ? groups : 1;
  const double writes = config.instruction == NvidiaInstruction::mma ? starts : groups;
  const double ends = describing_tensors + starts * memory_latency +
                      writes * area * real(size_of(problem.output)) / written_bytes_per_cycle;
  const double split_bytes = real(split_scratch(problem, config));
  const double adding =
      split_bytes == 0 ? 0 : second_launch + 2 * split_bytes / (written_bytes_per_cycle * units);
  return real(config.split_depth) * std::max({multiplying, reading, waiting}) + ends + adding;
}

struct Estimate {
  NvidiaConfig config{};
  double cycles = std::numeric_limits<double>::infinity();
};

Estimate best_of(const DeviceProperties& device, const GemmProblem& problem, NvidiaInstruction instruction,
                 std::int64_t group_limit) {
  const std::int64_t most_warps = std::max<std::int64_t>(group_limit / 32, 4);
  constexpr std::int64_t least_split_depth = 128;
  const double rate = flops_per_cycle(device, problem.type, instruction);
  const int units = device.info.compute_units;
  Estimate best;
  const bool mma = instruction != NvidiaInstruction::wgmma;
  for (const NvidiaTile& listed : tiles_of(instruction)) {
    const NvidiaTile tile = scaled(listed, problem.type);
    if (!fits(tile, device, problem.type) ||
        (mma && std::int64_t{tile.warps_down} * tile.warps_across > most_warps))
      continue;
    const auto consider = [&](std::int64_t splits) {
      const NvidiaConfig config{instruction, tile, round_up(ceil_div(problem.k, splits), tile.depth)};
      const double cost = cycles(problem, config, units, rate);
      if (cost >= best.cycles || split_scratch(problem, config) > max_split_scratch) return;
      best = {config, cost};
    };
    consider(1);
    if (problem.k < 2 * least_split_depth || problem.verdicts != nullptr) continue;
    // Enough splits to give each compute unit one group, two groups, and so on.
    const std::int64_t tiles = count_busy_tasks(problem, {instruction, tile, problem.k});
    for (std::int64_t groups = 1; groups <= tile.resident; ++groups) {
      const std::int64_t splits = std::min(groups * units / tiles, problem.k / least_split_depth);
      if (splits > 1) consider(splits);
    }
  }
  return best;
}

}  // namespace

// The H20 and H800 share their compute capability with these, but have little FP64.
bool has_full_rate_fp64(const DeviceProperties& device) {
  const auto is = [&](std::string_view model) { return device.info.name.find(model) != std::string::npos; };
  if (device.compute_capability == 90) return is("H100") || is("H200");
  return device.compute_capability == 80 && (is("A30") || is("A100") || is("A800"));
}

// Lines that do not start on 16 bytes are packed first.
bool straddles_cache_lines(const GemmProblem& problem) {
  return std::ranges::any_of(std::array{problem.a.leading(), problem.b.leading()}, [&](std::int64_t leading) {
    const std::int64_t bytes = leading * size_of(problem.type);
    return bytes % 16 == 0 && bytes % 128 != 0;
  });
}

NvidiaInstruction instruction_for(const DeviceProperties& device, ElementType type, Math math) {
  const bool is_narrow = size_of(type) == 2 || (math == Math::tf32 && type == ElementType::float32);
  if (!is_narrow) return NvidiaInstruction::mma;
  return device.compute_capability == 90 ? NvidiaInstruction::wgmma : NvidiaInstruction::narrow_mma;
}

double flops_per_cycle(const DeviceProperties& device, ElementType type, NvidiaInstruction instruction) {
  if (instruction == NvidiaInstruction::wgmma) return 8192 / real(size_of(type));
  if (instruction == NvidiaInstruction::narrow_mma)
    return (is_data_centre_chip(device) ? 4096 : 1024) / real(size_of(type));
  if (!has_full_rate_fp64(device)) return device.compute_capability == 100 ? 128 : 4;
  return device.compute_capability == 90 ? 256 : 128;
}

std::int64_t count_tasks(const GemmProblem& problem, const NvidiaConfig& config) {
  return ceil_div(problem.m, config.tile.rows) * ceil_div(problem.n, config.tile.cols) *
         ceil_div(problem.k, config.split_depth) * problem.batch;
}

std::int64_t split_scratch(const GemmProblem& problem, const NvidiaConfig& config) {
  const std::int64_t splits = ceil_div(problem.k, config.split_depth);
  return splits == 1 ? 0 : problem.m * problem.n * problem.batch * splits * size_of(sum_type(problem.type));
}

NvidiaConfig choose_nvidia_config(const DeviceProperties& device, const GemmProblem& problem,
                                  std::int64_t group_limit) {
  const NvidiaInstruction fastest = instruction_for(device, problem.type, problem.math);
  const Estimate usual = best_of(device, problem, fastest, group_limit);
  if (fastest != NvidiaInstruction::wgmma) return usual.config;
  // mma has more tiles, and starts sooner.
  const Estimate other = best_of(device, problem, NvidiaInstruction::narrow_mma, group_limit);
  return other.cycles < usual.cycles ? other.config : usual.config;
}

NvidiaConfig choose_nvidia_config(const DeviceProperties& device, const GemmProblem& problem,
                                  NvidiaInstruction instruction) {
  return best_of(device, problem, instruction, device.max_work_group).config;
}

}  // namespace clquilt::detail

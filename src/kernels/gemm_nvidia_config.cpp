#include "kernels/gemm_nvidia_config.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <span>
#include <string_view>

#include "runtime/element.hpp"

namespace clquilt::detail {
namespace {

struct Candidate {
  NvidiaTile tile;
  double efficiency;  // the share of the tensor cores' rate that it reaches on a large product
};

// For double. The other types scale these.
constexpr std::array mma_candidates{
    Candidate{{128, 64, 16, 3, 2, 2, 2}, 0.92}, Candidate{{64, 64, 16, 3, 2, 2, 3}, 0.85},
    Candidate{{32, 32, 16, 4, 2, 2, 5}, 0.55},  Candidate{{128, 16, 16, 3, 4, 1, 3}, 0.5},
    Candidate{{16, 128, 16, 3, 1, 4, 3}, 0.5},
};

constexpr std::array wgmma_candidates{
    Candidate{{128, 256, 64, 4, 8, 1, 1}, 0.75},
    Candidate{{128, 64, 64, 8, 8, 1, 1}, 0.4},
};

NvidiaTile scaled(NvidiaTile tile, NvidiaInstruction instruction, ElementType type) {
  if (instruction == NvidiaInstruction::wgmma) {
    tile.depth = static_cast<int>(128 / size_of(type));
    return tile;
  }
  if (type == ElementType::float32) tile.depth *= 2;
  if (is_complex(type)) tile.rows /= 2;
  if (type == ElementType::complex128 && tile.rows * tile.cols > 1024) tile.depth /= 2;
  return tile;
}

}  // namespace

bool has_full_rate_fp64(const DeviceProperties& device) {
  if (device.compute_capability != 80 && device.compute_capability != 90) return false;
  return std::ranges::any_of(std::array{"A30", "A100", "A800", "H100", "H200"}, [&](std::string_view model) {
    return device.info.name.find(model) != std::string::npos;
  });
}

NvidiaConfig choose_nvidia_config(const DeviceProperties& device, const GemmProblem& problem) {
  const bool wgmma =
      size_of(problem.type) == 2 || (problem.type == ElementType::float32 && problem.allow_tf32);
  const auto instruction = wgmma ? NvidiaInstruction::wgmma : NvidiaInstruction::mma;
  const double rate = wgmma                      ? 8192.0 / static_cast<double>(size_of(problem.type))
                      : is_complex(problem.type) ? 32
                                                 : 128;
  const std::int64_t units = device.info.compute_units;
  NvidiaConfig best{};
  double least = std::numeric_limits<double>::infinity();
  for (const Candidate& candidate : wgmma ? std::span<const Candidate>(wgmma_candidates) : mma_candidates) {
    const NvidiaTile tile = scaled(candidate.tile, instruction, problem.type);
    const std::int64_t tiles =
        ceil_div(problem.m, tile.rows) * ceil_div(problem.n, tile.cols) * problem.batch;
    for (const std::int64_t wanted : {std::int64_t{1}, units * tile.resident / tiles}) {
      if (wanted < 1) continue;
      const std::int64_t depth = round_up(ceil_div(problem.k, wanted), tile.depth);
      const std::int64_t splits = ceil_div(problem.k, depth);
      const double cycles = static_cast<double>(ceil_div(tiles * splits, units)) * tile.rows * tile.cols *
                                static_cast<double>(depth) / rate / candidate.efficiency +
                            (splits > 1 ? 8000 : 0);
      if (cycles < least) least = cycles, best = {instruction, tile, depth};
    }
  }
  return best;
}

}  // namespace clquilt::detail

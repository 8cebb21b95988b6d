// How the NVIDIA family runs a product. See docs/kernels/nvidia.md.
#pragma once

#include <cstdint>

#include "kernels/gemm/family.hpp"

namespace clquilt::detail {

enum class NvidiaInstruction {
  mma,         // on FP64
  narrow_mma,  // on half, bfloat16 or TF32
  wgmma,       // the same, on compute capability 9.0
};

// One group's tile of c, and the ring of stages in local memory that feeds it. Its extents are powers of two,
// or 96 columns. wgmma takes only 128 rows, 64 or 256 columns and a depth of 128 bytes, and has its own
// warps.
struct NvidiaTile {
  int rows;
  int cols;
  int depth;  // of one stage
  int stages;
  int warps_down;
  int warps_across;
  int resident;  // how many groups a compute unit holds, which limits the registers of each

  bool operator==(const NvidiaTile&) const = default;
};

struct NvidiaConfig {
  NvidiaInstruction instruction;
  NvidiaTile tile;
  std::int64_t split_depth;  // the sum over k is cut into parts of this length, a multiple of tile.depth
};

// The most scratch that the partial sums of a split product take.
inline constexpr std::int64_t max_split_scratch = std::int64_t{48} << 20;

bool has_full_rate_fp64(const DeviceProperties& device);

// Those have the minor number 0, and come before 12.0.
inline bool is_data_centre_chip(const DeviceProperties& device) {
  return device.compute_capability % 10 == 0 && device.compute_capability < 120;
}

// Then the tensor copy engine reads an operand more slowly.
bool straddles_cache_lines(const GemmProblem& problem);

// The one with the highest rate.
NvidiaInstruction instruction_for(const DeviceProperties& device, ElementType type, Math math);

// The peak rate of one compute unit.
double flops_per_cycle(const DeviceProperties& device, ElementType type, NvidiaInstruction instruction);

// A task is one split of one tile.
std::int64_t count_tasks(const GemmProblem& problem, const NvidiaConfig& config);

// The bytes that the splits' sums take, or 0 where k is not cut.
std::int64_t split_scratch(const GemmProblem& problem, const NvidiaConfig& config);

// `group_limit` applies to the mma kernel, down to its smallest work-group.
NvidiaConfig choose_nvidia_config(const DeviceProperties& device, const GemmProblem& problem,
                                  std::int64_t group_limit);
// The same among the tiles of one instruction.
NvidiaConfig choose_nvidia_config(const DeviceProperties& device, const GemmProblem& problem,
                                  NvidiaInstruction instruction);

void launch_nvidia_gemm(Launcher& launcher, const GemmProblem& problem, const NvidiaConfig& config);

}  // namespace clquilt::detail

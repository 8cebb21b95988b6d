// How the CPU family cuts up a product. docs/kernels/cpu.md gives the reasons.
#pragma once

#include <cstdint>

#include "kernels/gemm/family.hpp"

namespace clquilt::detail {

// The depth of a packed block is a multiple of this: whole vectors of any type.
inline constexpr int depth_unit = 16;

// What is compiled in. It depends on the device and the type, never on a size.
struct CpuKernelShape {
  std::int64_t workers;
  std::int64_t vector_bytes;
  std::int64_t panel_vectors;  // in a column of the register tile
  std::int64_t a_bytes;        // room for the packed block of a
  std::int64_t max_depth;      // of a packed block, along k
  std::int64_t strip_cols;     // of b, packed at once
  bool may_keep_strips;        // a pointer to local memory can also reach a buffer

  bool operator==(const CpuKernelShape&) const = default;
};

// A task is one slice along k of one tile of c.
struct CpuGemmConfig {
  CpuKernelShape shape;
  std::int64_t
      tile_rows;  // whole panels, of which `block_depth` columns fit in `a_bytes` unless strips are kept
  std::int64_t tile_cols;
  std::int64_t slice_depth;
  std::int64_t block_depth;  // a multiple of 16, up to `max_depth`
  bool keeps_strips;         // packed in scratch, for the tile's later blocks of rows
  bool shares_by_area;       // each worker takes columns with an equal part of a triangular c
};

CpuKernelShape choose_cpu_shape(const DeviceProperties& device, ElementType type);

CpuGemmConfig choose_cpu_config(const CpuKernelShape& shape, const GemmProblem& problem);

// For kept strips, or for sums that cannot be kept in c itself.
std::int64_t cpu_scratch_bytes(const CpuGemmConfig& config, const GemmProblem& problem);

void launch_cpu_gemm(Launcher& launcher, const GemmProblem& problem, const CpuGemmConfig& config);

}  // namespace clquilt::detail

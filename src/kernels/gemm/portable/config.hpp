// The portable GEMM family's configurations, and the launch that takes one.
#pragma once

#include <cstdint>

#include "core/element.hpp"
#include "kernels/gemm/family.hpp"

namespace clquilt::detail {

// What a program is built for. All are powers of two.
struct PortableTile {
  int rows;       // of c, for one work-group
  int cols;       // likewise
  int depth;      // terms between two barriers
  int item_rows;  // of c, for one work-item
  int item_cols;  // likewise

  std::int64_t size() const { return std::int64_t{rows} * cols; }
  std::int64_t items() const { return size() / (std::int64_t{item_rows} * item_cols); }
  // In the whole batch.
  std::int64_t count_in(const GemmProblem& problem) const {
    return ceil_div(problem.m, rows) * ceil_div(problem.n, cols) * problem.batch;
  }
};

struct PortableConfig {
  PortableTile tile;
  bool fixes_layouts;        // a program for each pair of layouts of a and b, instead of one for all
  std::int64_t slices;       // work-groups that share a tile's k
  std::int64_t slice_depth;  // a multiple of tile.depth; k beyond slices * slice_depth takes more launches
};

// Whether the kernel can be built with this tile, and the device can run it.
bool is_legal(const PortableTile& tile, const DeviceProperties& device, ElementType type);

// Chooses only the split of k.
PortableConfig portable_config_with(const PortableTile& tile, const DeviceProperties& device,
                                    const GemmProblem& problem);

PortableConfig choose_portable_config(const DeviceProperties& device, const GemmProblem& problem,
                                      std::int64_t group_limit);

void launch_portable_gemm(Launcher& launcher, const GemmProblem& problem, const PortableConfig& config);

}  // namespace clquilt::detail

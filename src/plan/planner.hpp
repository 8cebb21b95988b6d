// The planner is pure: the same models give the same plan, and no device is touched.
#pragma once

#include <string>
#include <vector>

#include "plan/tiles.hpp"

namespace clquilt::detail {

struct GemmPlan {
  std::vector<Share> shares;  // by rising device number; none for an empty output
  double seconds = 0;
};

GemmPlan make_plan(const MachineModel& machine, const GemmModel& gemm, const PlanOptions& options);

// Fills in the tiles and the modelled figures of a partition.
GemmPlan estimate(const MachineModel& machine, const GemmModel& gemm, std::vector<Share> shares,
                  std::int64_t max_tile_extent);

// Several lines, each ending in a newline.
std::string describe(const MachineModel& machine, const GemmModel& gemm, const GemmPlan& plan);

}  // namespace clquilt::detail

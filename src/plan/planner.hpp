// The planner is pure: the same models give the same plan, and no device is touched.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/tiles.hpp"

namespace clquilt::detail {

struct GemmPlan {
  std::vector<Share> shares;  // by rising device number; none for an empty output
  double seconds = 0;
  // Each share leaves a partial sum of the whole output on the host, where they are added in order.
  bool adds_partial_sums = false;
};

GemmPlan make_plan(const MachineModel& machine, const GemmModel& gemm, const PlanOptions& options);

// Fills in the tiles and the modelled figures of a partition.
GemmPlan estimate(const MachineModel& machine, const GemmModel& gemm, std::vector<Share> partition,
                  const PlanOptions& options);

// Adding that many partial sums, and sending the result home.
double adding_seconds(const GemmModel& gemm, std::size_t count);

// Several lines, each ending in a newline. `remarks` is empty, or has one more line for each share.
std::string describe(const MachineModel& machine, const GemmModel& gemm, const GemmPlan& plan,
                     std::span<const std::string> remarks = {});

}  // namespace clquilt::detail

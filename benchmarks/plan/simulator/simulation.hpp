// Runs a plan on a described machine, step by step.
#pragma once

#include "plan/simulator/steps.hpp"

namespace bench {

struct Simulation {
  model::GemmPlan plan;
  std::vector<Step> steps;
  std::vector<double> peak_workspace;  ///< In bytes, by device.
  double bytes = 0;                    ///< Of all transfers.
  double seconds = 0;
};

Simulation simulate(const model::MachineModel& machine, const model::GemmModel& gemm, model::GemmPlan plan);

/// The bytes that the best grid of equal blocks of c moves when every operand is on the host.
double grid_bytes(const model::GemmModel& gemm, std::size_t devices);

}  // namespace bench

// Lists the transfers and kernels that the executor would run for a plan, with their order.
// tests/bench/steps_test.cpp compares them with what the library really does.
#pragma once

#include "plan/planner.hpp"

namespace bench {

namespace model = clquilt::detail;

/// A device's three queues.
enum class Queue { inbound, compute, outbound };

struct Step {
  std::size_t device;
  Queue queue;
  char operand;          ///< 'a', 'b' or 'c'. A kernel has 'c'.
  model::Box box;        ///< In that operand's indices.
  model::Range terms{};  ///< Of a kernel.
  double bytes = 0;
  std::optional<std::size_t> home{};  ///< The other end of a transfer, or else the host.
  bool is_pageable = false;
  /// Positions of steps that must end first. Each queue also keeps its order.
  std::vector<std::size_t> after{};
  double start = 0;
  double end = 0;
};

/// A buffer lives from the start of one step to the end of another.
struct BufferLifetime {
  std::size_t device;
  double bytes;
  std::size_t first;
  std::size_t last;
};

struct Schedule {
  std::vector<Step> steps;
  std::vector<BufferLifetime> buffers;
};

/// Leaves the times at 0. Throws if there would be too many steps.
Schedule list_steps(const model::GemmModel& gemm, const model::GemmPlan& plan);

}  // namespace bench

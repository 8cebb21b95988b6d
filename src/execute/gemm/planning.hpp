// Gives a real product and real devices to the planner.
#pragma once

#include "execute/engine.hpp"
#include "execute/gemm/product.hpp"

namespace clquilt::detail {

enum class Figures {
  measured,  // as far as they are known
  frozen,    // from the devices' properties alone, so that a plan is the same in every run
};

inline Figures figures_of(const StreamState& stream) {
  return stream.reproducible ? Figures::frozen : Figures::measured;
}

double link_rate(const DeviceState& device, Figures figures);
MachineModel model_machine(const Engine& engine, const Product& product, Figures figures);
std::string describe_plan(const Engine& engine, const MachineModel& machine, const Product& product,
                          const GemmPlan& plan);

// Whether work is too short, or its device too far ahead of the others, for a split to pay.
bool needs_no_help(const Engine& engine, const PlanOptions& options, Figures figures, std::size_t device,
                   ElementType type, double flops);

struct Choice {
  DeviceState* lead;
  GemmPlan plan{};  // empty if the lead device does it all in place
};

Choice choose_plan(const Engine& engine, const Product& product, const PlanOptions& options, Figures figures);
// Call if the product will run. While its inputs stay unchanged, its plan is then preferred.
void remember_plan(Engine& engine, const Product& product, const PlanOptions& options, const GemmPlan& plan);

}  // namespace clquilt::detail

// Gives a real product and real devices to the planner.
#pragma once

#include "blas/product.hpp"

namespace clquilt::detail {

// Below this modelled time, a product is not worth a plan.
inline constexpr double small_product_seconds = 200e-6;

enum class Figures {
  measured,  // as far as they are known
  frozen,    // from the devices' properties alone, so that a plan is the same in every run
};

double link_rate(const DeviceState& device, Figures figures);
MachineModel model_machine(const Engine& engine, ElementType type, Figures figures);

struct Choice {
  DeviceState* lead;
  GemmPlan plan{};  // empty if the lead device does it all in place
};

Choice choose_plan(const Engine& engine, const CheckedProduct& product, const PlanOptions& options,
                   Figures figures);
// Call once the product is submitted. While its inputs stay unchanged, its plan is then preferred.
void remember_plan(Engine& engine, const CheckedProduct& product, const PlanOptions& options, GemmPlan plan);

}  // namespace clquilt::detail

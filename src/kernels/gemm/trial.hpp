// The small product that kernels must get exactly right before their first use.
#pragma once

#include "kernels/gemm/family.hpp"
#include "storage/transfers.hpp"

namespace clquilt::detail {

// What decides the kernels of a product, beside its shape.
struct Precision {
  ElementType input;
  ElementType output;
  Math math = Math::full;
};

// Rows of a from the 128th on hold one large element, of 13 bits.
struct TrialShape {
  std::int64_t m = 67;
  std::int64_t n = 35;
  std::int64_t k = 19;
};

// Why the kernels with that name do not build, launch or get the product right. A fault of the device itself
// says nothing about them, and is thrown instead.
std::optional<Failure> find_defect(DeviceState& device, Transfers& transfers, std::string_view name,
                                   const std::function<void(DeviceLauncher&, const GemmProblem&)>& launch,
                                   Precision precision, TrialShape shape = {});

}  // namespace clquilt::detail

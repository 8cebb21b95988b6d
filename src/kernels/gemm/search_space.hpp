// The parameters that are legal on a device, those worth trying, and the launches that they give.
#pragma once

#include <functional>
#include <vector>

#include "kernels/gemm/family.hpp"
#include "tuning/parameters.hpp"

namespace clquilt::detail {

using GemmLaunch = std::function<void(Launcher& launcher, const GemmProblem& problem)>;

// The rule keeps every product whose m, n or k is less than this.
constexpr std::int64_t least_tuned_extent(DeviceKind kind) { return kind == DeviceKind::cpu ? 512 : 2048; }

// A square product, for asking the rule what it would do.
inline GemmProblem square_problem(ElementType type, std::int64_t size) {
  return {.type = type, .m = size, .n = size, .k = size};
}

struct SearchSpace {
  Parameters start;                    // what the rule chooses for a large product
  std::vector<Parameters> candidates;  // all legal
};

SearchSpace cpu_space(const DeviceProperties& device, ElementType type);
SearchSpace portable_space(const DeviceProperties& device, ElementType type);
SearchSpace nvidia_space(const DeviceProperties& device, ElementType type);

// Each is empty unless the parameters are legal. They may come from a file that was edited by hand, so legal
// means right at every size and quick to build: the check at first use sees only one small product.
GemmLaunch launch_with(const CpuParameters& parameters, const DeviceProperties& device, ElementType type);
GemmLaunch launch_with(const PortableParameters& parameters, const DeviceProperties& device,
                       ElementType type);
GemmLaunch launch_with(const NvidiaParameters& parameters, const DeviceProperties& device, ElementType type);

inline GemmLaunch tuned_launch(const Parameters& parameters, const DeviceProperties& device,
                               ElementType type) {
  return std::visit([&](const auto& typed) { return launch_with(typed, device, type); }, parameters);
}

inline SearchSpace search_space(const GemmFamily& family, const DeviceProperties& device, ElementType type) {
  if (&family == &cpu_gemm) return cpu_space(device, type);
  return &family == &nvidia_gemm ? nvidia_space(device, type) : portable_space(device, type);
}

}  // namespace clquilt::detail

#include "kernels/gemm/search_space.hpp"
#include "core/element.hpp"
#include "kernels/gemm/cpu/config.hpp"

namespace clquilt::detail {
namespace {

constexpr int depth_limit = 1024;
// A driver pads each array in local memory.
constexpr std::int64_t local_memory_reserve = 1024;

// Whole vectors and whole register tiles.
int strip_unit(ElementType type) { return static_cast<int>(192 / size_of(sum_type(type))); }

bool is_legal(const CpuKernelShape& shape, const DeviceProperties& device, ElementType type) {
  const std::int64_t panel_bytes = shape.panel_vectors * shape.vector_bytes * shape.max_depth;
  const std::int64_t strip_bytes =
      shape.strip_cols * (shape.max_depth * size_of(sum_type(type)) + shape.vector_bytes);
  return (shape.panel_vectors == 2 || shape.panel_vectors == 4) && shape.max_depth % depth_unit == 0 &&
         shape.max_depth <= depth_limit && shape.strip_cols % strip_unit(type) == 0 &&
         shape.a_bytes >= panel_bytes &&
         shape.a_bytes + strip_bytes + local_memory_reserve <= device.local_memory;
}

}  // namespace

SearchSpace cpu_space(const DeviceProperties& device, ElementType type) {
  const CpuKernelShape rule = choose_cpu_shape(device, type);
  const CpuParameters start{static_cast<int>(rule.panel_vectors), static_cast<int>(rule.a_bytes),
                            static_cast<int>(rule.max_depth), static_cast<int>(rule.strip_cols)};
  SearchSpace space{start, {}};
  for (const int panel_vectors : {2, 4}) {
    for (const int a_sixths : {3, 4, 6, 8, 10}) {
      for (const int max_depth : {64, 128, 192, 256, 384, 512}) {
        for (const int strips : {1, 2, 4}) {
          const CpuParameters candidate{panel_vectors, start.a_bytes * a_sixths / 6, max_depth,
                                        strips * strip_unit(type)};
          if (launch_with(candidate, device, type)) space.candidates.emplace_back(candidate);
        }
      }
    }
  }
  return space;
}

GemmLaunch launch_with(const CpuParameters& parameters, const DeviceProperties& device, ElementType type) {
  CpuKernelShape shape = choose_cpu_shape(device, type);
  shape.panel_vectors = parameters.panel_vectors;
  shape.a_bytes = parameters.a_bytes;
  shape.max_depth = parameters.max_depth;
  shape.strip_cols = parameters.strip_cols;
  if (!is_legal(shape, device, type)) return {};
  return [shape](Launcher& launcher, const GemmProblem& problem) {
    launch_cpu_gemm(launcher, problem, choose_cpu_config(shape, problem));
  };
}

}  // namespace clquilt::detail

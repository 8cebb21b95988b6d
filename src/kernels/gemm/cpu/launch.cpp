// The CPU family's launch code.
#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "cl/gemm/cpu/kernel.hpp"
#include "kernels/common/elements.hpp"
#include "kernels/common/last_result.hpp"
#include "kernels/gemm/cpu/config.hpp"
#include "kernels/gemm/family.hpp"

namespace clquilt::detail {
namespace {

// The flags of cl/gemm/cpu/kernel.cl.
constexpr std::int32_t conjugate_a = 1;
constexpr std::int32_t conjugate_b = 2;
constexpr std::int32_t row_major_a = 4;
constexpr std::int32_t row_major_b = 8;
constexpr std::int32_t add_slices = 16;
constexpr std::int32_t keep_strips = 32;
constexpr std::int32_t share_by_area = 64;

std::int64_t real_size(ElementType type) { return size_of(sum_type(type)) / (is_complex(type) ? 2 : 1); }

ProgramSpec program_for(const CpuKernelShape& shape, ElementType input, ElementType output) {
  const auto format = [&] {
    return fmt::format(
        "{} -DWORKERS={} -DWIDTH={} -DPANEL_VECTORS={} -DA_VECTORS={} -DMAX_DEPTH={} -DSTRIP_COLS={}",
        element_options(input, output), shape.workers, shape.vector_bytes / real_size(input),
        shape.panel_vectors, shape.a_bytes / shape.vector_bytes, shape.max_depth, shape.strip_cols);
  };
  return {"gemm_cpu", cl_source::gemm_cpu_kernel, last_options(std::tuple(shape, input, output), format)};
}

bool suits(const DeviceProperties& device, ElementType type, Math /*math*/) {
  return device.info.kind == DeviceKind::cpu && !device.is_llvmpipe() && device.opencl_version >= 120 &&
         device.supports(type) && device.local_memory >= std::int64_t{32} << 10;
}

double flops_per_second(const DeviceProperties& device, ElementType type) {
  // Two multiply-add units in a core, busy for three quarters of the time.
  const double flops_per_cycle = 3.0 * device.float_vector_width * 4 / static_cast<double>(real_size(type));
  return flops_per_cycle * device.info.compute_units * std::max(device.clock_mhz, 1000) * 1e6;
}

void launch(Launcher& launcher, const GemmProblem& problem) {
  launch_cpu_gemm(launcher, problem,
                  choose_cpu_config(choose_cpu_shape(launcher.device(), problem.type), problem));
}

}  // namespace

void launch_cpu_gemm(Launcher& launcher, const GemmProblem& problem, const CpuGemmConfig& config) {
  Kernel& kernel = launcher.kernel(program_for(config.shape, problem.type, problem.output), "gemm");
  const std::int64_t scratch_bytes = cpu_scratch_bytes(config, problem);
  const std::shared_ptr<Buffer> sums = scratch_bytes > 0 ? launcher.scratch(scratch_bytes) : nullptr;

  const DeviceMatrix& a = problem.a;
  const DeviceMatrix& b = problem.b;
  const DeviceMatrix& c = problem.c;
  const auto run = [&](std::int32_t flags) {
    launcher.run(kernel, {config.shape.workers, 1},
                 {Reads{a.buffer}, Reads{b.buffer}, Writes{c.buffer}, Writes{sums ? sums.get() : c.buffer},
                  value_argument(problem.type, problem.alpha), value_argument(problem.type, problem.beta),
                  Long4{flags, config.block_depth, problem.lowest(), problem.highest()},
                  Long16{problem.m, problem.n, problem.k, problem.batch, config.tile_rows, config.tile_cols,
                         config.slice_depth, a.offset, a.leading(), a.batch_stride, b.offset, b.leading(),
                         b.batch_stride, c.offset, c.leading(), c.batch_stride}});
  };
  run((a.conjugated ? conjugate_a : 0) | (b.conjugated ? conjugate_b : 0) |
      (a.column_major() ? 0 : row_major_a) | (b.column_major() ? 0 : row_major_b) |
      (config.keeps_strips ? keep_strips : 0) | (config.shares_by_area ? share_by_area : 0));
  if (config.slice_depth < problem.k) run(add_slices);
}

const GemmFamily cpu_gemm{"cpu", suits, flops_per_second, launch};

}  // namespace clquilt::detail

// Chooses and launches the kernel for a strip of Cholesky.
#include <fmt/core.h>

#include <bit>
#include <cmath>

#include "cl/factor/cholesky_cpu.hpp"
#include "cl/factor/cholesky_nvidia.hpp"
#include "cl/factor/cholesky_square.hpp"
#include "kernels/common/segments.hpp"
#include "kernels/factor/strips.hpp"
#include "kernels/gemm/family.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t nvidia_group_size = 256;

bool takes_nvidia_kernel(const Launcher& launcher, Waits waits) {
  return waits == Waits::yes && launcher.group_limit("cholesky_nvidia") >= nvidia_group_size;
}

// TILE of cl/factor/cholesky_nvidia.cl.
std::int64_t nvidia_tile(ElementType type) { return is_complex(type) ? 64 : 128; }

// SIDE of cl/factor/cholesky_square.cl.
std::int64_t cholesky_side(std::int64_t group_size) {
  return std::int64_t{1} << std::countr_zero(static_cast<std::uint64_t>(group_size)) / 2;
}

}  // namespace

std::int64_t cholesky_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows) {
  const DeviceProperties& device = launcher.device();
  if (!takes_nvidia_kernel(launcher, waits)) return cholesky_size(device);
  // The launch takes rows x width² / 2 terms, at half of a product's rate or more.
  const double terms =
      device.longest_launch() * nvidia_gemm.flops_per_second(device, type) / flops_per_term(type);
  const std::int64_t tiles = std::llround(std::sqrt(terms / static_cast<double>(rows))) / nvidia_tile(type);
  return std::max<std::int64_t>(tiles, 1) * nvidia_tile(type);
}

bool launch_cholesky_nvidia(Launcher& launcher, const Block& a) {
  if (!takes_nvidia_kernel(launcher, Waits::yes)) return false;
  const SegmentKernel kernel(launcher, "cholesky_nvidia", cl_source::factor_cholesky_nvidia, a.type,
                             fmt::format(" -DCAPABILITY={}", launcher.device().compute_capability),
                             SegmentKernel::ExactGroup{.size = nvidia_group_size, .has_fallback = true});
  const std::int64_t down = ceil_div(a.rows, nvidia_tile(a.type));
  const std::int64_t across = ceil_div(a.cols, nvidia_tile(a.type));
  const auto counts = launcher.scratch(4 * (down + 1));
  for (const std::int32_t clears : {1, 0}) {
    kernel.run(clears != 0 ? 1 : down * across - across * (across - 1) / 2,
               {clears, static_cast<std::int32_t>(a.rows), static_cast<std::int32_t>(a.cols),
                Writes{a.buffer}, a.offset, a.col_stride, Writes{counts.get()}});
  }
  return true;
}

std::int64_t cholesky_size(const DeviceProperties& device) {
  const std::int64_t group_size = segment_group_size(device);
  return group_size == 1 ? 128 : 8 * cholesky_side(group_size);
}

// One core finishes a short strip before the launches of a triangular solve would end.
std::int64_t cholesky_rows(const DeviceProperties& device, std::int64_t rows, std::int64_t cols) {
  return segment_group_size(device) == 1 && rows * device.info.compute_units <= 2048 ? rows : cols;
}

void launch_cholesky(Launcher& launcher, const Block& a) {
  if (segment_group_size(launcher.device()) == 1) {
    return SegmentKernel(launcher, "cholesky_cpu", cl_source::factor_cholesky_cpu, a.type)
        .run(1, {a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride});
  }
  const std::int64_t side = cholesky_side(segment_group_size(launcher, "cholesky_square"));
  const std::int64_t each = cholesky_size(launcher.device()) / side;
  // Unrolled, the elements stay in registers. That takes a CPU's compiler too long.
  const bool unrolls = launcher.device().driver != Driver::pocl && each == 8;
  SegmentKernel(launcher, "cholesky_square", cl_source::factor_cholesky_square, a.type,
                fmt::format(" -DSIDE={} -DEACH={} -DUNROLLS={:d}", side, each, unrolls),
                SegmentKernel::ExactGroup{side * side})
      .run(1, {static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride});
}

}  // namespace clquilt::detail

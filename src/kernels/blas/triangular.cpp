#include "kernels/blas/triangular.hpp"

#include "cl/blas/triangular_cpu.hpp"
#include "cl/blas/triangular_gpu.hpp"
#include "kernels/common/segments.hpp"
#include "kernels/gemm/family.hpp"

namespace clquilt::detail {
namespace {

// The kernel takes as long as a product with the whole square, at this part of its rate.
constexpr double share_of_gemm_rate = 0.5;

Block upside_down(Block block) {
  block.offset += (block.rows - 1) * block.row_stride;
  block.row_stride = -block.row_stride;
  return block;
}

}  // namespace

std::int64_t triangle_size(const DeviceProperties& device) {
  // On many cores a launch costs more than the kernel's lower rate.
  return segment_group_size(device) == 1 && device.info.compute_units < 8 ? 64 : max_triangle_size;
}

void launch_triangular(Launcher& launcher, TriangularAction action, const Block& a, const Block& b) {
  if (action.uplo == Uplo::upper) {
    action.uplo = Uplo::lower;
    return launch_triangular(launcher, action, upside_down(upside_down(a).transposed()).transposed(),
                             upside_down(b));
  }
  const std::int64_t group_size = segment_group_size(launcher, "triangular_gpu");
  // Of a work-group on a GPU. More would not fit in local memory, and fewer take less time while compute
  // units are idle.
  const bool is_narrow = group_size > 64 && b.cols <= std::int64_t{16} * launcher.device().info.compute_units;
  const std::int64_t cols = ceil_div(group_size, 32) * (size_of(b.type) == 16 || is_narrow ? 1 : 4);
  const std::string options = " -DSIZE=" + std::to_string(max_triangle_size) +
                              " -DCOLS=" + std::to_string(cols) + residency_options(launcher.device(), 2);
  const SegmentKernel kernel(
      launcher, group_size == 1 ? "triangular_cpu" : "triangular_gpu",
      group_size == 1 ? cl_source::blas_triangular_cpu : cl_source::blas_triangular_gpu, b.type, options,
      SegmentKernel::ExactGroup{group_size});
  const double column_seconds =
      static_cast<double>(b.rows * b.rows) * flops_per_term(b.type) /
      (share_of_gemm_rate * portable_gemm.flops_per_second(launcher.device(), b.type));
  const double launches = static_cast<double>(b.cols) * column_seconds / launcher.device().longest_launch();
  const std::int64_t width = ceil_div(b.cols, static_cast<std::int64_t>(launches) + 1);
  // Once even with no columns, which is how PoCL is made to compile it.
  for (std::int64_t index = 0; index == 0 || index * width < b.cols; ++index) {
    const Block part = b.part({{0, b.rows}, Range{0, b.cols}.part(index, width)});
    kernel.run(ceil_div(part.cols, cols),
               {std::int32_t{action.solves}, std::int32_t{action.diag == Diag::unit},
                static_cast<std::int32_t>(part.rows), part.cols, Reads{a.buffer}, layout_of(a),
                Writes{part.buffer}, layout_of(part)});
  }
}

}  // namespace clquilt::detail

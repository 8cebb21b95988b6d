#include "kernels/blas/triangular.hpp"

#include "cl/blas/triangular_cpu.hpp"
#include "cl/blas/triangular_gpu.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

Block upside_down(Block block) {
  block.offset += (block.rows - 1) * block.row_stride;
  block.row_stride = -block.row_stride;
  return block;
}

}  // namespace

std::int64_t triangle_size(const DeviceProperties& device) {
  return segment_group_size(device) == 1 ? 64 : max_triangle_size;
}

void launch_triangular(Launcher& launcher, TriangularAction action, const Block& a, const Block& b) {
  if (action.uplo == Uplo::upper) {
    action.uplo = Uplo::lower;
    return launch_triangular(launcher, action, upside_down(upside_down(a).transposed()).transposed(),
                             upside_down(b));
  }
  const std::int64_t group_size = segment_group_size(launcher.device());
  // Of a work-group on a GPU. More would not fit in local memory.
  const std::int64_t cols = ceil_div(group_size, 32) * (size_of(b.type) == 16 ? 1 : 4);
  const std::string options = " -DSIZE=" + std::to_string(max_triangle_size) +
                              " -DCOLS=" + std::to_string(cols) + residency_options(launcher.device(), 2);
  const SegmentKernel kernel(
      launcher, group_size == 1 ? "triangular_cpu" : "triangular_gpu",
      group_size == 1 ? cl_source::blas_triangular_cpu : cl_source::blas_triangular_gpu, b.type, options);
  kernel.run(ceil_div(b.cols, cols), {std::int32_t{action.solves}, std::int32_t{action.diag == Diag::unit},
                                      static_cast<std::int32_t>(b.rows), b.cols, Reads{a.buffer},
                                      layout_of(a), Writes{b.buffer}, layout_of(b)});
}

}  // namespace clquilt::detail

#include "kernels/triangular.hpp"

#include "cl/triangular.hpp"
#include "kernels/segments.hpp"

namespace clquilt::detail {
namespace {

Block upside_down(Block block) {
  block.offset += (block.rows - 1) * block.row_stride;
  block.row_stride = -block.row_stride;
  return block;
}

}  // namespace

void launch_triangular(Launcher& launcher, TriangularAction action, const Block& a, const Block& b) {
  if (action.uplo == Uplo::upper) {
    action.uplo = Uplo::lower;
    return launch_triangular(launcher, action, upside_down(upside_down(a).transposed()).transposed(),
                             upside_down(b));
  }
  constexpr std::int64_t group_size = 64;  // columns are few, so small groups reach more compute units
  const bool unrolls = launcher.device().driver == Driver::nvidia;
  const SegmentKernel kernel(launcher, "triangular", cl_source::triangular, b.type,
                             unrolls ? " -DUNROLLS=1" : " -DUNROLLS=0", group_size);
  kernel.run(ceil_div(b.cols, kernel.group_size()),
             {std::int32_t{action.solves}, std::int32_t{action.diag == Diag::unit},
              static_cast<std::int32_t>(b.rows), b.cols, Reads{a.buffer}, layout_of(a), Writes{b.buffer},
              layout_of(b)});
}

}  // namespace clquilt::detail

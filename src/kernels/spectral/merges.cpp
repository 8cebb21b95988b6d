#include "kernels/spectral/merges.hpp"

#include "cl/spectral/merge.hpp"
#include "cl/spectral/merge_matrix.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {

void launch_merge(Launcher& launcher, Condensed form, MergePhase phase, std::int64_t depth,
                  const MergeBlocks& blocks, bool may_use_ptx) {
  const auto real_parts = [](const Block& column) {
    const std::int64_t reals = is_complex(column.type) ? 2 : 1;
    return Long4{column.offset * reals, column.row_stride * reals, 0, 0};
  };
  // There are few work-items, and small groups spread them over the compute units.
  const SegmentKernel kernel(launcher, "merge", cl_source::spectral_merge, blocks.state.type,
                             may_use_ptx ? " -DUSES_PTX=1" : " -DUSES_PTX=0", 32);
  kernel.run(ceil_div(blocks.state.rows, kernel.group_size()),
             {static_cast<std::int32_t>(phase), std::int32_t{form == Condensed::bidiagonal},
              static_cast<std::int32_t>(blocks.state.rows), static_cast<std::int32_t>(depth),
              static_cast<std::int32_t>(blocks.off_diagonal.rows), Reads{blocks.diagonal.buffer},
              real_parts(blocks.diagonal), Reads{blocks.off_diagonal.buffer}, real_parts(blocks.off_diagonal),
              Writes{blocks.state.buffer}, layout_of(blocks.state), Writes{blocks.record.buffer},
              layout_of(blocks.record)});
}

void launch_merge_matrix(Launcher& launcher, Vectors vectors, std::int64_t depth,
                         const MergeMatrixBlocks& blocks) {
  const auto& [record, halves, first_of_halves, target, first] = blocks;
  const SegmentKernel kernel(launcher, "merge_matrix", cl_source::spectral_merge_matrix, target.type, "", 64);
  kernel.run(target.cols * ceil_div(target.rows, kernel.length()),
             {static_cast<std::int32_t>(vectors), static_cast<std::int32_t>(record.rows),
              static_cast<std::int32_t>(depth), first, first_of_halves, target.rows, target.cols,
              kernel.length(), Reads{record.buffer}, layout_of(record), Reads{halves.buffer},
              layout_of(halves), Writes{target.buffer}, layout_of(target)});
}

}  // namespace clquilt::detail

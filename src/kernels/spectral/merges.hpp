// The kernels of divide and conquer. Each also takes blocks with no elements and no buffers.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// The columns of a level's record, and of the state, whose first holds the values: see cl/spectral/tree.cl
// and merge.cl.
inline constexpr std::int64_t merge_record_cols = 11;
inline constexpr std::int64_t merge_state_cols = 17;

enum class Condensed { tridiagonal, bidiagonal };
enum class MergePhase { start, sort, deflate, solve, weigh, finish };
enum class Vectors { eigen, right, left };

struct MergeBlocks {
  // Of these two, only the real parts count.
  Block diagonal;
  Block off_diagonal;
  Block state;
  Block record;
};
void launch_merge(Launcher& launcher, Condensed form, MergePhase phase, std::int64_t depth,
                  const MergeBlocks& blocks, bool may_use_ptx);

// See cl/spectral/merge_matrix.cl.
struct MergeMatrixBlocks {
  Block record;
  Block halves;  // may be empty
  std::int64_t first_of_halves;
  Block target;
  std::int64_t first_of_target;
};
void launch_merge_matrix(Launcher& launcher, Vectors vectors, std::int64_t depth,
                         const MergeMatrixBlocks& blocks);

}  // namespace clquilt::detail

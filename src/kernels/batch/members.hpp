// The kernels that factor and solve each member of a batch.
#pragma once

#include <clquilt/triangle.hpp>
#include <optional>

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// The first member of a batch, and the distance in elements to the next. With a count of 0 a launch only has
// PoCL compile the kernel that this shape needs.
struct Members {
  Block first{};
  std::int64_t stride = 0;
  std::int64_t count = 0;
};

// No kernel takes members of more rows.
inline constexpr std::int64_t max_member_rows = 1024;

// The most columns that one launch factors.
std::int64_t member_panel_width(const DeviceProperties& device, ElementType type, std::int64_t rows);
// The most rows that one launch solves for, with this many right sides.
std::int64_t member_solve_rows(const DeviceProperties& device, ElementType type, std::int64_t cols);

// These take a panel that starts at row and column `first` of its matrix. `info` gets the matrix's first
// failing column so far, plus 1, or 0.
void launch_member_cholesky(Launcher& launcher, const Members& a, std::int64_t first, const Members& info);
// `source` may be a.
void launch_member_lu(Launcher& launcher, const Members& source, const Members& a, const Members& pivots,
                      std::int64_t first, const Members& info, bool may_use_ptx);

// x = upper⁻¹ lower⁻¹ Pᵀ b, or with `exchanges_last` x = P upper⁻¹ lower⁻¹ b. `Batch` is the kind of handle.
template <class Batch>
struct MemberSolve {
  struct Triangle {
    Batch matrix;
    Diag diag = Diag::non_unit;
  };

  Batch x;
  std::optional<Batch> b = x;  // the identity if there is none
  // These are left out if there are none. The triangles lie in one buffer.
  std::optional<Batch> pivots{};
  std::int64_t first = 0;  // the number that the pivots give to row 0
  bool exchanges_last = false;
  std::optional<Triangle> lower{};
  std::optional<Triangle> upper{};
};

// With no triangle it takes any rows. With an upper one alone it takes no pivots, and needs a b.
void launch_member_solve(Launcher& launcher, const MemberSolve<Members>& solve);

// Leaves 1 in some element of the column `flags` if an element of `pivots` is not one of its row numbers,
// and 0 in all others.
void launch_pivot_check(Launcher& launcher, const Block& pivots, const Block& flags);

}  // namespace clquilt::detail

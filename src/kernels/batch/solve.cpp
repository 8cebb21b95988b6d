#include <fmt/core.h>

#include "cl/batch/check_pivots.hpp"
#include "cl/batch/exchange_cpu.hpp"
#include "cl/batch/exchange_gpu.hpp"
#include "cl/batch/solve_cpu.hpp"
#include "cl/batch/solve_matrix_gpu.hpp"
#include "cl/batch/solve_vector_gpu.hpp"
#include "kernels/batch/teams.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t packed_rows = 32;  // WIDTH on a CPU
constexpr std::int64_t few_right_sides = 4;
constexpr std::int64_t exchanged_columns = 64;  // STRETCH

// As in cl/batch/solve.cl. The last two have another bit for the second sweep.
enum SolveFlag : std::int32_t {
  b_is_identity = 1,
  b_is_x = 2,
  exchanges_last = 4,
  conjugates_b = 8,
  conjugates_x = 16,
  conjugates_a = 32,
  has_unit_diagonal = 128,
};

using Sweep = MemberSolve<Members>::Triangle;

Members with_rows_reversed(Members members) {
  Block& block = members.first;
  block.offset += (block.rows - 1) * block.row_stride;
  block.row_stride = -block.row_stride;
  return members;
}

// Reversing both axes makes an upper triangle a lower one.
Sweep as_lower(Sweep upper) {
  for (int axis = 0; axis < 2; ++axis) {
    upper.matrix = with_rows_reversed(upper.matrix);
    upper.matrix.first = upper.matrix.first.transposed();
  }
  return upper;
}

std::int32_t flags_of(const Sweep& sweep) {
  return (sweep.matrix.first.conjugated ? conjugates_a : 0) |
         (sweep.diag == Diag::unit ? has_unit_diagonal : 0);
}

std::int32_t flags_of(const MemberSolve<Members>& solve) {
  const Members& x = solve.x;
  const std::int32_t flags =
      (solve.exchanges_last ? exchanges_last : 0) | (x.first.conjugated ? conjugates_x : 0);
  if (!solve.b) return flags | b_is_identity;
  const bool is_in_place = solve.b->first.buffer == x.first.buffer && layout_of(*solve.b) == layout_of(x);
  return flags | (is_in_place ? b_is_x : 0) | (solve.b->first.conjugated ? conjugates_b : 0);
}

void launch_sweeps(Launcher& launcher, const Members& x, std::int32_t sweeps,
                   std::initializer_list<KernelArgument> arguments) {
  const DeviceProperties& device = launcher.device();
  const ElementType type = x.first.type;
  const std::int64_t rows = x.first.rows;
  const std::int64_t cols = x.first.cols;
  if (takes_packs(device)) {
    const SegmentKernel kernel(launcher, sweeps == 0 ? "batch_exchange" : "batch_solve",
                               sweeps == 0 ? cl_source::batch_exchange_cpu : cl_source::batch_solve_cpu, type,
                               fmt::format(" -DWIDTH={}", packed_rows));
    return kernel.run(x.count, arguments);
  }
  const std::int64_t widest = widest_row(device, type);
  if (sweeps > 0 && cols > few_right_sides) {
    const TeamKernel kernel(launcher, "batch_solve_matrix", cl_source::batch_solve_matrix_gpu, type,
                            {.rows = rows, .width = widest});
    return kernel.run(x.count * ceil_div(cols, kernel.width()), arguments);
  }
  // These two only stream, so a compute unit should hold many of their work-items.
  const TeamKernel::Shape shape{.rows = rows,
                                .width = std::max<std::int64_t>(widest / 2 / rows_per_item(device, rows), 1),
                                .registers = 64};
  if (sweeps > 0) {
    return TeamKernel(launcher, "batch_solve_vector", cl_source::batch_solve_vector_gpu, type, shape)
        .run(x.count * cols, arguments);
  }
  TeamKernel(launcher, "batch_exchange", cl_source::batch_exchange_gpu, type, shape,
             fmt::format(" -DSTRETCH={}", exchanged_columns))
      .run(x.count * ceil_div(cols, exchanged_columns), arguments);
}

}  // namespace

std::int64_t member_solve_rows(const DeviceProperties& device, ElementType type, std::int64_t cols) {
  if (takes_packs(device)) return packed_rows;
  if (cols > few_right_sides) return widest_row(device, type);
  return device.is_llvmpipe() ? max_member_rows / 4 : max_member_rows;  // it ends long loops
}

void launch_member_solve(Launcher& launcher, const MemberSolve<Members>& solve) {
  if (solve.upper && !solve.lower) {
    return launch_member_solve(launcher, {.x = with_rows_reversed(solve.x),
                                          .b = with_rows_reversed(*solve.b),
                                          .lower = as_lower(*solve.upper)});
  }
  const Members& x = solve.x;
  const Members b = solve.b.value_or(Members());
  const Members pivots = solve.pivots.value_or(Members());
  const Sweep first = solve.lower.value_or(Sweep());
  const Sweep second = solve.upper ? as_lower(*solve.upper) : Sweep();
  const std::int32_t sweeps = solve.upper ? 2 : solve.lower ? 1 : 0;
  launch_sweeps(launcher, x, sweeps,
                {x.count, static_cast<std::int32_t>(x.first.rows), x.first.cols,
                 flags_of(solve) | flags_of(first) | flags_of(second) << 1, Reads{b.first.buffer},
                 layout_of(b), static_cast<std::int32_t>(pivots.first.rows), solve.first,
                 Reads{pivots.first.buffer}, layout_of(pivots), sweeps, Reads{first.matrix.first.buffer},
                 layout_of(first.matrix), layout_of(second.matrix), Writes{x.first.buffer}, layout_of(x)});
}

void launch_pivot_check(Launcher& launcher, const Block& pivots, const Block& flags) {
  SegmentKernel(launcher, "check_pivots", cl_source::batch_check_pivots, ElementType::float32)
      .run(flags.rows, {static_cast<std::int32_t>(pivots.rows), pivots.cols, Reads{pivots.buffer},
                        layout_of(pivots), flags.rows, Writes{flags.buffer}, flags.offset});
}

}  // namespace clquilt::detail

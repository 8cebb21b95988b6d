#include "kernels/blas/gemv.hpp"

#include "cl/blas/gemv.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

// The launches of cl/blas/gemv.cl.
constexpr std::int32_t along_columns = 0;
constexpr std::int32_t along_rows = 1;
constexpr std::int32_t add_splits = 2;

// Bounds a work-item's rounding error and its loops.
constexpr std::int64_t max_terms_per_item = 16384;
constexpr std::int64_t max_rows = std::int64_t{1} << 21;
// One work-item adds the splits of a row.
constexpr std::int64_t max_splits = 4096;
constexpr std::int64_t team_size = 32;  // TEAM

DeviceMatrix flipped(DeviceMatrix matrix) {
  std::swap(matrix.row_stride, matrix.col_stride);
  return matrix;
}

}  // namespace

void launch_gemv(Launcher& launcher, const GemmProblem& problem) {
  const bool is_column = problem.n == 1;
  const DeviceMatrix a = is_column ? problem.a : flipped(problem.b);
  const DeviceMatrix x = is_column ? problem.b : flipped(problem.a);
  const DeviceMatrix y = is_column ? problem.c : flipped(problem.c);
  const std::int64_t all_rows = is_column ? problem.m : problem.n;
  const std::int64_t rows = std::clamp<std::int64_t>(all_rows, 1, max_rows);
  const bool by_columns = a.row_stride == 1 && (all_rows > 1 || a.col_stride != 1);

  const SegmentKernel kernel(launcher, "gemv", cl_source::blas_gemv, problem.type,
                             residency_options(launcher.device(), streaming_groups));
  const std::int64_t units = launcher.device().info.compute_units;
  // A CPU's sums stay in its first cache, and each of its tasks reads long runs.
  const std::int64_t column_length = kernel.is_serial() ? 16384 / size_of(problem.type) : kernel.group_size();
  const std::int64_t length = by_columns ? column_length : kernel.is_serial() ? 32 : 1;
  const std::int64_t items_per_row = by_columns ? 1 : std::min(kernel.group_size(), team_size);
  const std::int64_t tasks_per_group = by_columns ? 1 : kernel.group_size() / items_per_row;
  // A GPU gets at most four waves of groups, since the start of a fifth would leave most of it idle.
  const std::int64_t wanted_tasks = 4 * units * streaming_groups * tasks_per_group;
  const std::int64_t splits = std::clamp<std::int64_t>(wanted_tasks / ceil_div(rows, length), 1, max_splits);
  const std::int64_t least_depth = kernel.is_serial() && !by_columns ? 4096 : 64 * items_per_row;
  const std::int64_t depth =
      std::clamp(ceil_div(problem.k, splits), least_depth, max_terms_per_item * items_per_row);
  const auto sums =
      problem.k > 0 ? launcher.scratch(ceil_div(problem.k, depth) * rows * size_of(problem.type)) : nullptr;

  for (std::int64_t first = 0; first < std::max<std::int64_t>(all_rows, 1); first += rows) {
    const std::int64_t count = std::min(rows, all_rows - first);
    const auto run = [&](std::int32_t launch, std::int64_t task_rows, std::int64_t groups) {
      kernel.run(groups, {launch, count, problem.k, task_rows, depth,
                          value_argument(problem.type, problem.alpha), Reads{a.buffer},
                          Long4{a.offset + first * a.row_stride, a.row_stride, a.col_stride, a.conjugated},
                          Reads{x.buffer}, Long4{x.offset, x.row_stride, 0, x.conjugated != a.conjugated},
                          value_argument(problem.type, problem.beta),
                          Writes{launch == add_splits || problem.k <= depth ? y.buffer : nullptr},
                          Long4{y.offset + first * y.row_stride, y.row_stride, 0, 0}, Writes{sums.get()}});
    };
    run(by_columns ? along_columns : along_rows, length,
        ceil_div(ceil_div(count, length) * ceil_div(problem.k, depth), tasks_per_group));
    if (problem.k > depth) run(add_splits, column_length, ceil_div(count, column_length));
  }
}

}  // namespace clquilt::detail

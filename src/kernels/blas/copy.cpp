#include "kernels/blas/copy.hpp"

#include <algorithm>

#include "cl/blas/copy.hpp"
#include "cl/blas/scale.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

Grid index_grid(const Launcher& launcher, std::string_view program, std::int64_t count) {
  constexpr std::int64_t max_items = std::int64_t{1} << 24;
  if (takes_stretches(launcher.device())) return {256, 1};
  const std::int64_t group_size = std::min<std::int64_t>(segment_group_size(launcher, program), 64);
  return {ceil_div(std::min(ceil_div(count, 4), max_items), group_size), group_size};
}

Kernel& index_kernel(Launcher& launcher, std::string_view name, std::string_view source,
                     const std::string& options) {
  const char* order = takes_stretches(launcher.device()) ? " -DSTRETCHES=1" : " -DSTRETCHES=0";
  return launcher.kernel({name, source, options + order}, name);
}

const char* word_options(std::int64_t size) {
  if (size <= 4) return size == 2 ? "-DWORD=ushort" : "-DWORD=uint";
  return size == 8 ? "-DWORD=uint2 -DIMAGINARY_SIGN=y" : "-DWORD=uint4 -DIMAGINARY_SIGN=w";
}

}  // namespace

void launch_copy(Launcher& launcher, const Block& from, const Block& to) {
  if (to.is_row_major()) return launch_copy(launcher, from.transposed(), to.transposed());
  launcher.run(
      index_kernel(launcher, "copy", cl_source::blas_copy, word_options(size_of(to.type))),
      index_grid(launcher, "copy", to.rows * to.cols),
      {to.rows, to.cols, std::int32_t{from.conjugated != to.conjugated}, Reads{from.buffer}, from.offset,
       from.row_stride, from.col_stride, Writes{to.buffer}, to.offset, to.row_stride, to.col_stride});
}

void launch_scale(Launcher& launcher, const GemmProblem& problem) {
  const DeviceMatrix& c = problem.c;
  launcher.run(
      index_kernel(launcher, "scale", cl_source::blas_scale, element_options(problem.output, problem.output)),
      index_grid(launcher, "scale", problem.m * problem.n * problem.batch),
      {problem.m, problem.n, problem.batch, argument_of(problem.band),
       value_argument(problem.output, problem.beta), Writes{c.buffer}, c.offset, c.col_stride,
       c.batch_stride});
}

}  // namespace clquilt::detail

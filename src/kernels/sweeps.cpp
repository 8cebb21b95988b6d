#include "kernels/sweeps.hpp"

#include <algorithm>

#include "cl/copy.hpp"
#include "cl/dot.hpp"
#include "cl/scale.hpp"
#include "kernels/elements.hpp"

namespace clquilt::detail {
namespace {

// Clover calls itself a CPU, but ends long loops early, so it needs many work-items as a GPU does.
bool takes_stretches(const DeviceProperties& device) {
  return device.driver == Driver::pocl ||
         (device.info.kind == DeviceKind::cpu && !device.info.name.starts_with("llvmpipe"));
}

Grid sweep_grid(const DeviceProperties& device, std::int64_t count, std::int64_t max_items) {
  if (takes_stretches(device)) return {256, 1};
  const std::int64_t group_size = std::min<std::int64_t>(device.max_work_group, 64);
  return {ceil_div(std::min(ceil_div(count, 4), max_items), group_size), group_size};
}

Kernel& sweep_kernel(Launcher& launcher, std::string_view name, std::string_view source,
                     const std::string& options) {
  const char* order = takes_stretches(launcher.device()) ? " -DSTRETCHES=1" : " -DSTRETCHES=0";
  return launcher.kernel({name, source, options + order}, name);
}

const char* word_options(std::int64_t size) {
  if (size <= 4) return size == 2 ? "-DWORD=ushort" : "-DWORD=uint";
  return size == 8 ? "-DWORD=uint2 -DIMAGINARY_SIGN=y" : "-DWORD=uint4 -DIMAGINARY_SIGN=w";
}

Kernel& copy_kernel(Launcher& launcher, ElementType type) {
  return sweep_kernel(launcher, "copy", cl_source::copy, word_options(size_of(type)));
}

Kernel& scale_kernel(Launcher& launcher, ElementType type) {
  return sweep_kernel(launcher, "scale", cl_source::scale, element_options(type, type));
}

// Launches a kernel over no elements, if it has never run.
template <class Launch>
void prepare(DeviceState& device, ElementType type, Kernel& (*kernel)(Launcher&, ElementType),
             Launch launch) {
  CommandList commands;
  DeviceLauncher launcher(device, commands);
  if (!kernel(launcher, type).was_launched() && device.properties.driver == Driver::pocl) launch(launcher);
}

constexpr std::int64_t max_writing_items = std::int64_t{1} << 24;

}  // namespace

void launch_copy(Launcher& launcher, const Block& from, const Block& to) {
  if (to.is_row_major()) return launch_copy(launcher, from.transposed(), to.transposed());
  launcher.run(
      copy_kernel(launcher, to.type), sweep_grid(launcher.device(), to.rows * to.cols, max_writing_items),
      {to.rows, to.cols, std::int32_t{from.conjugated != to.conjugated}, Reads{from.buffer}, from.offset,
       from.row_stride, from.col_stride, Writes{to.buffer}, to.offset, to.row_stride, to.col_stride});
}

void launch_scale(Launcher& launcher, const GemmProblem& problem) {
  const DeviceMatrix& c = problem.c;
  launcher.run(scale_kernel(launcher, problem.output),
               sweep_grid(launcher.device(), problem.m * problem.n * problem.batch, max_writing_items),
               {problem.m, problem.n, problem.batch, value_argument(problem.output, problem.beta),
                Writes{c.buffer}, c.offset, c.col_stride, c.batch_stride});
}

void prepare_copy(DeviceState& device, ElementType type) {
  prepare(device, type, copy_kernel, [&](Launcher& launcher) { launch_copy(launcher, {type}, {type}); });
}

void prepare_scale(DeviceState& device, ElementType type) {
  prepare(device, type, scale_kernel, [&](Launcher& launcher) {
    launch_scale(launcher, {type, type, 0, 0, 0, 0, {}, {}, 0, {}});
  });
}

HeldBlock launch_dot(DeviceLauncher& launcher, const Block& x, const Block& y) {
  const Grid grid = sweep_grid(launcher.device(), x.rows, std::int64_t{1} << 16);
  HeldBlock partials = allocate_tile(launcher.state(),
                                     host_block(sum_type(x.type), nullptr, grid.groups * grid.group_size, 1));
  launcher.run(sweep_kernel(launcher, "partial_dots", cl_source::dot, element_options(x.type, x.type)), grid,
               {x.rows, Reads{x.buffer}, x.offset, x.row_stride, std::int32_t{x.conjugated}, Reads{y.buffer},
                y.offset, y.row_stride, std::int32_t{y.conjugated}, Writes{partials.block.buffer}});
  return partials;
}

}  // namespace clquilt::detail

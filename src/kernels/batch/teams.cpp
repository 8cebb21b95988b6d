#include "kernels/batch/teams.hpp"

#include <fmt/core.h>

#include <bit>

namespace clquilt::detail {
namespace {

constexpr std::int64_t warp = 32;

std::int64_t power_from(std::int64_t number) {
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(number)));
}

std::int64_t largest_group(const DeviceProperties& device) {
  const std::int64_t wanted = device.driver == Driver::nvidia ? 512 : 256;
  return power_from(std::min(device.max_work_group, wanted) + 1) / 2;
}

}  // namespace

std::int64_t widest_row(const DeviceProperties& device, ElementType type) {
  return std::min({warp, 256 / size_of(type), largest_group(device)});
}

std::int64_t rows_per_item(const DeviceProperties& device, std::int64_t rows) {
  return power_from(ceil_div(rows, largest_group(device)));
}

TeamKernel::TeamKernel(Launcher& launcher, std::string_view name, std::string_view source, ElementType type,
                       Shape shape, const std::string& options)
    : launcher_(launcher), width_(shape.width), group_size_(largest_group(launcher.device())) {
  const DeviceProperties& device = launcher.device();
  while (group_size_ > warp && group_size_ > launcher.group_limit(name)) group_size_ /= 2;
  // Each size of team is a program, which PoCL is slow to build.
  std::int64_t team =
      power_from(std::max(shape.rows, device.driver == Driver::pocl ? widest_row(device, type) : 8));
  std::int64_t each = 1;
  std::int64_t most_items = group_size_;
  if (team <= std::min(warp, group_size_)) {
    width_ = std::min(width_, team);
    most_items = group_size_ = std::min(group_size_, 2 * warp);
    teams_ = group_size_ / team;
  } else {
    team = 0;
    each = power_from(ceil_div(shape.rows, group_size_));
    if (device.driver != Driver::pocl)
      group_size_ = std::min(group_size_, round_up(ceil_div(shape.rows, each), warp));
  }
  const bool unrolls = device.driver != Driver::pocl && !device.is_llvmpipe() && each * width_ <= 2 * warp;
  const std::string registers =
      device.driver == Driver::nvidia ? fmt::format(" -cl-nv-maxrregcount={}", shape.registers) : "";
  kernel_ = &launcher.kernel(
      {name, source,
       fmt::format("{} -DGROUP={} -DTEAM={} -DEACH={} -DWIDTH={} -DUNROLLS={:d}{}{}",
                   element_options(type, type), most_items, team, each, width_, unrolls, registers, options)},
      name);
}

void TeamKernel::run(std::int64_t tasks, std::initializer_list<KernelArgument> arguments) const {
  const DeviceProperties& device = launcher_.device();
  const std::int64_t groups = device.driver == Driver::pocl
                                  ? std::int64_t{16} * device.info.compute_units
                                  : std::clamp<std::int64_t>(ceil_div(tasks, teams_), 1, 1 << 22);
  launcher_.run(*kernel_, {groups, group_size_}, arguments);
}

}  // namespace clquilt::detail

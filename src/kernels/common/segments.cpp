#include "kernels/common/segments.hpp"

#include <bit>

namespace clquilt::detail {
std::int64_t segment_group_size(const DeviceProperties& device) {
  if (device.driver == Driver::pocl ? device.info.kind == DeviceKind::cpu : takes_stretches(device)) return 1;
  const std::int64_t wanted = device.driver == Driver::nvidia ? 256 : 64;
  return static_cast<std::int64_t>(
      std::bit_floor(static_cast<std::uint64_t>(std::min(device.max_work_group, wanted))));
}

std::int64_t segment_group_size(const Launcher& launcher, std::string_view program) {
  std::int64_t size = segment_group_size(launcher.device());
  while (size > 32 && size > launcher.group_limit(program)) size /= 2;
  return size;
}

std::int64_t segment_groups(const DeviceProperties& device, std::int64_t group_size, std::int64_t tasks) {
  // PoCL gives a thread many neighbouring groups at once, so there is one for each core.
  const std::int64_t fixed_groups = std::int64_t{device.info.compute_units} * (group_size == 1 ? 1 : 16);
  constexpr std::int64_t max_groups = std::int64_t{1} << 22;
  return takes_stretches(device) ? fixed_groups : std::clamp<std::int64_t>(tasks, 1, max_groups);
}

// A compute unit has 65536 registers.
std::string residency_options(const DeviceProperties& device, int groups) {
  if (device.driver != Driver::nvidia) return "";
  return " -DLIMITS_REGISTERS -cl-nv-maxrregcount=" +
         std::to_string(65536 / segment_group_size(device) / groups);
}

SegmentKernel::SegmentKernel(Launcher& launcher, std::string_view name, std::string_view source,
                             ElementType type, const std::string& options, std::int64_t max_group_size)
    : SegmentKernel(launcher, name, source, type, options,
                    ExactGroup{std::min(segment_group_size(launcher, name), max_group_size)}) {}

SegmentKernel::SegmentKernel(Launcher& launcher, std::string_view name, std::string_view source,
                             ElementType type, const std::string& options, ExactGroup group)
    : launcher_(launcher),
      group_size_(group.size),
      lanes_(is_serial() ? 128 / size_of(sum_type(type))
             : launcher.device().driver == Driver::nvidia && size_of(type) < 16 ? 8
                                                                                : 4),
      kernel_(launcher.kernel(
          {.name = name,
           .source = source,
           .options = element_options(type, type) + " -DGROUP=" + std::to_string(group_size_) +
                      " -DLANES=" + std::to_string(lanes_) + options,
           .least_group_size = group.has_fallback ? std::optional(group.size) : std::nullopt},
          name)) {}

std::int64_t SegmentKernel::groups_for(std::int64_t tasks) const {
  return segment_groups(launcher_.device(), group_size_, tasks);
}

void SegmentKernel::run(std::int64_t tasks, std::initializer_list<KernelArgument> arguments) const {
  launcher_.run(kernel_, {groups_for(tasks), group_size_}, arguments);
}

}  // namespace clquilt::detail

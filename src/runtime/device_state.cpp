#include "runtime/device_state.hpp"

#include <algorithm>

#include "core/log.hpp"

namespace clquilt::detail {
namespace {

std::vector<BufferUse> buffer_uses(std::span<const KernelArgument> arguments) {
  std::vector<BufferUse> uses;
  uses.reserve(8);
  for (const KernelArgument& argument : arguments) {
    if (const auto* input = std::get_if<Reads>(&argument)) uses.push_back({input->buffer, false});
    if (const auto* output = std::get_if<Writes>(&argument)) uses.push_back({output->buffer, true});
  }
  std::erase_if(uses, [](const BufferUse& use) { return use.buffer == nullptr; });
  return uses;
}

}  // namespace

DeviceState::DeviceState(std::size_t index, const Opening& opening, MemoryBudget budget)
    : name{index, fmt::format("device {} ({})", index, opening.found.properties.info.name)},
      properties(opening.found.properties),
      id(opening.found.id),
      context(opening.context),
      compute(context.get(), id, name, "compute", opening.adopted),
      inbound(context.get(), id, name, "inbound"),
      outbound(context.get(), id, name, "outbound"),
      pinning(context.get(), id, name, "pinning"),
      programs(context.get(), id, name, properties),
      pool(context.get(), name, properties, budget) {}

void DeviceState::drop(const Failure& cause) {
  if (!dropped.exchange(true)) log(LogLevel::warning, "dropping {}: {}", name.text, cause.message);
}

Kernel& DeviceLauncher::kernel(const ProgramSpec& program, std::string_view name) {
  return device_.programs.kernel(program, name);
}

std::shared_ptr<Buffer> DeviceLauncher::scratch(std::int64_t bytes) {
  return device_.pool.allocate(std::max<std::int64_t>(bytes, 1), Purpose::scratch);
}

void DeviceLauncher::run(Kernel& kernel, Grid grid, std::initializer_list<KernelArgument> arguments) {
  enqueue_kernel(kernel, kernel.name(), grid, arguments);
}

void DeviceLauncher::run_generated(const GeneratedProgram& program, Grid grid,
                                   std::span<const KernelArgument> arguments) {
  enqueue_kernel(*device_.programs.generated_kernel(program), program.name, grid, arguments);
}

void DeviceLauncher::enqueue_kernel(Kernel& kernel, std::string_view label, Grid grid,
                                    std::span<const KernelArgument> arguments) {
  if (is_precompiling_ && kernel.was_launched()) return;
  if (grid.group_size > kernel.max_group_size())
    throw Refusal(device_.name, kernel, grid.group_size, CL_INVALID_WORK_GROUP_SIZE);
  if (started_at_ == 0) started_at_ = elapsed_seconds();
  std::vector<BufferUse> uses = buffer_uses(arguments);
  const bool writes_output = std::ranges::any_of(
      uses, [](const BufferUse& use) { return use.writes && use.buffer->purpose() != Purpose::scratch; });
  cl_int status = CL_SUCCESS;
  const auto enqueue = [&](cl_command_queue queue, cl_event* event) {
    if (status = kernel.set_arguments(arguments); status != CL_SUCCESS) return status;
    const auto local = static_cast<std::size_t>(grid.group_size);
    const auto global = static_cast<std::size_t>(grid.groups) * local;
    status = clEnqueueNDRangeKernel(queue, kernel.native(), 1, nullptr, &global, &local, 0, nullptr, event);
    // CL_OUT_OF_RESOURCES can also mean a lost device, which the finish would show.
    if (status == CL_INVALID_WORK_GROUP_SIZE ||
        (status == CL_OUT_OF_RESOURCES && !kernel.was_launched() && clFinish(queue) == CL_SUCCESS))
      throw Refusal(device_.name, kernel, grid.group_size, status);
    if (status == CL_SUCCESS && writes_output) ++writes_;
    return status;
  };
  try {
    device_.compute.submit(commands_, {label}, std::move(uses), std::cref(enqueue), tracking_);
  } catch (const Refusal&) {
    if (status != CL_OUT_OF_RESOURCES) throw;
    device_.pool.free_caches();  // it can also mean that memory is short for the moment
    device_.compute.submit(commands_, {label}, buffer_uses(arguments), std::cref(enqueue), tracking_);
  }
  ++device_.launches;
  // PoCL compiles at the first launch, and the process must not start to exit while it does.
  if (kernel.claim_first_launch() && device().driver == Driver::pocl) commands_.wait();
}

void precompile(DeviceState& device, const std::function<void(DeviceLauncher&)>& launch) {
  if (device.properties.driver != Driver::pocl) return;
  CommandList commands;
  DeviceLauncher launcher(device, commands);
  launcher.is_precompiling_ = true;
  launch(launcher);
}

}  // namespace clquilt::detail

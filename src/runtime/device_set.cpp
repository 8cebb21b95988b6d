#include "runtime/device_set.hpp"

#include <algorithm>
#include <map>

#include "core/log.hpp"
#include "core/text.hpp"
#include "runtime/process.hpp"
#include "runtime/selector.hpp"
#include "runtime/signals.hpp"
#include "runtime/user_objects.hpp"

namespace clquilt::detail {
namespace {

SharedContext create_context(const std::vector<cl_device_id>& ids, const DeviceName& first) {
  cl_platform_id platform = nullptr;
  check(clGetDeviceInfo(ids.front(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr),
        "finding the platform", first);
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(platform), 0};
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(properties.data(), static_cast<cl_uint>(ids.size()), ids.data(),
                                       nullptr, nullptr, &status);
  check(status, "creating a context", first);
  return {context, clReleaseContext};
}

// In a shared context, each GPU would hold the matrices of all.
bool needs_own_context(const DeviceProperties& device) {
  return device.info.kind == DeviceKind::gpu && device.allocates_on_whole_context();
}

// Where a buffer is created on every device of its context, the smallest limit holds for all. Both lists are
// needed: an adopted context may have more devices than ours, and one of sub-devices names only their parent.
void apply_context_limits(std::vector<Opening>& openings) {
  for (Opening& opening : openings) {
    if (!opening.found.properties.allocates_on_whole_context()) continue;
    std::int64_t& limit = opening.found.properties.info.max_allocation;
    limit = std::min(limit, common_max_allocation(opening.context.get()));
    for (const Opening& other : openings) {
      if (other.context == opening.context)
        limit = std::min(limit, other.found.properties.info.max_allocation);
    }
  }
}

std::vector<Opening> open_selected(const Settings& settings) {
  const std::vector<FoundDevice> found = find_devices();

  // Devices with equal keys share an OpenCL context. A device's second opening gets a new one.
  struct ContextKey {
    std::size_t platform;
    std::size_t opening;
    std::optional<std::size_t> sole_member;
    auto operator<=>(const ContextKey&) const = default;
  };
  std::vector<std::pair<FoundDevice, ContextKey>> members;
  std::map<ContextKey, std::vector<cl_device_id>> ids;
  std::map<std::size_t, std::size_t> openings;
  for (const Selected& selected : select_devices(settings.selector, found)) {
    const FoundDevice& whole = found[selected.index];
    const std::size_t opening = openings[selected.index]++;
    for (const FoundDevice& device :
         selected.parts > 1 ? partition(whole, selected.parts) : std::vector{whole}) {
      ContextKey key{.platform = device.platform, .opening = opening, .sole_member = std::nullopt};
      if (settings.isolate.value_or(needs_own_context(device.properties))) key.sole_member = members.size();
      members.emplace_back(device, key);
      ids[key].push_back(device.id);
    }
  }

  std::vector<Opening> result;
  std::map<ContextKey, SharedContext> contexts;
  for (const auto& [device, key] : members) {
    SharedContext& context = contexts[key];
    if (!context) context = create_context(ids[key], {result.size(), device.properties.info.name});
    result.push_back({device, context});
  }
  return result;
}

std::vector<Opening> open_adopted(const std::vector<cl_command_queue>& queues) {
  refuse_forked_child();
  std::vector<Opening> result;
  for (cl_command_queue queue : queues) {
    const std::size_t number = result.size();
    const UserQueue known = examine_queue(queue, number);
    if (std::ranges::count(queues, queue) > 1) reject("Context::adopt: queue {} is listed twice", number);
    const FoundDevice found = describe_device(known.device);
    check(clRetainContext(known.context), "retaining a context", {number, found.properties.info.name});
    result.push_back({found, {known.context, clReleaseContext}, queue});
  }
  return result;
}

}  // namespace

DeviceSet open_devices(const Settings& settings) {
  const SignalGuard signals;
  std::vector<Opening> openings =
      settings.queues.empty() ? open_selected(settings) : open_adopted(settings.queues);
  apply_context_limits(openings);
  const MemoryBudget budget{settings.memory_limit,
                            std::ranges::count_if(openings, [](const Opening& opening) {
                              return opening.found.properties.shares_host_memory;
                            })};
  DeviceSet devices;
  for (const Opening& opening : openings) {
    const DeviceInfo& info = opening.found.properties.info;
    devices.push_back(std::make_unique<DeviceState>(devices.size(), opening, budget));
    log(LogLevel::info, "opened {}: {}, {}, {} compute units, {} of memory, {}", devices.back()->name.text,
        info.platform, info.version, info.compute_units,
        format_bytes(static_cast<double>(devices.back()->pool.limit())),
        info.supports_double ? "with double" : "no double");
  }
  return devices;
}

DeviceState& pinning_device(const DeviceSet& devices) {
  return **std::ranges::min_element(devices, {}, [](const auto& device) {
    return std::tuple(device->dropped.load(), !device->properties.is_behind_bus(),
                      device->properties.is_remote);
  });
}

}  // namespace clquilt::detail

#include "runtime/discovery.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <map>
#include <mutex>

#include "core/failure.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "runtime/clhpp.hpp"
#include "runtime/host_room.hpp"
#include "runtime/process.hpp"
#include "runtime/signals.hpp"

namespace clquilt::detail {
namespace {

// Not every driver survives its first calls from several threads at once.
std::mutex discovery_mutex;

// LLVM takes about 250 MiB. Each of PoCL's first threads then makes malloc map 128 MiB for a moment, while
// the next thread needs its stack.
constexpr std::int64_t room_to_start_drivers = std::int64_t{640} << 20;

void check_query(cl_int status, std::string_view action) {
  if (status == CL_SUCCESS) return;
  throw Error(ErrorKind::device_failure, fmt::format("{} failed with {}", action, describe_status(status)),
              status);
}

// Devices are queried through the C API: constructing a cl::Device crashes if its own version query fails.
template <class Value>
Value query(cl_device_id device, cl_device_info name) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): a handle is a pointer
  check_query(clGetDeviceInfo(device, name, sizeof value, &value, nullptr), "a query of a device");
  return value;
}

std::string trimmed(std::string text) {
  constexpr std::string_view padding(" \0", 2);
  text.erase(text.find_last_not_of(padding) + 1);
  return text.erase(0, text.find_first_not_of(padding));
}

std::string query_text(cl_device_id device, cl_device_info name) {
  std::size_t size = 0;
  check_query(clGetDeviceInfo(device, name, 0, nullptr, &size), "a query of a device");
  std::string text(size, '\0');
  check_query(clGetDeviceInfo(device, name, size, text.data(), nullptr), "a query of a device");
  return trimmed(std::move(text));
}

std::string query_text(const cl::Platform& platform, cl_platform_info name) {
  std::string text;
  check_query(platform.getInfo(name, &text), "a query of the platform");
  return trimmed(std::move(text));
}

int version_number(const std::string& version) {
  int major = 1;
  int minor = 0;
  return std::sscanf(version.c_str(), "OpenCL %d.%d", &major, &minor) == 2 ? major * 100 + minor * 10 : 100;
}

Driver driver_of(const std::string& platform) {
  if (platform == "Portable Computing Language") return Driver::pocl;
  return platform.starts_with("NVIDIA") ? Driver::nvidia : Driver::other;
}

DeviceKind kind_of(cl_device_type type) {
  if ((type & CL_DEVICE_TYPE_GPU) != 0) return DeviceKind::gpu;
  return (type & CL_DEVICE_TYPE_CPU) != 0 ? DeviceKind::cpu : DeviceKind::other;
}

bool has_extension(const std::string& extensions, std::string_view name) {
  return extensions.find(name) != std::string::npos;
}

Pinning pinning_of(const DeviceProperties& device, const std::string& extensions) {
  // The address of an extension's function comes from a call of OpenCL 1.2.
  if (has_extension(extensions, "cl_nv_create_buffer") && device.opencl_version >= 120)
    return Pinning::nvidia;
  return has_extension(extensions, "cl_intel_mem_force_host_memory") ? Pinning::intel : Pinning::standard;
}

bool is_amd(cl_device_id device) { return query<cl_uint>(device, CL_DEVICE_VENDOR_ID) == 0x1002; }

std::optional<cl_device_pci_bus_info_khr> pci_address(cl_device_id device, const std::string& extensions) {
  cl_device_pci_bus_info_khr address{};
  if (has_extension(extensions, "cl_khr_pci_bus_info") &&
      clGetDeviceInfo(device, CL_DEVICE_PCI_BUS_INFO_KHR, sizeof address, &address, nullptr) == CL_SUCCESS) {
    return address;
  }
  cl_device_topology_amd topology{};
  if (!has_extension(extensions, "cl_amd_device_attribute_query") ||
      clGetDeviceInfo(device, CL_DEVICE_TOPOLOGY_AMD, sizeof topology, &topology, nullptr) != CL_SUCCESS ||
      topology.pcie.type != CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD) {
    return std::nullopt;
  }
  address.pci_bus = static_cast<cl_uchar>(topology.pcie.bus);
  address.pci_device = static_cast<cl_uchar>(topology.pcie.device);
  address.pci_function = static_cast<cl_uchar>(topology.pcie.function);
  return address;
}

std::string hardware_of(cl_device_id device, const DeviceProperties& properties,
                        const std::string& extensions) {
  if (properties.is_remote) return "remote";
  if (properties.info.kind == DeviceKind::cpu) return "cpu";
  const auto address = pci_address(device, extensions);
  if (!address) return normalized(properties.info.name);
  // AMD's own query gives no PCI domain.
  return fmt::format("pci {}:{}:{}.{}", is_amd(device) ? "amd" : std::to_string(address->pci_domain),
                     address->pci_bus, address->pci_device, address->pci_function);
}

// ROCm's device name is the chip's, such as "gfx1030". Mesa's is the board's, with details in brackets.
std::string amd_board_of(cl_device_id device, const DeviceProperties& properties,
                         const std::string& extensions) {
  if (properties.info.kind != DeviceKind::gpu || properties.is_remote || !is_amd(device)) return "";
  const std::string name = has_extension(extensions, "cl_amd_device_attribute_query")
                               ? query_text(device, CL_DEVICE_BOARD_NAME_AMD)
                               : properties.info.name;
  return normalized(name.substr(0, name.find(" (")));
}

FoundDevice describe(const cl::Platform& platform, std::size_t platform_number, cl_device_id device) {
  const auto number = [&](cl_uint name) { return static_cast<int>(query<cl_uint>(device, name)); };
  const auto bytes = [&](cl_uint name) { return static_cast<std::int64_t>(query<cl_ulong>(device, name)); };
  const std::string extensions = query_text(device, CL_DEVICE_EXTENSIONS);
  DeviceProperties properties;
  properties.info = {
      .name = query_text(device, CL_DEVICE_NAME),
      .vendor = query_text(device, CL_DEVICE_VENDOR),
      .platform = query_text(platform, CL_PLATFORM_NAME),
      .version = query_text(device, CL_DEVICE_VERSION),
      .kind = kind_of(query<cl_device_type>(device, CL_DEVICE_TYPE)),
      .compute_units = std::max(1, number(CL_DEVICE_MAX_COMPUTE_UNITS)),
      .memory = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_allocation = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .supports_double = has_extension(extensions, "cl_khr_fp64"),
  };
  properties.driver = driver_of(properties.info.platform);
  properties.driver_version = query_text(device, CL_DRIVER_VERSION);
  properties.opencl_version = std::min(version_number(properties.info.version),
                                       version_number(query_text(platform, CL_PLATFORM_VERSION)));
  if (properties.driver == Driver::nvidia) {
    properties.compute_capability =
        10 * number(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) + number(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV);
  }
  properties.has_watchdog = has_extension(extensions, "cl_nv_device_attribute_query") &&
                            number(CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV) != 0;
  properties.pinning = pinning_of(properties, extensions);
  const int clock = number(CL_DEVICE_MAX_CLOCK_FREQUENCY);
  properties.clock_mhz = clock > 0 ? clock : 2000;  // virtual machines may report none
  properties.float_vector_width = std::max(1, number(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT));
  properties.local_memory = bytes(CL_DEVICE_LOCAL_MEM_SIZE);
  properties.max_work_group =
      static_cast<std::int64_t>(query<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  properties.global_cache = bytes(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
  properties.is_remote = properties.info.version.find("pocl-remote") != std::string::npos;
  properties.shares_host_memory = !properties.is_remote && (properties.info.kind == DeviceKind::cpu ||
                                                            number(CL_DEVICE_HOST_UNIFIED_MEMORY) != 0);
  return {.id = device,
          .platform = platform_number,
          .hardware = hardware_of(device, properties, extensions),
          .properties = properties,
          .amd_board = amd_board_of(device, properties, extensions)};
}

std::vector<FoundDevice> devices_of(const cl::Platform& platform, std::size_t platform_number) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND || (status == CL_SUCCESS && count == 0)) return {};
  check_query(status, "listing its devices");
  std::vector<cl_device_id> devices(count);
  check_query(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr),
              "listing its devices");
  std::vector<FoundDevice> found;
  found.reserve(devices.size());
  for (cl_device_id device : devices) found.push_back(describe(platform, platform_number, device));
  return found;
}

// Some loaders split OCL_ICD_FILENAMES in place, which would leave child processes its first driver
// only.
std::vector<cl::Platform> list_platforms() {
  char* const drivers = std::getenv("OCL_ICD_FILENAMES");
  const std::string whole = drivers != nullptr ? drivers : "";
  std::vector<cl::Platform> platforms;
  const cl_int status = cl::Platform::get(&platforms);
  if (drivers != nullptr && std::string_view(drivers) != whole) std::ranges::copy(whole, drivers);
  if (status != CL_PLATFORM_NOT_FOUND_KHR) check_query(status, "listing the OpenCL platforms");
  return platforms;
}

}  // namespace

bool is_offered_twice(const FoundDevice& first, const FoundDevice& second) {
  if (first.platform == second.platform) return false;
  if (first.hardware == second.hardware) return true;
  // Clover and older Rusticl tell no PCI address.
  const bool have_addresses = first.hardware.starts_with("pci ") && second.hardware.starts_with("pci ");
  return !have_addresses && !first.amd_board.empty() && first.amd_board == second.amd_board;
}

std::vector<FoundDevice> find_devices() {
  refuse_forked_child();
  const std::lock_guard lock(discovery_mutex);
  const SignalGuard signals;
  // The loader skips a driver that it cannot map, in silence, and PoCL aborts if it cannot start a thread.
  static bool have_started = false;
  if (!have_started) require_host_room(room_to_start_drivers, "starting the OpenCL drivers");
  have_started = true;
  const std::vector<cl::Platform> platforms = list_platforms();

  std::vector<FoundDevice> found;
  std::string idle_platforms;
  bool is_pocl_idle = false;
  for (std::size_t number = 0; number < platforms.size(); ++number) {
    std::string name = "unnamed";
    const std::size_t before = found.size();
    const auto failure = failure_of([&] {
      name = query_text(platforms[number], CL_PLATFORM_NAME);
      std::ranges::move(devices_of(platforms[number], number), std::back_inserter(found));
    });
    if (failure) log(LogLevel::warning, "skipping the platform \"{}\": {}", name, failure->message);
    if (found.size() > before) continue;
    idle_platforms += fmt::format(" The platform \"{}\" offers no device.", name);
    is_pocl_idle |= !failure && driver_of(name) == Driver::pocl;
  }
  watch_process();
  if (found.empty()) {
    fail(ErrorKind::no_device, "no OpenCL {} was found.{} {}", platforms.empty() ? "driver" : "device",
         idle_platforms, is_pocl_idle ? pocl_cache_advice : driver_advice);
  }
  if (is_pocl_idle) log(LogLevel::warning, "PoCL offers no device. {}", pocl_cache_advice);
  std::ranges::stable_sort(found, {}, [](const FoundDevice& device) {
    const DeviceProperties& properties = device.properties;
    return std::tie(properties.info.kind, properties.driver, properties.info.platform);
  });
  return found;
}

FoundDevice describe_device(cl_device_id id) {
  const std::lock_guard lock(discovery_mutex);
  watch_process();
  return describe(cl::Platform(query<cl_platform_id>(id, CL_DEVICE_PLATFORM)), 0, id);
}

std::int64_t common_max_allocation(cl_context context) {
  std::vector<cl_device_id> devices;
  std::size_t size = 0;
  check_query(clGetContextInfo(context, CL_CONTEXT_DEVICES, 0, nullptr, &size), "a query of a context");
  devices.resize(size / sizeof(cl_device_id));  // NOLINT(bugprone-sizeof-expression): a handle is a pointer
  check_query(clGetContextInfo(context, CL_CONTEXT_DEVICES, size, devices.data(), nullptr),
              "a query of a context");
  std::int64_t limit = std::numeric_limits<std::int64_t>::max();
  for (cl_device_id device : devices)
    limit = std::min(limit, static_cast<std::int64_t>(query<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)));
  return limit;
}

std::vector<FoundDevice> partition(const FoundDevice& whole, int parts) {
  const DeviceInfo& info = whole.properties.info;
  if (whole.properties.opencl_version < 120) {
    fail(ErrorKind::no_device, "\"{}\" cannot be cut into sub-devices: that needs OpenCL 1.2, and it has {}",
         info.name, info.version);
  }
  if (parts > info.compute_units) {
    fail(ErrorKind::no_device, "\"{}\" cannot be cut into {} sub-devices: it has {} compute units", info.name,
         parts, info.compute_units);
  }
  const int units = info.compute_units / parts;

  // Releasing a sub-device crashes PoCL, so each partition is made once and kept.
  static auto* const partitions = new std::map<std::pair<cl_device_id, int>, std::vector<cl_device_id>>;
  const std::lock_guard lock(discovery_mutex);
  std::vector<cl_device_id>& ids = (*partitions)[{whole.id, units}];
  if (ids.empty()) {
    const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY, units, 0};
    std::vector<cl_device_id> made(static_cast<std::size_t>(info.compute_units / units));
    const cl_int status =
        clCreateSubDevices(whole.id, equally.data(), static_cast<cl_uint>(made.size()), made.data(), nullptr);
    if (status != CL_SUCCESS) {
      throw Error(ErrorKind::no_device,
                  fmt::format("the driver does not cut \"{}\" into {} sub-devices: {}", info.name, parts,
                              describe_status(status)),
                  status);
    }
    ids = std::move(made);
  }

  std::vector<FoundDevice> result(static_cast<std::size_t>(parts), whole);
  for (std::size_t part = 0; part < result.size(); ++part) {
    result[part].id = ids[part];
    result[part].properties.info.compute_units = units;
    result[part].properties.info.name += fmt::format(", part {} of {}", part + 1, parts);
  }
  return result;
}

}  // namespace clquilt::detail

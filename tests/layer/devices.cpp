// What platforms and devices say about themselves.
#include "faults.hpp"
#include "settings.hpp"

namespace strict::layer {
namespace {

std::vector<cl_device_id> devices_of(cl_platform_id platform) {
  cl_uint count = 0;
  driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
  std::vector<cl_device_id> devices(count);
  if (count) driver.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr);
  return devices;
}

Device register_device(cl_device_id handle, unsigned index) {
  const Device device{handle, index, ask_text(handle, CL_DEVICE_VERSION).starts_with("OpenCL 1.1")};
  const Lock lock;
  return state().devices[handle] = device;
}

Pose pose_of_handle(cl_device_id handle) {
  const Device device = describe(handle);
  return pose_of(Lock(), device);
}

/// Null where the platform keeps its own.
const char* platform_name(Driver posed) {
  if (posed == Driver::old_rusticl) return "rusticl";
  if (posed == Driver::rocm) return "AMD Accelerated Parallel Processing";
  return posed == Driver::intel ? "Intel(R) OpenCL Graphics" : nullptr;
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, size_t capacity, void* value,
                         size_t* size) {
  if (const cl_int fault = injected(Call::query, "clGetPlatformInfo")) return fault;
  if (name == CL_PLATFORM_VERSION && platforms_pose_as_1_1(Lock())) {
    return Reply{capacity, value, size}.text("OpenCL 1.1 strict");
  }
  if (const char* posed = name == CL_PLATFORM_NAME ? platform_name(platforms_driver(Lock())) : nullptr) {
    return Reply{capacity, value, size}.text(posed);
  }
  return driver.clGetPlatformInfo(platform, name, capacity, value, size);
}

cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* list,
                      cl_uint* count) {
  if (const cl_int fault = injected(Call::query, "clGetDeviceIDs")) return fault;
  if (type == CL_DEVICE_TYPE_ALL || !(type & (CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU))) {
    return driver.clGetDeviceIDs(platform, type, capacity, list, count);
  }
  auto devices = devices_of(platform);
  std::erase_if(devices, [&](cl_device_id device) {
    const auto real = ask<cl_device_type>(driver.clGetDeviceInfo, device, cl_uint{CL_DEVICE_TYPE});
    return !(type & (pose_of_handle(device).gpu ? CL_DEVICE_TYPE_GPU : real));
  });
  if (list) std::copy_n(devices.begin(), std::min<size_t>(capacity, devices.size()), list);
  if (count) *count = static_cast<cl_uint>(devices.size());
  return devices.empty() ? CL_DEVICE_NOT_FOUND : CL_SUCCESS;
}

// Each of the next functions answers a query that the pose changes, and leaves the others to the driver.

std::optional<cl_int> answer_as_1_1(cl_device_info name, const Reply& reply) {
  if (name == CL_DEVICE_VERSION) return reply.text("OpenCL 1.1 strict");
  if (name == CL_DEVICE_OPENCL_C_VERSION) return reply.text("OpenCL C 1.1 strict");
  // Core queries are numbered in order of age, and those of extensions start here.
  constexpr cl_device_info first_extension = 0x2000;
  if (name > CL_DEVICE_OPENCL_C_VERSION && name < first_extension) return CL_INVALID_VALUE;
  return std::nullopt;
}

std::optional<cl_int> answer_as_gpu(cl_device_info name, const Reply& reply) {
  if (name == CL_DEVICE_TYPE) return reply.value<cl_device_type>(CL_DEVICE_TYPE_GPU);
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) return reply.value<cl_bool>(CL_FALSE);
  if (name == CL_DEVICE_LOCAL_MEM_TYPE) return reply.value<cl_device_local_mem_type>(CL_LOCAL);
  return std::nullopt;
}

std::optional<cl_int> answer_without_double(cl_device_info name, const Reply& reply) {
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG) return reply.value<cl_device_fp_config>(0);
  if (name == CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE || name == CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) {
    return reply.value<cl_uint>(0);
  }
  return std::nullopt;
}

std::optional<cl_int> answer_extension(const Pose& pose, cl_device_id device, cl_device_info name,
                                       const Reply& reply) {
  if (name == CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV && pose.watchdog) return reply.value<cl_bool>(CL_TRUE);
  if (name != CL_DEVICE_EXTENSIONS) return std::nullopt;
  std::string extensions = ask_text(device, name);
  if (pose.watchdog) extensions += " cl_nv_device_attribute_query";
  if (pose.driver == Driver::nvidia) extensions += " cl_nv_create_buffer";
  if (pose.driver == Driver::intel) extensions += " cl_intel_mem_force_host_memory";
  if (pose.radeon_bus)
    extensions += pose.driver == Driver::rocm ? " cl_amd_device_attribute_query" : " cl_khr_pci_bus_info";
  for (const std::string_view extension : {"cl_khr_fp64", "cl_amd_fp64"}) {
    const size_t at = extensions.find(extension);
    if (pose.no_double && at != std::string::npos) extensions.erase(at, extension.size());
  }
  return reply.text(extensions);
}

std::optional<cl_int> answer_as_radeon(const Pose& pose, cl_device_info name, const Reply& reply) {
  if (!pose.radeon_bus) return std::nullopt;
  if (name == CL_DEVICE_VENDOR_ID) return reply.value<cl_uint>(0x1002);
  if (pose.driver != Driver::rocm) {
    if (name == CL_DEVICE_NAME) return reply.text("AMD Radeon RX 6800 (navi21, LLVM 15.0.6)");
    if (name != CL_DEVICE_PCI_BUS_INFO_KHR) return std::nullopt;
    return reply.value(cl_device_pci_bus_info_khr{
        .pci_domain = 1, .pci_bus = *pose.radeon_bus, .pci_device = 0, .pci_function = 0});
  }
  if (name == CL_DEVICE_NAME) return reply.text("gfx1030");
  if (name == CL_DEVICE_BOARD_NAME_AMD) return reply.text("AMD Radeon RX 6800");
  if (name != CL_DEVICE_TOPOLOGY_AMD) return std::nullopt;
  cl_device_topology_amd topology{.pcie = {}};
  topology.pcie.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD;
  topology.pcie.bus = static_cast<cl_char>(*pose.radeon_bus);
  return reply.value(topology);
}

std::optional<cl_int> answer_as_other_nvidia(unsigned compute_capability, cl_device_info name,
                                             const Reply& reply) {
  if (name == CL_DEVICE_NAME) return reply.text(compute_capability == 80 ? "NVIDIA A100" : "NVIDIA GeForce");
  if (name == CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV) return reply.value<cl_uint>(compute_capability / 10);
  if (name == CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV) return reply.value<cl_uint>(compute_capability % 10);
  return std::nullopt;
}

template <class T>
cl_int answer_at_most(cl_device_id device, cl_device_info name, std::uint64_t limit, const Reply& reply) {
  auto values = ask_list<T>(driver.clGetDeviceInfo, device, name);
  for (T& value : values) value = static_cast<T>(std::min<std::uint64_t>(value, limit));
  return reply.bytes(values.data(), values.size() * sizeof(T));
}

std::optional<cl_int> answer_limit(const Pose& pose, cl_device_id device, cl_device_info name,
                                   const Reply& reply) {
  if (pose.clock_mhz && name == CL_DEVICE_MAX_CLOCK_FREQUENCY)
    return answer_at_most<cl_uint>(device, name, *pose.clock_mhz, reply);
  if (pose.work_group_size &&
      (name == CL_DEVICE_MAX_WORK_GROUP_SIZE || name == CL_DEVICE_MAX_WORK_ITEM_SIZES)) {
    return answer_at_most<size_t>(device, name, *pose.work_group_size, reply);
  }
  std::optional<std::uint64_t> bytes;
  if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE) bytes = pose.max_allocation;
  if (name == CL_DEVICE_GLOBAL_MEM_SIZE) bytes = pose.global_memory;
  if (name == CL_DEVICE_LOCAL_MEM_SIZE) bytes = pose.local_memory;
  if (bytes) return answer_at_most<cl_ulong>(device, name, *bytes, reply);
  return std::nullopt;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, size_t capacity, void* value, size_t* size) {
  if (const cl_int fault = injected(Call::query, "clGetDeviceInfo")) return fault;
  if (!device) return CL_INVALID_DEVICE;
  const Pose pose = pose_of_handle(device);
  const Reply reply{capacity, value, size};
  std::optional<cl_int> status = answer_limit(pose, device, name, reply);
  if (!status && pose.opencl_1_1 && !describe(device).opencl_1_1) status = answer_as_1_1(name, reply);
  if (!status && pose.gpu) status = answer_as_gpu(name, reply);
  if (!status && pose.no_double) status = answer_without_double(name, reply);
  if (!status && pose.compute_capability)
    status = answer_as_other_nvidia(*pose.compute_capability, name, reply);
  if (!status) status = answer_as_radeon(pose, name, reply);
  if (!status) status = answer_extension(pose, device, name, reply);
  return status ? *status : driver.clGetDeviceInfo(device, name, capacity, value, size);
}

cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property* properties,
                          cl_uint capacity, cl_device_id* list, cl_uint* count) {
  if (const cl_int fault = injected(Call::create_sub_devices, "clCreateSubDevices")) return fault;
  if (pose_of_handle(device).opencl_1_1) report_too_new(Lock(), "clCreateSubDevices");
  cl_uint created = 0;
  if (const cl_int status = driver.clCreateSubDevices(device, properties, capacity, list, &created))
    return status;
  for (cl_uint i = 0; list && i < std::min(created, capacity); ++i) register_device(list[i], i);
  if (count) *count = created;
  return CL_SUCCESS;
}

}  // namespace

Device describe(cl_device_id device) {
  if (const Lock lock; state().devices.contains(device)) return state().devices.at(device);
  const auto siblings =
      devices_of(ask<cl_platform_id>(driver.clGetDeviceInfo, device, cl_uint{CL_DEVICE_PLATFORM}));
  const auto index = std::find(siblings.begin(), siblings.end(), device) - siblings.begin();
  return register_device(device, static_cast<unsigned>(index));
}

#define SINCE_1_2(function)          \
  table.function = [](auto... all) { \
    require_platform_1_2(#function); \
    return driver.function(all...);  \
  }

void intercept_devices(cl_icd_dispatch& table) {
  table.clGetPlatformIDs = [](auto... all) {
    const cl_int fault = injected(Call::query, "clGetPlatformIDs");
    return fault ? fault : driver.clGetPlatformIDs(all...);
  };
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceIDs = get_device_ids;
  table.clGetDeviceInfo = get_device_info;
  table.clCreateSubDevices = create_sub_devices;
  // clReleaseDevice is let through: it may balance a retain from before the pose.
  table.clRetainDevice = [](cl_device_id device) {
    require_platform_1_2("clRetainDevice");
    const cl_int fault = injected(Call::retain, "clRetainDevice");
    return fault ? fault : driver.clRetainDevice(device);
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    require_platform_1_2("clGetExtensionFunctionAddressForPlatform");
    if (platforms_driver(Lock()) == Driver::nvidia && name && std::string_view(name) == "clCreateBufferNV")
      return reinterpret_cast<void*>(create_buffer_nv);
    return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
  };
  SINCE_1_2(clCompileProgram);
  SINCE_1_2(clCreateImage);
  SINCE_1_2(clCreateProgramWithBuiltInKernels);
  SINCE_1_2(clEnqueueFillImage);
  SINCE_1_2(clGetKernelArgInfo);
  SINCE_1_2(clLinkProgram);
  SINCE_1_2(clUnloadPlatformCompiler);
}

}  // namespace strict::layer

// Builds, and what kernels do with their arguments.
#include "faults.hpp"
#include "settings.hpp"

namespace strict::layer {
namespace {

/// Goes before every source. Only the preprocessor knows whether a build's options select the double code.
constexpr const char* prologue = R"(#ifdef STRICT_NO_DOUBLE
#undef cl_khr_fp64
#define double this_device_has_no_double
#define double2 double
#define double3 double
#define double4 double
#define double8 double
#define double16 double
#endif
#line 1
)";

cl_program register_program(cl_program handle, const Site& site, std::string source) {
  if (!handle) return nullptr;
  const auto program = std::make_shared<Program>();
  program->site = site;
  program->source = std::move(source);
  state().programs.add(handle, program);
  return handle;
}

cl_program create_with_source(cl_context context, cl_uint count, const char** pieces, const size_t* lengths,
                              cl_int* error) {
  const Site site = state().contexts[context]->site;
  if (const cl_int fault = injected(Call::create_program, "clCreateProgramWithSource", site))
    return refuse(fault, error);
  if (count == 0 || !pieces) return refuse(CL_INVALID_VALUE, error);
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    if (!pieces[i]) return refuse(CL_INVALID_VALUE, error);
    source.append(pieces[i], lengths && lengths[i] ? lengths[i] : std::strlen(pieces[i]));
  }
  std::array whole{prologue, source.c_str()};
  return register_program(driver.clCreateProgramWithSource(context, 2, whole.data(), nullptr, error), site,
                          source);
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices,
                              const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                              cl_int* error) {
  const Site site = state().contexts[context]->site;
  if (const cl_int fault = injected(Call::create_program, "clCreateProgramWithBinary", site))
    return refuse(fault, error);
  return register_program(
      driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, error), site,
      {});
}

std::string added_options(const Lock& lock, const Program& program, std::span<const Device> devices) {
  if (program.source.empty()) return "";
  bool tells_arguments = true;
  bool no_double = false;
  bool poses_as_1_1 = false;
  for (const Device& device : devices) {
    const Pose pose = pose_of(lock, device);
    tells_arguments &= !device.opencl_1_1;
    no_double |= pose.no_double;
    poses_as_1_1 |= pose.opencl_1_1 && !device.opencl_1_1;
  }
  std::string options;
  if (tells_arguments) options += " -cl-kernel-arg-info";
  if (no_double) options += " -DSTRICT_NO_DOUBLE";
  if (poses_as_1_1 && program.options.find("-cl-std=") == std::string::npos) options += " -cl-std=CL1.1";
  return options;
}

cl_int build(cl_program handle, cl_uint count, const cl_device_id* list, const char* options,
             void(CL_CALLBACK* notify)(cl_program, void*), void* data) {
  const auto program = state().programs[handle];
  if (const cl_int fault = injected(Call::build, "clBuildProgram", program->site)) return fault;
  std::vector<Device> devices;
  for (cl_device_id device : std::span(list, list ? count : 0)) devices.push_back(describe(device));
  if (devices.empty()) devices = program->site.context->devices;
  std::string all_options;
  {
    const Lock lock;
    program->options = options ? options : "";
    if (is_named_in(lock, &Settings::throw_in_builds, *program)) {
      program->locked = true;
      ++state().locked_programs;
      throw std::bad_alloc();
    }
    program->refused = is_named_in(lock, &Settings::fail_builds, *program);
    if (program->refused) return CL_BUILD_PROGRAM_FAILURE;
    all_options = program->options + added_options(lock, *program, devices);
  }
  return driver.clBuildProgram(handle, count, list, all_options.c_str(), notify, data);
}

cl_int get_build_info(cl_program handle, cl_device_id device, cl_program_build_info name, size_t capacity,
                      void* value, size_t* size) {
  const auto program = state().programs[handle];
  if (const cl_int fault = injected(Call::query, "clGetProgramBuildInfo", program->site)) return fault;
  const Reply reply{capacity, value, size};
  if (const Lock lock; program->refused) {
    if (name == CL_PROGRAM_BUILD_LOG)
      return reply.text("error: the strict layer was told to fail this build");
    if (name == CL_PROGRAM_BUILD_STATUS) return reply.value<cl_build_status>(CL_BUILD_ERROR);
  }
  return driver.clGetProgramBuildInfo(handle, device, name, capacity, value, size);
}

/// Where the driver cannot tell, the argument counts as read: that misses some races, but invents none.
bool is_written(cl_kernel kernel, cl_uint index) {
  cl_kernel_arg_type_qualifier qualifier = 0;
  if (driver.clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier,
                                nullptr)) {
    return false;
  }
  const auto space =
      ask<cl_uint>(driver.clGetKernelArgInfo, kernel, index, cl_uint{CL_KERNEL_ARG_ADDRESS_QUALIFIER});
  return space == CL_KERNEL_ARG_ADDRESS_GLOBAL && !(qualifier & CL_KERNEL_ARG_TYPE_CONST);
}

void register_kernel(cl_kernel handle, const std::shared_ptr<Program>& program) {
  const auto kernel = std::make_shared<Kernel>();
  kernel->site = program->site;
  kernel->program = program;
  kernel->arguments.resize(ask<cl_uint>(driver.clGetKernelInfo, handle, cl_uint{CL_KERNEL_NUM_ARGS}));
  const auto& devices = program->site.context->devices;
  // The specification gives argument information only for programs built from source, from version 1.2 on.
  const bool may_ask =
      !program->source.empty() &&
      std::none_of(devices.begin(), devices.end(), [](const Device& device) { return device.opencl_1_1; });
  for (cl_uint i = 0; may_ask && i < kernel->arguments.size(); ++i)
    kernel->arguments[i].written = is_written(handle, i);
  state().kernels.add(handle, kernel);
}

cl_kernel create_kernel(cl_program handle, const char* name, cl_int* error) {
  const auto program = state().programs[handle];
  if (const cl_int fault = injected(Call::create_kernel, "clCreateKernel", program->site))
    return refuse(fault, error);
  cl_kernel kernel = driver.clCreateKernel(handle, name, error);
  if (kernel) register_kernel(kernel, program);
  return kernel;
}

cl_int create_kernels(cl_program handle, cl_uint capacity, cl_kernel* kernels, cl_uint* count) {
  const auto program = state().programs[handle];
  if (const cl_int fault = injected(Call::create_kernel, "clCreateKernelsInProgram", program->site))
    return fault;
  cl_uint created = 0;
  if (const cl_int status = driver.clCreateKernelsInProgram(handle, capacity, kernels, &created))
    return status;
  for (cl_kernel kernel : std::span(kernels, kernels ? created : 0)) register_kernel(kernel, program);
  if (count) *count = created;
  return CL_SUCCESS;
}

cl_int set_argument(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  const auto kernel = state().kernels[handle];
  if (const cl_int fault = injected(Call::set_argument, "clSetKernelArg", kernel->site)) return fault;
  if (const cl_int status = driver.clSetKernelArg(handle, index, size, value)) return status;
  cl_mem candidate = nullptr;
  if (value && size == sizeof(cl_mem)) std::memcpy(&candidate, value, size);
  const auto buffer = state().buffers.find(candidate);
  const Lock lock;
  if (index < kernel->arguments.size()) kernel->arguments[index].buffer = buffer;
  return CL_SUCCESS;
}

cl_int get_work_group_info(cl_kernel handle, cl_device_id device, cl_kernel_work_group_info name,
                           size_t capacity, void* value, size_t* size) {
  const auto kernel = state().kernels[handle];
  const Site& site = kernel->site;
  if (const cl_int fault = injected(Call::query, "clGetKernelWorkGroupInfo", site)) return fault;
  const cl_int status = driver.clGetKernelWorkGroupInfo(handle, device, name, capacity, value, size);
  if (status || name != CL_KERNEL_WORK_GROUP_SIZE || !value) return status;
  const auto& devices = site.context->devices;
  const Device real = device || devices.empty() ? describe(device) : devices.front();
  auto& items = *static_cast<size_t*>(value);
  items = std::min<size_t>(items, limit_of(Lock(), *kernel->program, real).work_group_size.value_or(items));
  return CL_SUCCESS;
}

}  // namespace

void intercept_programs(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = create_with_source;
  table.clCreateProgramWithBinary = create_with_binary;
  table.clBuildProgram = build;
  table.clGetProgramBuildInfo = get_build_info;
  table.clCreateKernel = create_kernel;
  table.clCreateKernelsInProgram = create_kernels;
  table.clSetKernelArg = set_argument;
  table.clGetKernelWorkGroupInfo = get_work_group_info;
}

}  // namespace strict::layer

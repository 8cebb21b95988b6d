#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "rig.hpp"

Kinds take_kinds() {
  Kinds kinds;
  for (const auto& violation : strict::take_violations()) kinds.push_back(violation.kind);
  return kinds;
}

cl_platform_id test_platform() {
  std::array<cl_platform_id, 16> platforms{};
  clGetPlatformIDs(platforms.size(), platforms.data(), nullptr);
  for (cl_platform_id platform : platforms) {
    cl_uint devices = 0;
    if (platform) clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &devices);
    if (devices >= 2) return platform;
  }
  FAIL("no platform has two devices: set POCL_DEVICES=\"pthread pthread\"");
  return nullptr;
}

std::string device_text(cl_device_id device, cl_device_info name) {
  return device_info<std::array<char, 8192>>(device, name).data();
}

Audit::~Audit() {
  if (--depth > 0) return;
  strict::report_leaks(baseline);
  for (const auto& violation : strict::take_violations()) FAIL_CHECK(violation.message);
}

Rig::Rig() {
  REQUIRE(strict::active());
  REQUIRE(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_ALL, 2, devices.data(), nullptr) == CL_SUCCESS);
  context = keep(Owned<cl_context>(clCreateContext(nullptr, 2, devices.data(), nullptr, nullptr, nullptr),
                                   clReleaseContext));
  a = queue(0);
  b = queue(0);
  far = queue(1);
}

Rig::~Rig() {
  for (cl_command_queue each : queues_) clFinish(each);
  while (!owned_.empty()) owned_.pop_back();
}

cl_command_queue Rig::queue(size_t device) {
  cl_command_queue made =
      clCreateCommandQueue(context, devices.at(device), CL_QUEUE_PROFILING_ENABLE, nullptr);
  REQUIRE(made);
  queues_.push_back(made);
  return keep(Owned<cl_command_queue>(made, clReleaseCommandQueue));
}

cl_mem Rig::buffer(size_t size, cl_mem_flags flags, void* host) {
  cl_mem made = clCreateBuffer(context, flags, size, host, nullptr);
  REQUIRE(made);
  return keep(Owned<cl_mem>(made, clReleaseMemObject));
}

cl_mem Rig::filled(cl_int value) {
  return buffer(bytes, CL_MEM_COPY_HOST_PTR, std::vector<cl_int>(count, value).data());
}

cl_program Rig::program(const char* source) {
  cl_program made = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  REQUIRE(made);
  return keep(Owned<cl_program>(made, clReleaseProgram));
}

cl_kernel Rig::kernel(const char* source, const char* name) {
  cl_program built = program(source);
  REQUIRE(clBuildProgram(built, 0, nullptr, "", nullptr, nullptr) == CL_SUCCESS);
  return keep(Owned<cl_kernel>(clCreateKernel(built, name, nullptr), clReleaseKernel));
}

cl_event* Rig::event() {
  return keep(std::shared_ptr<cl_event>(new cl_event{}, [](const cl_event* slot) {
    if (*slot) clReleaseEvent(*slot);
    delete slot;
  }));
}

cl_event Rig::write(cl_command_queue on, cl_mem to, cl_event after) {
  cl_event* done = event();
  REQUIRE(clEnqueueWriteBuffer(on, to, CL_FALSE, 0, bytes, sevens.data(), after ? 1 : 0,
                               after ? &after : nullptr, done) == CL_SUCCESS);
  return *done;
}

cl_event Rig::read(cl_command_queue on, cl_mem from, cl_event after) {
  cl_event* done = event();
  auto* sink = keep(std::make_shared<std::array<cl_int, count>>());
  REQUIRE(clEnqueueReadBuffer(on, from, CL_FALSE, 0, bytes, sink, after ? 1 : 0, after ? &after : nullptr,
                              done) == CL_SUCCESS);
  return *done;
}

cl_event Rig::migrate(cl_command_queue on, cl_mem moved, cl_mem_migration_flags flags) {
  cl_event* done = event();
  REQUIRE(clEnqueueMigrateMemObjects(on, 1, &moved, flags, 0, nullptr, done) == CL_SUCCESS);
  return *done;
}

cl_event Rig::increment(cl_command_queue on, cl_mem from, cl_mem to) {
  if (!increment_) {
    increment_ = kernel(
        "kernel void increment(global const int* from, global int* to) {"
        "  to[get_global_id(0)] = from[get_global_id(0)] + 1;"
        "}",
        "increment");
  }
  set_buffer(increment_, 0, from);
  set_buffer(increment_, 1, to);
  cl_event* done = event();
  REQUIRE(launch(on, increment_, count, done) == CL_SUCCESS);
  return *done;
}

cl_int Rig::first(cl_command_queue on, cl_mem from) {
  cl_int value = 0;
  REQUIRE(clEnqueueReadBuffer(on, from, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr) == CL_SUCCESS);
  return value;
}

cl_int wait_for(cl_event event) { return clWaitForEvents(1, &event); }

cl_int status_of(cl_event event) {
  cl_int status = CL_QUEUED;
  REQUIRE(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr) ==
          CL_SUCCESS);
  return status;
}

cl_int launch(cl_command_queue on, cl_kernel kernel, size_t group, cl_event* event) {
  return clEnqueueNDRangeKernel(on, kernel, 1, nullptr, &Rig::count, &group, 0, nullptr, event);
}

void set_buffer(cl_kernel kernel, cl_uint index, cl_mem buffer) {
  REQUIRE(clSetKernelArg(kernel, index, sizeof(cl_mem), &buffer) == CL_SUCCESS);
}

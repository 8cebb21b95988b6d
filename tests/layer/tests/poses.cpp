// Devices that pose as something else, and programs that are sabotaged.
#include "rig.hpp"

using strict::Provoke;

namespace {

cl_int build(cl_program program, cl_device_id device, const char* options = "") {
  return clBuildProgram(program, 1, &device, options, nullptr, nullptr);
}

cl_int touch(cl_command_queue on, cl_mem buffer) {
  cl_int value = 0;
  return clEnqueueReadBuffer(on, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
}

}  // namespace

TEST_CASE_FIXTURE(Rig, "a 1.2 call is reported while posing as 1.1, and only then") {
  const auto make_calls = [&] {
    clEnqueueFillBuffer(a, buffer(), sevens.data(), sizeof(cl_int), 0, bytes, 0, nullptr, nullptr);
    migrate(a, buffer());
    clEnqueueMarkerWithWaitList(a, 0, nullptr, nullptr);
    clEnqueueBarrierWithWaitList(a, 0, nullptr, nullptr);
    clRetainDevice(devices[0]);
    const std::array<cl_device_partition_property, 3> equally{CL_DEVICE_PARTITION_EQUALLY, 1, 0};
    cl_uint parts = 0;
    clCreateSubDevices(devices[0], equally.data(), 0, nullptr, &parts);
    clGetExtensionFunctionAddressForPlatform(test_platform(), "clIcdGetPlatformIDsKHR");
  };
  {
    const Provoke old({.poses = {{.opencl_1_1 = true}}});
    std::array<char, 256> version{};
    clGetPlatformInfo(test_platform(), CL_PLATFORM_VERSION, version.size(), version.data(), nullptr);
    CHECK(std::string(version.data()).starts_with("OpenCL 1.1 "));
    CHECK(device_text(devices[0], CL_DEVICE_OPENCL_C_VERSION).starts_with("OpenCL C 1.1 "));
    size_t size = 0;
    CHECK(clGetDeviceInfo(devices[0], CL_DEVICE_PARENT_DEVICE, 0, nullptr, &size) == CL_INVALID_VALUE);
    cl_mem x = buffer();
    increment(a, filled(1), x);
    CHECK(first(a, x) == 2);
    CHECK(take_kinds().empty());
    first(far, x);
    CHECK(take_kinds() == Kinds{strict::Kind::missing_migration});
    make_calls();
    CHECK(take_kinds() == Kinds(7, strict::Kind::too_new_call));
  }
  make_calls();
  CHECK(take_kinds().empty());
}

TEST_CASE_FIXTURE(Rig, "one device poses as a GPU") {
  {
    const Provoke gpu({.poses = {{.device = 1, .gpu = true}}});
    CHECK(device_info<cl_device_type>(devices[0], CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU);
    CHECK(device_info<cl_device_type>(devices[1], CL_DEVICE_TYPE) == CL_DEVICE_TYPE_GPU);
    CHECK(device_info<cl_bool>(devices[1], CL_DEVICE_HOST_UNIFIED_MEMORY) == CL_FALSE);
    cl_device_id found = nullptr;
    cl_uint gpus = 0;
    CHECK(clGetDeviceIDs(test_platform(), CL_DEVICE_TYPE_GPU, 1, &found, &gpus) == CL_SUCCESS);
    CHECK(gpus == 1);
    CHECK(found == devices[1]);
  }
  CHECK(device_info<cl_device_type>(devices[1], CL_DEVICE_TYPE) != CL_DEVICE_TYPE_GPU);
}

TEST_CASE_FIXTURE(Rig, "a sub-device poses by its place in the partition") {
  // Never released: that crashes PoCL.
  static std::array<cl_device_id, 2> parts{};
  const std::array<cl_device_partition_property, 5> counts{CL_DEVICE_PARTITION_BY_COUNTS, 1, 1,
                                                           CL_DEVICE_PARTITION_BY_COUNTS_LIST_END, 0};
  REQUIRE(clCreateSubDevices(devices[0], counts.data(), 2, parts.data(), nullptr) == CL_SUCCESS);
  const Provoke small({.poses = {{.device = 1, .local_memory = 100}}});
  CHECK(device_info<cl_ulong>(parts[0], CL_DEVICE_LOCAL_MEM_SIZE) > 100);
  CHECK(device_info<cl_ulong>(parts[1], CL_DEVICE_LOCAL_MEM_SIZE) == 100);
}

TEST_CASE_FIXTURE(Rig, "a device without double fails only the builds that need it") {
  const Provoke single({.poses = {{.device = 1, .no_double = true}}});
  CHECK(device_text(devices[0], CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos);
  CHECK(device_text(devices[1], CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") == std::string::npos);
  CHECK(device_info<cl_device_fp_config>(devices[1], CL_DEVICE_DOUBLE_FP_CONFIG) == 0);
  const char* source =
      "#if WIDE\n typedef double2 pair;\n#else\n typedef float2 pair;\n#endif\n"
      "kernel void clear(global pair* x) { *x = 0; }";
  CHECK(build(program(source), devices[0], "-DWIDE=1") == CL_SUCCESS);
  CHECK(build(program(source), devices[1], "-DWIDE=0") == CL_SUCCESS);
  CHECK(build(program(source), devices[1], "-DWIDE=1") == CL_BUILD_PROGRAM_FAILURE);
}

TEST_CASE_FIXTURE(Rig, "the allocation limit holds at creation, and at use on the smaller device") {
  const Provoke small({.poses = {{.max_allocation = 2048}, {.device = 1, .max_allocation = 1024}}});
  CHECK(device_info<cl_ulong>(devices[0], CL_DEVICE_MAX_MEM_ALLOC_SIZE) == 2048);
  CHECK(device_info<cl_ulong>(devices[1], CL_DEVICE_MAX_MEM_ALLOC_SIZE) == 1024);
  cl_int status = CL_SUCCESS;
  CHECK(clCreateBuffer(context, CL_MEM_READ_WRITE, 2049, nullptr, &status) == nullptr);
  CHECK(status == CL_INVALID_BUFFER_SIZE);
  CHECK(touch(a, buffer(2048)) == CL_SUCCESS);
  CHECK(touch(far, buffer(2048)) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

TEST_CASE_FIXTURE(Rig, "global memory runs out at first use, and comes back") {
  const Provoke small({.poses = {{.global_memory = 1000}}});
  CHECK(device_info<cl_ulong>(devices[0], CL_DEVICE_GLOBAL_MEM_SIZE) == 1000);
  Owned<cl_mem> x(clCreateBuffer(context, CL_MEM_READ_WRITE, 600, nullptr, nullptr), clReleaseMemObject);
  cl_mem y = buffer(600);
  CHECK(touch(a, x.get()) == CL_SUCCESS);
  CHECK(touch(b, y) == CL_MEM_OBJECT_ALLOCATION_FAILURE);
  cl_mem pinned = buffer(600, CL_MEM_ALLOC_HOST_PTR);
  void* host = clEnqueueMapBuffer(a, pinned, CL_TRUE, CL_MAP_READ, 0, 600, 0, nullptr, nullptr, nullptr);
  CHECK(clEnqueueUnmapMemObject(a, pinned, host, 0, nullptr, nullptr) == CL_SUCCESS);
  SUBCASE("by a release") { x.reset(); }
  SUBCASE("by a migration") { wait_for(migrate(far, x.get())); }
  CHECK(touch(b, y) == CL_SUCCESS);
}

TEST_CASE_FIXTURE(Rig, "work-groups and local memory are limited") {
  cl_kernel share = kernel(
      "kernel void share(global int* x, local int* scratch) {"
      "  scratch[get_local_id(0)] = 1;"
      "  barrier(CLK_LOCAL_MEM_FENCE);"
      "  x[get_global_id(0)] = scratch[0];"
      "}",
      "share");
  set_buffer(share, 0, buffer());
  const Provoke small({.poses = {{.local_memory = 1024, .work_group_size = 16}}});
  CHECK(device_info<size_t>(devices[0], CL_DEVICE_MAX_WORK_GROUP_SIZE) == 16);
  CHECK(device_info<std::array<size_t, 3>>(devices[0], CL_DEVICE_MAX_WORK_ITEM_SIZES)[2] == 16);
  size_t items = 0;
  clGetKernelWorkGroupInfo(share, devices[0], CL_KERNEL_WORK_GROUP_SIZE, sizeof items, &items, nullptr);
  CHECK(items == 16);
  clSetKernelArg(share, 1, 1024, nullptr);
  CHECK(launch(a, share, 16) == CL_SUCCESS);
  CHECK(launch(a, share, 32) == CL_INVALID_WORK_GROUP_SIZE);
  clSetKernelArg(share, 1, 2048, nullptr);
  CHECK(launch(a, share, 16) == CL_OUT_OF_RESOURCES);
}

TEST_CASE_FIXTURE(Rig, "builds fail by their source or their options") {
  const Provoke sabotage({.fail_builds = {"doomed"}});
  cl_program doomed = program("kernel void doomed() {}");
  CHECK(build(doomed, devices[0]) == CL_BUILD_PROGRAM_FAILURE);
  std::array<char, 256> log{};
  clGetProgramBuildInfo(doomed, devices[0], CL_PROGRAM_BUILD_LOG, log.size(), log.data(), nullptr);
  CHECK(std::string(log.data()).starts_with("error"));
  cl_program spared = program("kernel void spared() {}");
  CHECK(build(spared, devices[0], "-Ddoomed") == CL_BUILD_PROGRAM_FAILURE);
  CHECK(build(spared, devices[0]) == CL_SUCCESS);
}

TEST_CASE_FIXTURE(Rig, "a muted kernel succeeds and does nothing") {
  cl_mem x = filled(0);
  {
    const Provoke mute({.mute_kernels = {"void increment"}});
    CHECK(wait_for(increment(a, filled(1), x)) == CL_SUCCESS);
    CHECK(first(a, x) == 0);
  }
  const Provoke mute({.mute_kernels = {"another kernel"}});
  increment(a, filled(1), x);
  CHECK(first(a, x) == 2);
}

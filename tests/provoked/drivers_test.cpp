// The library under poses of drivers that the tests cannot run.
#include "runtime/device_set.hpp"
#include "strict.hpp"
#include "support/guarded.hpp"

TEST_SUITE_BEGIN("provoked");

TEST_CASE("a device tells whether it has a watchdog") {
  CHECK_FALSE(cq::detail::find_devices().front().properties.has_watchdog);
  const strict::Provoke display({.poses = {{.watchdog = true}}});
  CHECK(cq::detail::find_devices().front().properties.has_watchdog);
}

TEST_CASE("a kernel knows its largest work-group, and a launch may be refused") {
  using namespace cq::detail;
  const strict::Provoke limits(
      {.kernel_limits = {{.text = "-DNARROW", .work_group_size = 8},
                         {.text = "-DREFUSED", .launch_status = CL_OUT_OF_RESOURCES}}});
  const DeviceSet devices = open_devices({.selector = "pocl/2"});
  DeviceState& device = *devices.back();
  const auto kernel = [&](const char* options) -> Kernel& {
    return device.programs.kernel({"idle", "kernel void idle() {}", options}, "idle");
  };
  const auto launch_status = [&](const char* options, int group_size) {
    CommandList commands;
    const auto failure = failure_of([&] {
      DeviceLauncher(device, commands).run(kernel(options), {.groups = 1, .group_size = group_size}, {});
    });
    return failure ? failure->status : CL_SUCCESS;
  };
  CHECK(kernel("-DNARROW").max_group_size() == 8);
  CHECK(launch_status("-DNARROW", 16) == CL_INVALID_WORK_GROUP_SIZE);
  CHECK(launch_status("-DNARROW", 8) == CL_SUCCESS);
  CHECK(kernel("-DREFUSED").max_group_size() == device.properties.max_work_group);
  CHECK(launch_status("-DREFUSED", 1) == CL_OUT_OF_RESOURCES);
}

TEST_SUITE_END();

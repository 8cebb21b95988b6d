// The library under poses of drivers that the tests cannot run.
#include "runtime/device_set.hpp"
#include "runtime/selector.hpp"
#include "strict.hpp"
#include "support/guarded.hpp"

namespace {

bool shares_context(const cq::ContextOptions& options) {
  const cq::Context context(options);
  return context.device(0).native_context() == context.device(1).native_context();
}

// The two matrices together are larger than the device's memory.
void check_pinning_beside_full_device(const cq::Context& context) {
  constexpr Index rows = 4096;
  const Index cols_in_memory = context.device(0).info().memory / (rows * Index{sizeof(float)});
  const cq::Matrix<float> resident(context.device(0), rows, cols_in_memory * 85 / 100);
  cq::fill(context, 2, resident);
  context.wait();
  const cq::Matrix<float> on_host(cq::pinned(context), rows, cols_in_memory * 25 / 100);
  const cq::Vector<float> last = on_host.col(on_host.cols() - 1);
  last.write(std::vector<float>(rows, 3));
  CHECK(cq::dot(context, resident.col(0), last) == 6 * rows);
}

// The first device as a Radeon, which `driver` offers as the platform with this number.
cq::detail::FoundDevice radeon(strict::Driver driver, std::size_t platform, unsigned bus) {
  const strict::Provoke posed({.poses = {{.driver = driver, .radeon_bus = bus}}});
  cq::detail::FoundDevice device = cq::detail::find_devices().front();
  device.platform = platform;
  return device;
}

}  // namespace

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
  const auto refusal = [&](const char* options, int group_size) {
    CommandList commands;
    const auto failure = failure_of([&] {
      DeviceLauncher(device, commands).run(kernel(options), {.groups = 1, .group_size = group_size}, {});
    });
    CHECK((!failure || failure->refuses_kernel()));
    return failure ? failure->message : "";
  };
  CHECK(kernel("-DNARROW").max_group_size() == 8);
  CHECK(refusal("-DNARROW", 16).ends_with("CL_INVALID_WORK_GROUP_SIZE (-54)"));
  CHECK(refusal("-DNARROW", 8) == "");
  CHECK(kernel("-DREFUSED").max_group_size() == device.properties.max_work_group);
  CHECK(refusal("-DREFUSED", 1).ends_with("CL_OUT_OF_RESOURCES (-5)"));
}

TEST_CASE("an AMD card that both ROCm and Mesa offer is opened once, through ROCm") {
  using namespace cq::detail;
  using Chosen = std::vector<Selected>;
  std::vector<FoundDevice> found{radeon(strict::Driver::old_rusticl, 0, 0x83),
                                 radeon(strict::Driver::rocm, 1, 0x83)};
  CHECK(select_devices("", found) == Chosen{{1, 1}});
  CHECK(select_devices("gpu", found) == Chosen{{1, 1}});
  CHECK(select_devices("-gfx", found) == Chosen{{0, 1}});
  CHECK(select_devices("all", found).size() == 2);

  found.push_back(radeon(strict::Driver::old_rusticl, 0, 0x84));  // a second card, which ROCm lacks
  CHECK(select_devices("", found) == Chosen{{1, 1}, {2, 1}});

  found.pop_back();
  found[0].hardware = found[0].properties.info.name;  // as where Mesa reports no PCI address
  CHECK(select_devices("", found) == Chosen{{1, 1}});
}

TEST_CASE("pinned memory takes no GPU memory under the poses of NVIDIA and Intel") {
  for (const strict::Driver driver : {strict::Driver::nvidia, strict::Driver::intel}) {
    const strict::Provoke posed({.poses = {{.global_memory = 32 << 20, .driver = driver}}});
    check_pinning_beside_full_device(cq::Context({.devices = "0"}));
  }
}

TEST_CASE("pinned memory takes no memory of a real GPU" * doctest::test_suite("gpu-memory")) {
  if (cq::detail::find_devices().front().properties.shares_host_memory) {
    MESSAGE("SKIPPED: this GPU has no memory of its own");
    return;
  }
  check_pinning_beside_full_device(cq::Context({.devices = "0"}));
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("twins");

TEST_CASE("each GPU gets its own context where a buffer takes memory on all devices of one") {
  for (const strict::Driver driver : {strict::Driver::old_rusticl, strict::Driver::intel}) {
    const strict::Provoke posed({.poses = {{.global_memory = 6 << 20, .driver = driver}}});
    const cq::Context context({.devices = "0,1"});
    const cq::Matrix<float> first = filled(context.device(0), 1024, 1024, 1.0F);
    const cq::Matrix<float> second = filled(context.device(1), 1024, 1024, 2.0F);
    CHECK((all_equal(first, 1) && all_equal(second, 2)));
    CHECK(shares_context({.devices = "0,1", .isolate = false}));
  }
  const strict::Provoke rocm({.poses = {{.driver = strict::Driver::rocm}}});
  CHECK(shares_context({.devices = "0,1"}));
}

TEST_CASE("in such a shared context, buffers keep within the smallest allocation limit") {
  const strict::Provoke intel(
      {.poses = {{.driver = strict::Driver::intel}, {.device = 1, .max_allocation = 64 << 10}}});
  const cq::Context context({.devices = "0,1", .isolate = false});
  CHECK(all_equal(filled(context.device(0), 256, 256, 1.0F).clone(context.device(1)), 1));
  const cq::Context adopted = cq::Context::adopt({context.device(0).native_queue()});
  CHECK(all_equal(filled(adopted.device(0), 256, 256, 1.0F), 1));
}

TEST_SUITE_END();

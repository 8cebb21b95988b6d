// Routes, and devices of unlike ability. These tests need the strict layer and three PoCL sub-devices.
#include <future>
#include <latch>
#include <sstream>

#include "strict.hpp"
#include "support/guarded.hpp"

namespace {

// A product with every operand on the first device, split over all of them.
template <class T = double>
std::string split_product(const cq::Context& context, Index tile = 0) {
  Random random(50);
  const cq::Device home = context.device(0);
  return run_guarded<T>(cq::Stream(context, {.split = cq::Split::always, .tile = tile}),
                        {75, 91, 53, {home, home, home}, {}, 2, 3}, random);
}

void check_route(const cq::ContextOptions& options, bool migrates) {
  const cq::Context context(options);
  const Index migrations = strict::calls(strict::Call::migrate);
  CHECK(split_product(context, 32) == "");
  CHECK((strict::calls(strict::Call::migrate) > migrations) == migrates);
  CHECK((context.statistics().migrated_bytes > 0) == migrates);
  CHECK((context.statistics().staged_bytes > 0) == !migrates);

  const cq::Matrix<float> a(context.device(0), 8, 8);
  const cq::Matrix<float> c(context.device(1), 8, 8);
  const std::string plan = (std::ostringstream() << cq::plan_gemm(context.device(1), a, a, c)).str();
  CHECK(plan.find(migrates ? "migrated" : "staged") != std::string::npos);
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("each route is really taken") {
  check_route({.devices = "pocl/2"}, true);
  check_route({.devices = "pocl/3", .route = cq::Route::migrate}, true);
  check_route({.devices = "pocl/2", .route = cq::Route::staged}, false);
  check_route({.devices = "pocl/3", .route = cq::Route::migrate, .isolate = true}, false);
  check_route({.devices = "0,0", .route = cq::Route::migrate}, false);
}

TEST_CASE("OpenCL 1.1 stages through the host, even when asked to migrate") {
  const strict::Provoke old({.poses = {{.opencl_1_1 = true}}});
  check_route({.devices = "0,0", .route = cq::Route::migrate}, false);
  check_error(cq::ErrorKind::no_device, {"needs OpenCL 1.2"}, [] { cq::Context({.devices = "pocl/2"}); });
}

TEST_CASE("the statistics count launches, bytes and memory") {
  const cq::Context context({.devices = "pocl/2"});
  {
    const auto a = filled(context.device(0), 16, 16, 1.0F);
    CHECK(context.statistics().uploaded_bytes == 1024);
    CHECK(context.statistics().devices[0].live_bytes == 1024);
    CHECK(all_equal(a.clone(context.device(1)), 1));
    CHECK(context.statistics().migrated_bytes == 1024);
    CHECK(context.statistics().downloaded_bytes == 1024);
  }
  context.wait();  // the copy may not have let go of its source yet
  CHECK(context.statistics().devices[0].live_bytes == 0);
  CHECK(context.statistics().devices[0].peak_bytes >= 1024);
  const Index launches = strict::calls(strict::Call::launch);
  CHECK(split_product(context) == "");
  CHECK(context.statistics().launches == strict::calls(strict::Call::launch) - launches);
}

TEST_CASE("a matrix above the allocation limit takes several buffers") {
  const strict::Provoke small({.poses = {{.max_allocation = 32 << 10}}});
  const cq::Context context({.devices = "pocl/2"});
  CHECK(split_product(context) == "");
  const auto ones = filled(context.device(1), 20001, 1, 1.0);
  CHECK(cq::dot(context, ones.col(0), ones.col(0)) == 20001);
}

TEST_CASE("a device with small work-groups and little local memory gets kernels that fit") {
  const strict::Provoke small({.poses = {{.gpu = true, .local_memory = 4 << 10, .work_group_size = 16}}});
  CHECK(split_product<float>(cq::Context({.devices = "0,0"})) == "");
}

TEST_CASE("a family that does not build, or computes nothing, gives way to the portable one") {
  const std::string cpu_family = "reqd_work_group_size(1, 1, 1)";
  for (const strict::Settings& settings :
       {strict::Settings{.fail_builds = {cpu_family}}, strict::Settings{.mute_kernels = {cpu_family}}}) {
    const strict::Provoke broken(settings);
    const cq::Context context({.devices = "pocl"});
    const Index builds = strict::calls(strict::Call::build);
    CHECK(split_product<float>(context) == "");
    CHECK(strict::calls(strict::Call::build) == builds + 2);
    CHECK_FALSE(context.statistics().devices[0].dropped);
  }
}

TEST_CASE("PoCL builds a sub-device's programs with other options than the whole device's") {
  const strict::Provoke broken({.fail_builds = {"-DUNITS=1"}});
  CHECK(split_product<float>(cq::Context({.devices = "pocl"})) == "");
  check_error(cq::ErrorKind::device_failure, {"does not build"},
              [] { split_product<float>(cq::Context({.devices = "pocl/3"})); });
}

TEST_CASE("a device where no family works is dropped") {
  const cq::Context context({.devices = "pocl/2", .isolate = true});
  const strict::Fault no_compiler({.status = -11,
                                   .calls = {strict::Call::build},
                                   .target = {context.device(1).native_context()},
                                   .times = 100});
  CHECK(split_product<float>(context) == "");
  CHECK(context.statistics().devices[1].dropped);
  const cq::Matrix<float> a(context.device(0), 4, 4);
  check_error(cq::ErrorKind::device_failure, {"gemm", "does not build on device 1"},
              [&] { cq::gemm(context.device(1), a, a, cq::Matrix<float>(context.device(0), 4, 4)); });
}

TEST_CASE("an exception from the driver's compiler becomes an Error, and the next build works") {
  const cq::Context context({.devices = "pocl"});
  const cq::Vector<float> x(context.device(0), 8);
  const auto fill = [&] {
    cq::fill(context, 1, x);
    context.wait();
  };
  {
    const strict::Provoke no_memory({.throw_in_builds = {"kernel"}});
    check_error(cq::ErrorKind::out_of_memory, {"building", "ran out of memory"}, fill);
  }
  fill();
  CHECK(cq::asum(context, x) == 8);
}

TEST_CASE("eight threads on a cold program cache build each program once") {
  const cq::Context context({.devices = "pocl/2"});
  const Index builds = strict::calls(strict::Call::build);
  std::latch start(8);
  std::array<std::future<std::string>, 8> results;
  for (auto& result : results) {
    result = std::async(std::launch::async, [&] {
      start.arrive_and_wait();
      return split_product<float>(context);
    });
  }
  for (auto& result : results) CHECK(result.get() == "");
  CHECK(strict::calls(strict::Call::build) == builds + 2);
}

TEST_CASE("a device without double stores doubles, and other devices compute on them" *
          doctest::test_suite("twins")) {
  const strict::Provoke unlike({.poses = {{.device = 0, .no_double = true}}});
  const cq::Context context({.devices = "0,1"});
  CHECK(context.device(0).native_context() == context.device(1).native_context());
  CHECK_FALSE(context.device(0).supports<double>());
  CHECK(split_product<double>(context) == "");
  CHECK(context.statistics().devices[0].flops == 0);
  CHECK(split_product<float>(context) == "");
  CHECK(context.statistics().devices[0].flops > 0);

  const auto a = filled(context.device(0), 4, 4, 0.1);
  const auto c = a.t().clone(context.device(0));
  CHECK(cq::dot(context, a.col(0).slice(0, 1), c.col(0).slice(0, 1)) == 0.1 * 0.1);
  check_error(cq::ErrorKind::no_device, {"gemm", "double", "device 0"},
              [&] { cq::gemm(context.device(0), a, a, c); });
}

TEST_CASE("two devices of one 1.1 context stage through the host" * doctest::test_suite("twins")) {
  const strict::Provoke old({.poses = {{.opencl_1_1 = true}}});
  check_route({.devices = "0,1", .route = cq::Route::migrate}, false);
}

TEST_CASE("a 1.1 device beside a newer one in a context is staged to" * doctest::test_suite("twins")) {
  const strict::Provoke old({.poses = {{.device = 1, .opencl_1_1 = true}}});
  check_route({.devices = "0,1"}, false);
}

TEST_SUITE_END();

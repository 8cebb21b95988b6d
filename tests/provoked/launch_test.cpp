// Launches that would run too long, and kernels that the driver refuses.
#include "execute/handles.hpp"
#include "strict.hpp"
#include "support/guarded.hpp"
#include "support/spectra.hpp"
#include "support/systems.hpp"

namespace {

constexpr int launch_refused = -5;  // CL_OUT_OF_RESOURCES

Index launches_of(const cq::Context& context, const std::function<void()>& calls) {
  calls();  // with the checks of a kernel's first use
  context.wait();
  const Index before = strict::calls(strict::Call::launch);
  calls();
  context.wait();
  return strict::calls(strict::Call::launch) - before;
}

void check_product(const cq::Context& context, Index size) {
  Random random(90);
  const cq::Device device = context.device(0);
  CHECK(run_guarded<float>(context, {size, size, size, {device, device, device}, {}, 2, 3}, random) == "");
}

void check_solvers(Index size) {
  const cq::Context context({.devices = "0"});
  const Arithmetic arithmetic = Arithmetic::of<float>();
  Random random(91);
  const Packed a = rounded_to<float>(positive_definite_matrix(random, Kind::random, arithmetic, size));
  const Packed b = rounded_to<float>(general_matrix(random, Kind::random, arithmetic, size, 1));
  const auto left = placed<float>(context.device(0), a);
  const auto right = placed<float>(context.device(0), b);
  for (const auto& x : {cq::solve(context, left, right), cq::solve_positive_definite(context, left, right),
                        cq::least_squares(context, left, right)})
    CHECK(solve_residual(a, packed(x), b, arithmetic) < lapack_threshold);
}

// One driver refuses to launch the programs that hold any of these texts, and the other to build them.
std::array<strict::Settings, 2> drivers_refusing(const std::vector<std::string>& texts) {
  strict::Settings launches;
  for (const std::string& text : texts)
    launches.kernel_limits.push_back({.text = text, .launch_status = launch_refused});
  return {launches, {.fail_builds = texts}};
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("a GPU's launches stay below a second, and below a quarter with a watchdog") {
  constexpr Index n = 512;
  for (const bool watchdog : {false, true}) {
    CAPTURE(watchdog);
    const strict::Provoke slow({.poses = {{.gpu = true, .clock_mhz = 1, .watchdog = watchdog}}});
    const cq::Context context({.devices = "0"});
    const auto a = filled(context.device(0), n, n, 1.0F);
    const auto c = filled(context.device(0), n, n, 0.0F);
    const double seconds = cq::plan_gemm(context, 1, a, a, 0, c).estimated_seconds();
    const auto launches = static_cast<double>(launches_of(context, [&] { cq::gemm(context, a, a, c); }));
    CHECK(all_equal(c, n));
    REQUIRE(seconds > 1);
    CHECK(seconds / launches < (watchdog ? 0.25 : 1));
    CHECK(seconds / launches > 0.03);
    check_product(context, 300);

    // The triangle is the identity, and small enough for one kernel.
    const auto unit = filled(context.device(0), 128, 128, 0.0F);
    const auto b = filled(context.device(0), 128, 3001, 2.0F);
    CHECK(launches_of(context, [&] {
            cq::trsm(context, cq::Side::left, cq::Uplo::lower, cq::Diag::unit, 1, unit, b);
          }) > 1);
    cq::fill(context, 2, unit.diagonal());
    cq::trsm(context, cq::Side::left, cq::Uplo::upper, cq::Diag::non_unit, 1, unit, b);
    CHECK(all_equal(b, 1));
  }
}

TEST_CASE("a GEMM kernel that is refused gives way to a smaller one") {
  const strict::Provoke refusing(
      {.poses = {{.gpu = true}}, .kernel_limits = {{.text = "-DTILE_ROWS=", .work_group_size = 16}}});
  check_product(cq::Context({.devices = "0"}), 300);
}

TEST_CASE("so does one that is refused only when a large product first needs it") {
  const strict::Provoke refusing(
      {.poses = {{.gpu = true}},
       .kernel_limits = {{.text = "-DTILE_ROWS=128", .launch_status = launch_refused}}});
  const cq::Context context({.devices = "0"});
  check_product(context, 20);
  check_product(context, 384);
  CHECK_FALSE(context.statistics().devices[0].dropped);
}

TEST_CASE("a family whose every launch is refused gives way to the portable one") {
  const strict::Provoke refusing(
      {.kernel_limits = {{.text = "-DWORKERS=", .launch_status = launch_refused}}});
  check_product(cq::Context({.devices = "0"}), 70);
}

TEST_CASE("the other kernels take smaller work-groups too" * doctest::test_suite("refusals")) {
  for (const strict::KernelLimit& limit :
       {strict::KernelLimit{.text = "-DLANES=", .work_group_size = 32},
        strict::KernelLimit{.text = "-DGROUP=64", .launch_status = launch_refused}}) {
    const strict::Provoke refusing(
        {.poses = {{.gpu = true, .work_group_size = 64}}, .kernel_limits = {limit}});
    check_solvers(150);
  }
}

TEST_CASE("a program that does not build is tried once, and is an error only without a fallback") {
  const strict::Provoke refusing({.poses = {{.gpu = true}}, .fail_builds = {"void waiting"}});
  const cq::Context context({.devices = "0"});
  cq::detail::CommandList commands;
  cq::detail::DeviceLauncher launcher(cq::detail::Internals::engine(context)->device(0), commands);
  constexpr Index group_size = 64;
  cq::detail::ProgramSpec program{"waiting", "kernel void waiting() {}", ""};
  const auto falls_back = [&] {
    if (launcher.group_limit(program.name) < group_size) return true;
    launcher.kernel(program, program.name);
    return false;
  };
  check_error(cq::ErrorKind::device_failure, {"waiting does not build"},
              [&] { launcher.retry_refused(falls_back); });

  program.least_group_size = group_size;
  const Index builds = strict::calls(strict::Call::build);
  CHECK(launcher.retry_refused(falls_back));
  CHECK(launcher.retry_refused(falls_back));
  CHECK(strict::calls(strict::Call::build) == builds + 1);
}

TEST_CASE("the portable strips take over from those that wait across work-groups" *
          doctest::test_suite("gpu-refusals")) {
  for (const strict::Settings& driver : drivers_refusing({"-DWAITS=1", "void cholesky_nvidia"})) {
    const strict::Provoke refusing(driver);
    check_solvers(601);
  }
}

TEST_CASE("the portable reductions take over from those that wait across work-groups" *
          doctest::test_suite("gpu-refusals")) {
  Random random(92);
  const Packed a = hermitian_matrix<float>(random, SpectrumKind::random, 301);
  for (const strict::Settings& driver : drivers_refusing({"-DMOST_OWN="})) {
    const strict::Provoke refusing(driver);
    const cq::Context context({.devices = "0"});
    const cq::Device device = context.device(0);
    check_decomposition(a, cq::eigh(device, cq::Uplo::lower, placed<float>(device, a)));
    check_decomposition(a, cq::svd(device, placed<float>(device, a)));
  }
}

TEST_CASE("a kernel that is refused at every size is named") {
  const strict::Provoke refusing(
      {.kernel_limits = {{.text = "void elementwise", .launch_status = launch_refused}}});
  const cq::Context context({.devices = "0"});
  const cq::Vector<float> x(context.device(0), 3);
  check_error(cq::ErrorKind::device_failure, {"fill", "refuses to launch elementwise", "CL_OUT_OF_RESOURCES"},
              [&] {
                cq::fill(context, 1, x);
                context.wait();
              });
}

TEST_SUITE_END();

// How plans answer to what devices really do. A slowdown here is far larger than any noise.
#include <sstream>

#include "execute/handles.hpp"
#include "strict.hpp"
#include "support/guarded.hpp"

using namespace std::chrono_literals;

namespace {

Index bytes_moved(const cq::Context& context) {
  context.wait();
  const cq::Statistics now = context.statistics();
  return now.migrated_bytes + now.staged_bytes + now.uploaded_bytes + now.downloaded_bytes;
}

// A late host finds each launch ended, and so cannot time it.
enum class Host { prompt, late };

void pretend_rate(const cq::Device& device, double flops_per_second, Host host = Host::prompt) {
  static double clock = 1e6;  // later than any real launch
  cq::detail::RateEstimator& rates = cq::detail::Internals::engine(device)->device(device.index()).rates;
  for (int launch = 0; launch < 2; ++launch, clock += 10)
    rates.awaited(rates.queued(cq::detail::ElementType::float32, 10 * flops_per_second, clock),
                  host == Host::late ? clock + 10 : clock, clock + 10);
}

// A product of ones, with its kernels built and no rate measured yet.
struct Racecourse {
  explicit Racecourse(Index size)
      : a(filled(cq::pinned(context), size, size, 1.0F)), c(cq::pinned(context), size, size) {
    const auto corner = a.block(0, 0, 8, 8);
    cq::gemm(cq::Stream(context, {.split = cq::Split::always}), corner, corner, c.block(0, 0, 8, 8));
    context.wait();
  }

  // The part of one product that the second device does.
  double second_share(const cq::StreamOptions& options) const {
    const cq::Statistics before = context.statistics();
    cq::gemm(cq::Stream(context, options), a, a, c);
    CHECK(all_equal(c, static_cast<float>(a.cols())));
    const auto done = [&](std::size_t device) {
      return context.statistics().devices[device].flops - before.devices[device].flops;
    };
    return done(1) / (done(0) + done(1));
  }

  cq::Context context{{.devices = "pocl/2"}};
  cq::Matrix<float> a;
  cq::Matrix<float> c;
};

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("a device that turns slow loses its tiles, then its share, unless the stream is reproducible") {
  const Racecourse course(1024);
  const auto frozen_plan = [&] {
    const cq::Stream stream(course.context, {.reproducible = true});
    return (std::ostringstream() << cq::plan_gemm(stream, course.a, course.a, course.c)).str();
  };
  const std::string plan = frozen_plan();
  const strict::Provoke slowed({.slowdowns = {{.target = {.position = 1}, .delay = 100ms}}});
  CHECK(course.second_share({.split = cq::Split::always, .tile = 256}) < 0.5);
  CHECK(course.second_share({}) < 0.25);
  CHECK(course.second_share({.reproducible = true}) == 0.5);
  CHECK(frozen_plan() == plan);
}

TEST_CASE("an untimed device is as slow as its twin only until its own launches prove otherwise") {
  const auto plan = [](double first_rate) {
    const Racecourse course(1024);
    pretend_rate(course.context.device(0), first_rate, Host::late);
    pretend_rate(course.context.device(1), 1e8);
    return cq::plan_gemm(cq::Stream(course.context), course.a, course.a, course.c);
  };
  const cq::Plan even = plan(1e7);
  CHECK(even.devices() == std::vector<std::size_t>{0, 1});
  CHECK(plan(1.3e8).estimated_seconds() == even.estimated_seconds());
  CHECK(plan(1e10).devices() == std::vector<std::size_t>{0});
}

TEST_CASE("a second product with unchanged inputs moves none of them, even if the rates have drifted") {
  const cq::Context context({.devices = "pocl/2"});
  constexpr Index n = 120;  // too small to be timed
  for (const cq::Placement& home :
       {cq::Placement(context.device(0)), cq::spread(context), cq::pinned(context)}) {
    const auto a = filled(home, n, n, 1.0F);
    const auto b = filled(home, n, n, 1.0F);
    const cq::Matrix<float> c(cq::pinned(context), n, n);
    const cq::Stream stream(context, {.split = cq::Split::always});
    pretend_rate(context.device(0), 1e8);
    pretend_rate(context.device(1), 1e8);
    cq::gemm(stream, a, b, c);
    const Index before = bytes_moved(context);
    pretend_rate(context.device(1), 1.3e8);
    cq::gemm(stream, a, b, c);
    CHECK(bytes_moved(context) - before == n * n * 4);

    a.col(n - 1).write(std::vector<float>(n, 2));
    cq::gemm(stream, a, b, c);
    CHECK(all_equal(c, n + 1));
  }
}

TEST_CASE("the automatic route is the one that measures faster") {
  const cq::Context context({.devices = "pocl/2", .route = cq::Route::automatic});
  const auto a = filled(context.device(0), 1024, 1024, 1.0F);
  // A migration takes three commands, and staging two.
  const strict::Provoke slowed({.slowdowns = {{.work = strict::Work::transfers, .delay = 60ms}}});
  CHECK(all_equal(a.clone(context.device(1)), 1));
  CHECK(context.statistics().staged_bytes == 4 << 20);
  CHECK(context.statistics().migrated_bytes == 0);
}

TEST_CASE("a limit that holds no tile names itself, and a limit that would do") {
  const auto multiply = [](Index limit) {
    const cq::Context context({.devices = "pocl", .memory_limit = limit});
    Random random(80);
    CHECK(run_guarded<std::complex<double>>(context, {90, 80, 300, {}, {}, 1, 2}, random) == "");
    CHECK(context.statistics().devices[0].peak_bytes <= limit);
  };
  check_error(cq::ErrorKind::out_of_memory, {"memory_limit is 4096", "262144 would do"},
              [&] { multiply(4096); });
  multiply(262144);
}

TEST_CASE("a lost device's partial sum is redone by another") {
  bool reached = true;
  for (Index nth = 1; reached; nth += full_or_light(11, 37)) {
    CAPTURE(nth);
    const cq::Context context({.devices = "pocl/2", .isolate = true});
    const cq::Stream stream(context, {.split = cq::Split::always});
    Random random(81);
    const auto a = Twin<float>::make(cq::pinned(context), 12, 60000).randomize(random);
    const auto c = Twin<float>::make(context.device(0), 12, 12).randomize(random);
    REQUIRE((std::ostringstream() << cq::plan_gemm(stream, a.matrix, a.matrix.t(), c.matrix))
                .str()
                .find("partial sum") != std::string::npos);
    twin_gemm(stream, 1, a, a.t(), 3, c);
    stream.wait();
    a.randomize(random);
    const strict::Fault fault(
        {.nth = nth, .effect = strict::Effect::lose_context, .target = {context.device(1).native_context()}});
    twin_gemm(stream, 1, a, a.t(), 3, c);
    CHECK(c.mismatch() == "");
    reached = fault.reached();
  }
}

TEST_SUITE_END();

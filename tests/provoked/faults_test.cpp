#include "strict.hpp"
#include "support/guarded.hpp"

namespace {

constexpr int allocation_failure = -4;
constexpr int out_of_resources = -5;
constexpr int invalid_queue = -36;

// c = 2 a b + beta c in several tiles and panels on each device.
struct SplitProduct {
  SplitProduct(const cq::Context& context, const std::array<Home, 3>& homes, double scale)
      : stream(context, {.split = cq::Split::always, .tile = 16}),
        a(Twin<float>::make(homes[0], 20, 24).randomize(random)),
        b(Twin<float>::make(homes[1], 24, 30).randomize(random)),
        c(Twin<float>::make(homes[2], 20, 30).randomize(random)),
        beta(scale) {}

  void run() const {
    twin_gemm(stream, 2, a, b, beta, c);
    stream.wait();
  }

  Random random{70};
  cq::Stream stream;
  Twin<float> a;
  Twin<float> b;
  Twin<float> c;
  double beta;
};

cq::Context warm_context(const cq::ContextOptions& options) {
  cq::Context context(options);
  SplitProduct(context, {}, 0).run();
  return context;
}

// Fails each call in turn, until one run gets through without meeting the fault. `cold` includes the calls
// that open the devices and build the kernels.
void sweep(const cq::ContextOptions& options, strict::FaultPlan plan, bool cold) {
  const strict::LiveObjects before = strict::live_objects();
  const Index stride = full_or_light(1, 13);
  bool reached = true;
  for (plan.nth = 1; reached; plan.nth += stride) {
    CAPTURE(plan.nth);
    std::optional<cq::Context> context;
    std::optional<strict::Fault> fault;
    if (cold) fault.emplace(plan);
    const auto error = error_of([&] {
      context = cold ? cq::Context(options) : warm_context(options);
      const SplitProduct product(*context, {context->device(0), cq::pinned(*context), cq::spread(*context)},
                                 3);
      if (!cold) fault.emplace(plan);
      const auto failed = error_of([&] { product.run(); });
      // After a failure the output may be refused, or be as it was or should be. It may not be anything else.
      const std::string mismatch = product.c.mismatch();
      CHECK_MESSAGE(mismatch.empty(), fault->failed_function(), ": ", mismatch, failed ? failed->what() : "");
    });
    reached = fault->reached();
    CHECK((reached || !error));
    fault.reset();
    context.reset();
    REQUIRE(strict::live_objects() == before);
  }
  CHECK(plan.nth > 20);
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("the others redo the tiles of a device whose context is lost") {
  for (const double beta : {0.0, 3.0}) {
    bool reached = true;
    for (Index nth = 1; reached; nth += 23) {
      CAPTURE(nth);
      const cq::Context context = warm_context({.devices = "pocl/2", .isolate = true});
      const SplitProduct product(context, {context.device(0), {}, nth % 2 == 0 ? Home() : context.device(0)},
                                 beta);
      const strict::Fault fault({.nth = nth,
                                 .effect = strict::Effect::lose_context,
                                 .target = {context.device(1).native_context()}});
      product.run();
      reached = fault.reached();
      CHECK(product.c.mismatch() == "");
      // A loss after the device's last command shows only in the next call.
      CHECK((reached || !context.statistics().devices[1].dropped));
      product.run();
      CHECK(product.c.mismatch() == "");
      CHECK((!reached || context.statistics().devices[1].dropped));
      CHECK_FALSE(context.statistics().devices[0].dropped);
    }
  }
}

TEST_CASE("a lost home is named, and all else stays usable") {
  const cq::Context context = warm_context({.devices = "pocl/2", .isolate = true});
  const cq::Device survivor = context.device(0);
  const SplitProduct product(context, {survivor, context.device(1), survivor}, 0);
  strict::lose_context(context.device(1).native_context());
  check_error(cq::ErrorKind::device_failure, {"gemm", "device 1", "b (24 x 30)"}, [&] { product.run(); });
  check_error(cq::ErrorKind::device_failure, {"read", "device 1"}, [&] { product.b.matrix.read(); });
  check_error(cq::ErrorKind::device_failure, {"no valid result", "device 1"},
              [&] { product.c.matrix.read(); });
  CHECK(product.a.mismatch() == "");

  const SplitProduct next(context, {cq::spread(context), cq::pinned(context), survivor}, 1);
  next.run();
  CHECK(next.c.mismatch() == "");
}

TEST_CASE("a failure sticks to its output, and to what is computed from it, until that is overwritten") {
  const cq::Context context = warm_context({.devices = "pocl"});
  const auto a = filled(context.device(0), 4, 4, 1.0F);
  const auto c = filled(context.device(0), 4, 8, 9.0F);
  const auto derived = filled(context.device(0), 4, 4, 9.0F);
  const auto broken = c.block(0, 0, 4, 4);
  const cq::Stream failing(context);
  const cq::Stream following(context);
  {
    const strict::Fault fault(
        {.effect = strict::Effect::through_event, .status = invalid_queue, .calls = {strict::Call::launch}});
    cq::gemm(failing, a, a, broken);
    cq::gemm(following, a, broken, derived);
    context.wait();  // reports neither: they are not its calls
  }
  CHECK(error_of([&] { failing.wait(); }).value().status() == invalid_queue);
  failing.wait();
  check_error(cq::ErrorKind::device_failure, {"b (4 x 4) holds no valid result"}, [&] { following.wait(); });
  CHECK(error_of([&] { cq::dot(context, derived.row(0), a.row(0)); }));
  CHECK(error_of([&] { std::ignore = derived.map(); }));
  CHECK(all_equal(c.block(0, 4, 4, 4), 9));

  c.migrate(cq::pinned(context));
  c.col(0).write(std::vector<float>(4, 2));
  CHECK(all_equal(c.block(0, 0, 4, 1), 2));
  CHECK(error_of([&] { c.col(1).read(); }));
  cq::gemm(context, 1, a, a, 1, broken);
  CHECK(error_of([&] { context.wait(); }));
  cq::gemm(context, a, a, broken);
  CHECK(all_equal(broken, 4));
}

TEST_CASE("a failed batch spoils its own matrices and not the gaps between them") {
  const cq::Context context = warm_context({.devices = "pocl"});
  const cq::Batch ones(filled(context.device(0), 2, 6, 1.0F), 3);
  const cq::Batch all(filled(context.device(0), 2, 9, 9.0F), 3);
  const strict::Fault fault({.effect = strict::Effect::through_event, .calls = {strict::Call::launch}});
  cq::gemm(context, ones, ones, all.block(0, 0, 2, 2));
  CHECK(error_of([&] { all[1].read(); }));
  CHECK(all_equal(all[1].block(0, 2, 2, 1), 9));
  cq::gemm(context, ones, ones, all.block(0, 0, 2, 2));
  CHECK(all[1].read() == std::vector<float>{2, 2, 2, 2, 9, 9});
}

TEST_CASE("a device that is lost while idle is dropped by the first allocation on it") {
  const cq::Context context({.devices = "pocl/2", .isolate = true});
  strict::lose_context(context.device(1).native_context());
  check_error(cq::ErrorKind::device_failure, {"device 1"},
              [&] { cq::Matrix<float>(cq::spread(context), 4, 4); });
  CHECK(all_equal(cq::Matrix<float>(cq::spread(context), 4, 4), 0));
}

TEST_CASE("any one command may find no memory, and is tried again") {
  const cq::Context context = warm_context({.devices = "pocl/2"});
  const auto program = [&] {
    const auto a = filled(context.device(0), 8, 8, 1.0F);
    const cq::Matrix<float> c(context.device(0), 8, 8);
    cq::gemm(cq::Stream(context, {.split = cq::Split::always}), 1, a, a, 1, c);
    cq::copy(context, c.t(), a);
    a.migrate(context.device(1));
    return cq::dot(context, a.row(7), c.col(7));
  };
  REQUIRE(program() == 512);
  using enum strict::Call;
  bool reached = true;
  for (Index nth = 1; reached; ++nth) {
    const strict::Fault fault({.nth = nth,
                               .status = allocation_failure,
                               .calls = {create_buffer, read, write, copy, fill, migrate, launch}});
    CAPTURE(nth);
    CHECK(program() == 512);
    reached = fault.reached();
  }
  for (const cq::DeviceStatistics& device : context.statistics().devices) CHECK_FALSE(device.dropped);
}

TEST_CASE("a failed migration leaves the matrix where it was") {
  const cq::Context context({.devices = "pocl/2"});
  const auto a = filled(context.device(0), 9, 9, 5.0F);
  const strict::Fault fault({.status = invalid_queue, .calls = {strict::Call::migrate}});
  a.migrate(context.device(1));
  check_error(cq::ErrorKind::device_failure, {"migrate"}, [&] { context.wait(); });
  CHECK(a.placement() == cq::Placement(context.device(0)));
  CHECK(all_equal(a, 5));
}

TEST_CASE("a failed allocation frees caches, then shrinks tiles, and only then throws") {
  constexpr Index limit = 1 << 20;
  const cq::Context context = warm_context({.devices = "pocl", .memory_limit = limit});
  const cq::Device device = context.device(0);
  Random random(71);
  const auto host = Twin<float>::make(cq::pinned(context), 200, 200).randomize(random);
  const auto c = Twin<float>::make(cq::pinned(context), 200, 200).randomize(random);
  twin_gemm(context, 1, host, host, 1, c);
  context.wait();
  REQUIRE(context.statistics().devices[0].live_bytes > 100'000);

  const cq::Vector<float> most(device, (limit - 60'000) / 4);  // fits only once the caches are freed
  twin_gemm(context, 1, host, host.t(), 1, c);                 // and now only smaller tiles do
  CHECK(c.mismatch() == "");

  const cq::Vector<float> rest(device, 60'000 / 4);
  cq::gemm(context, host.matrix, host.matrix, c.matrix);
  check_error(cq::ErrorKind::out_of_memory, {"gemm", "device 0", "1048576"}, [&] { context.wait(); });
  check_error(cq::ErrorKind::out_of_memory, {"3 x 3", "1048576"}, [&] { cq::Matrix<float>(device, 3, 3); });
  CHECK(context.statistics().devices[0].peak_bytes <= limit);
  CHECK_FALSE(context.statistics().devices[0].dropped);
}

TEST_CASE(
    "a factorization narrows its panels to the room that is left, and without any leaves its matrix valid") {
  constexpr Index n = 300;
  constexpr Index room = 100 << 10;
  const cq::Context context({.devices = "pocl", .memory_limit = 4 * n * n + room});
  const cq::Matrix<float> a(context.device(0), n, n);
  cq::fill(context, 16, a.diagonal());
  cq::potrf(context, cq::Uplo::lower, a);
  CHECK(cq::asum(context, a.diagonal()) == 4 * n);
  const cq::Vector<float> rest(context.device(0), room / 4 - n);
  check_error(cq::ErrorKind::out_of_memory, {"potrf", "a column of 300 rows"},
              [&] { cq::potrf(context, cq::Uplo::lower, a); });
  CHECK(a.read().back() == 4);
}

TEST_CASE(
    "tiles shrink when the driver has less memory than it claimed, also in the midst of a sum in place") {
  const cq::Context context = warm_context({.devices = "pocl"});
  const strict::Provoke tight({.poses = {{.global_memory = 400 << 10}}});
  Random random(72);
  const ProductCase test{150, 140, 700, {Home(), Home(), context.device(0)}, {}, 1, 2};
  CHECK(run_guarded<float>(context, test, random) == "");
}

TEST_CASE("a factorization works on a matrix whose migration is about to fail") {
  constexpr Index n = 96;
  const cq::Context context({.devices = "pocl/2"});
  const cq::Matrix<float> a(context.device(0), n, n);
  const cq::Vector<Index> pivots(context.device(0), n);
  const cq::Vector<Index> info(context.device(0), 1);
  cq::fill(context, 2, a.diagonal());
  cq::getrf(context, a, pivots);  // builds the kernels

  strict::Hold hold({}, strict::Work::all);
  const strict::Fault fault(
      {.effect = strict::Effect::through_event, .status = invalid_queue, .calls = {strict::Call::copy}});
  a.migrate(cq::spread(context, {.block = 32}));
  const cq::Stream factoring(context, {.devices = {context.device(0)}});
  cq::getrf(factoring, a, pivots, info);
  hold.release();
  check_error(cq::ErrorKind::device_failure, {"migrate"}, [&] { context.wait(); });
  factoring.wait();
  CHECK(info.read().front() == 0);
  CHECK(cq::asum(context, a.diagonal()) == 2 * n);
}

TEST_CASE("a solver whose substitution fails leaves no valid info") {
  const cq::Context context({.devices = "pocl"});
  const auto a = filled(context.device(0), 1, 1, 2.0F);
  const cq::Vector<Index> info(context.device(0), 1);
  // With a progress callback the steps are separate jobs.
  for (const cq::Stream& stream :
       {cq::Stream(context), cq::Stream(context, {.progress = [](const cq::Progress& /*progress*/) {}})}) {
    cq::solve(stream, a, a, info).read();
    bool reached = true;
    for (Index nth = 1; reached; ++nth) {
      const strict::Fault fault({.nth = nth,
                                 .effect = strict::Effect::through_event,
                                 .status = invalid_queue,
                                 .calls = {strict::Call::launch}});
      const cq::Matrix<float> x = cq::solve(stream, a, a, info);
      error_of([&] { stream.wait(); });
      reached = fault.reached();
      CHECK(error_of([&] { info.read(); }).has_value() == reached);
    }
  }
}

TEST_CASE("a solver reports a progress of 1 only after its last kernel") {
  const cq::Context context({.devices = "pocl"});
  const cq::Matrix<float> a(context.device(0), 100, 100);
  cq::fill(context, 2, a.diagonal());
  std::atomic<Index> launches_at_1 = 0;
  const cq::Stream stream(context, {.progress = [&](const cq::Progress& progress) {
                            Index none = 0;
                            if (progress.fraction == 1)
                              launches_at_1.compare_exchange_strong(none,
                                                                    strict::calls(strict::Call::launch));
                          }});
  const cq::Matrix<float> x = cq::solve(stream, a, a);
  stream.wait();
  CHECK(launches_at_1 == strict::calls(strict::Call::launch));
  CHECK(cq::asum(context, x.diagonal()) == 100);
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("sweep");

TEST_CASE("any call may fail at once") {
  sweep({.devices = "pocl/2"}, {.status = invalid_queue}, true);
  sweep({.devices = "pocl/2", .isolate = true}, {.status = out_of_resources}, false);
}

TEST_CASE("any command may fail through its event") {
  sweep({.devices = "pocl/2"}, {.effect = strict::Effect::through_event, .status = allocation_failure},
        false);
  sweep({.devices = "pocl/2", .isolate = true}, {.effect = strict::Effect::through_event}, false);
}

TEST_CASE("a solver whose command fails gives an error or the right answer") {
  constexpr Index n = 40;
  const cq::Context context({.devices = "pocl/2"});
  const cq::Stream stream(context, {.tile = 16});
  const cq::Matrix<float> a(cq::spread(context, {.block = 20}), n, n);
  cq::fill(stream, 1, a);
  cq::fill(stream, n + 1, a.diagonal());
  const auto b = filled<float>(context.device(0), n, 1, 2 * n);
  using Solver = std::function<cq::Matrix<float>()>;
  for (const Solver& solver : {Solver([&] { return cq::solve(stream, a, b); }),
                               Solver([&] { return cq::solve_positive_definite(stream, a, b); }),
                               Solver([&] { return cq::least_squares(stream, a, b); })}) {
    solver();  // builds the kernels
    for (const strict::Effect effect : {strict::Effect::at_once, strict::Effect::through_event}) {
      const Index stride = effect == strict::Effect::at_once ? full_or_light(11, 307) : full_or_light(1, 29);
      bool reached = true;
      for (Index nth = 1; reached; nth += stride) {
        CAPTURE(nth);
        const strict::Fault fault({.nth = nth, .effect = effect, .status = invalid_queue});
        const auto error = error_of([&] {
          for (const float x : solver().read()) REQUIRE(std::abs(x - 1) < 1e-4);
        });
        error_of([&] { stream.wait(); });
        error_of([&] { context.wait(); });
        reached = fault.reached();
        CHECK((!error || (reached && error->kind() == cq::ErrorKind::device_failure)));
      }
    }
  }
}

TEST_CASE("a context may be lost at any call") {
  sweep({.devices = "pocl/2", .isolate = true}, {.effect = strict::Effect::lose_context}, false);
}

TEST_SUITE_END();

// What runs beside what, shown by holding commands back rather than by timing them.
#include <future>
#include <thread>

#include "strict.hpp"
#include "support/guarded.hpp"

using namespace std::chrono_literals;

namespace {

struct Ones {
  Ones(const cq::Placement& placement, Index size)
      : a(filled(placement, size, size, 1.0F)), c(placement, size, size) {}

  void multiply(const cq::Stream& stream) const { cq::gemm(stream, a, a, c); }
  bool is_right() const { return all_equal(c, static_cast<float>(c.rows())); }

  cq::Matrix<float> a;
  cq::Matrix<float> c;
};

// With its kernels built, since a first call waits for that.
cq::Context warm_context() {
  cq::Context context({.devices = "pocl/2"});
  for (const cq::Device& device : context.devices()) Ones(device, 100).multiply(device);
  context.wait();
  return context;
}

bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 30000 && !condition(); ++tries) std::this_thread::sleep_for(1ms);
  return condition();
}

}  // namespace

TEST_SUITE_BEGIN("provoked");

TEST_CASE("independent work passes a stuck device, and a timeout names what is pending") {
  const cq::Context context = warm_context();
  const Ones stuck(context.device(0), 20);
  const Ones free(context.device(1), 20);
  const cq::Matrix<float> result(context.device(1), 20, 20);
  const cq::Stream stream(context, {.devices = {context.device(0)}});
  strict::Hold hold({.device = context.device(0).native_device()});
  stuck.multiply(stream);
  cq::copy(stream, stuck.c, result);
  free.multiply(context.device(1));
  CHECK(free.is_right());
  CHECK(cq::Stream(context).wait_for(0s));

  const cq::WaitResult waited = stream.wait_for(20ms);
  CHECK_FALSE(waited);
  for (const char* words : {"gemm #", "is running on device 0", "copy #", "waits for earlier calls"}) {
    CHECK_MESSAGE(waited.pending().find(words) != std::string::npos, waited.pending());
  }
  hold.release();
  CHECK(stream.wait_for(60s));
  CHECK(all_equal(result, 20));
}

TEST_CASE("a blocked transfer stalls no other stream of its device") {
  const cq::Context context = warm_context();
  const Ones remote(cq::pinned(context), 20);
  const Ones local(context.device(0), 20);
  const strict::Provoke blocking({.blocking = true});
  strict::Hold hold({}, strict::Work::transfers);
  remote.multiply(context.device(0));
  REQUIRE(hold.wait_until_holding());
  const cq::Stream other(context, {.devices = {context.device(0)}});
  local.multiply(other);
  CHECK(other.wait_for(60s));
  hold.release();
  CHECK(remote.is_right());
  CHECK(local.is_right());
}

TEST_CASE("any number of one stream's stuck transfers leave workers for another") {
  const cq::Context context = warm_context();
  const Ones stuck(context.device(1), 40);
  const Ones other(cq::pinned(context), 20);
  strict::Hold hold({.device = context.device(1).native_device()}, strict::Work::transfers);
  const cq::Stream jammed(context);
  for (int i = 0; i < 40; ++i) cq::copy(jammed, stuck.a, cq::Matrix<float>(context.device(0), 40, 40));
  other.multiply(context.device(0));
  CHECK(cq::Stream(context.device(0)).wait_for(60s));
  CHECK_FALSE(jammed.wait_for(0s));
}

TEST_CASE("a call returns while a transfer holds another part of its buffer") {
  const cq::Context context = warm_context();
  const Ones local(context.device(0), 20);
  const Ones remote(cq::pinned(context), 10);
  local.multiply(context);
  context.wait();
  strict::Hold hold({}, strict::Work::transfers);
  cq::copy(context, remote.a, local.a.block(0, 0, 10, 10));
  REQUIRE(hold.wait_until_holding());
  const auto rest = local.a.block(0, 10, 20, 10);
  cq::gemm(context, rest, rest.t(), local.c);
  hold.release();
  CHECK(all_equal(local.c, 10));
}

TEST_CASE("a view counts as mapped while map() waits for it") {
  const cq::Context context = warm_context();
  const Ones product(cq::pinned(context), 20);
  strict::Hold hold;
  product.multiply(context);
  auto mapped = std::async(std::launch::async, [&] { return product.c.map()(0, 0); });
  CHECK(eventually([&] { return error_of([&] { product.c.migrate(cq::pinned(context)); }).has_value(); }));
  check_rejected({"gemm", "mapped"}, [&] { product.multiply(context); });
  hold.release();
  CHECK(mapped.get() == 20);
}

TEST_CASE("a loop of temporaries and migrations does not fill memory") {
  constexpr Index limit = 4 << 20;
  const cq::Context context({.devices = "pocl", .memory_limit = limit});
  const strict::Provoke slowed({.slowdowns = {{.delay = 1ms}}});
  const auto mean = filled(cq::pinned(context), 128, 128, 1.0F / 128);
  auto x = filled(context.device(0), 128, 128, 1.0F);
  for (int step = 0; step < 100; ++step) {
    const cq::Matrix<float> next(context.device(0), 128, 128);
    cq::gemm(context, mean, x, next);
    x = next;
  }
  for (int step = 0; step < 200; ++step) {
    cq::gemm(context, 0, mean, mean, -1, x);
    x.migrate(step % 2 == 0 ? cq::spread(context) : context.device(0));
  }
  CHECK(all_equal(x, 1));
  CHECK(context.statistics().devices[0].peak_bytes < limit / 2);
}

TEST_CASE("devices work side by side even when enqueues block") {
  const cq::Context context = warm_context();
  const Ones product(cq::pinned(context), 64);
  const strict::Provoke blocking({.blocking = true});
  strict::Hold hold;
  product.multiply(cq::Stream(context, {.split = cq::Split::always}));
  CHECK(hold.wait_until_holding(2));
  hold.release();
  CHECK(product.is_right());
}

TEST_CASE("the next panel is fetched while a kernel runs") {
  const cq::Context context = warm_context();
  const Ones product(cq::pinned(context), 64);
  const Index before = context.statistics().uploaded_bytes;
  strict::Hold hold;
  product.multiply(cq::Stream(context, {.devices = {context.device(1)}, .tile = 16}));
  REQUIRE(hold.wait_until_holding());
  constexpr Index panel = Index{16} * 16 * 4;  // the first pair is one replica, since a is b
  CHECK(eventually([&] { return context.statistics().uploaded_bytes >= before + 3 * panel; }));
  hold.release();
  CHECK(product.is_right());
}

TEST_CASE("a slow device changes no result") {
  const cq::Context context = warm_context();
  Random random(60);
  for (const cq::Device& slow : context.devices()) {
    const strict::Provoke slowed(
        {.slowdowns = {{{.device = slow.native_device()}, strict::Work::all, 3, 300us}}});
    const ProductCase test{60, 50, 40, {cq::spread(context), context.device(1), context.device(0)}, {}, 1, 1};
    CHECK(run_guarded<float>(cq::Stream(context, {.split = cq::Split::always, .tile = 20}), test, random) ==
          "");
  }
}

TEST_CASE("a call blocks at the limit of queued work") {
  const cq::Context context = warm_context();
  const Ones product(context.device(0), 4);
  strict::Hold hold;
  std::atomic<int> calls = 0;
  auto caller = std::async(std::launch::async, [&] {
    for (; calls < 1500; ++calls) product.multiply(context);
  });
  CHECK(eventually([&] { return calls == 1024; }));
  CHECK(caller.wait_for(50ms) == std::future_status::timeout);
  CHECK(calls == 1024);
  hold.release();
  caller.get();
  CHECK(product.is_right());
}

TEST_CASE("100,000 calls with no wait keep memory and events flat") {
  const cq::Context context = warm_context();
  const auto one = filled(context.device(0), 1, 1, 1.0F);
  const cq::Matrix<float> count(context.device(0), 1, 1);
  // The depth of the queue wanders below its limit, so both samples are taken with it full.
  const auto heap_when_full = [&] {
    context.wait();
    const strict::Hold hold;
    for (int call = 0; call < 1000; ++call) cq::gemm(context, 1, one, one, 1, count);
    return heap_in_use();
  };
  Index early = 0;
  Index most_events = 0;
  const Index calls = full_or_light(100'000, 5'000);
  for (Index call = 0; call < calls; ++call) {
    if (call == calls / 10) early = heap_when_full();
    cq::gemm(context, 1, one, one, 1, count);
    if (call % 100 == 0) most_events = std::max(most_events, strict::live_objects().events);
  }
  CHECK(heap_when_full() <= early + early / 10);
  CHECK(most_events < 1100);
  CHECK(all_equal(count, static_cast<float>(calls + 2000)));
}

TEST_CASE("creating and dropping contexts leaks nothing") {
  const strict::LiveObjects before = strict::live_objects();
  for (int round = 0; round < 5; ++round) {
    const cq::Context context({.devices = "pocl/2", .isolate = round % 2 == 0});
    Ones(cq::pinned(context), 30).multiply(cq::Stream(context, {.split = cq::Split::always}));
  }
  CHECK(strict::live_objects() == before);

  const Index heap = heap_in_use();
  for (int round = 0; round < 200; ++round)
    CHECK(all_equal(filled(cq::Context({.devices = "pocl/2"}).device(1), 9, 9, 1.0), 1));
  CHECK(heap_in_use() - heap < 64 << 10);
}

TEST_SUITE_END();

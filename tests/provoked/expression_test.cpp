// Expressions while the driver fails.
#include "strict.hpp"
#include "support/rig.hpp"

TEST_SUITE_BEGIN("provoked");

TEST_CASE("an expression in place, and its sum, survive a lack of memory in any one command") {
  const cq::Context context({.devices = "pocl/2"});
  const auto program = [&] {
    const auto a = filled(context.device(0), 20, 20, 1.0F);
    const auto b = filled(cq::spread(context), 20, 20, 2.0F);
    cq::evaluate(context, a.array() + 3 * b.t().array() * b.col(0).array(), a);
    cq::evaluate(context, b.array() + 1 * a.array() * a.col(0).array(), b);
    return cq::sum(context, b.array());
  };
  REQUIRE(program() == 400 * 171);
  using enum strict::Call;
  bool reached = true;
  for (Index nth = 1; reached; ++nth) {
    const strict::Fault fault(
        {.nth = nth, .status = -4, .calls = {create_buffer, read, write, copy, fill, migrate, launch}});
    CAPTURE(nth);
    CHECK(program() == 400 * 171);
    reached = fault.reached();
  }
}

TEST_CASE("an expression with other numbers, shapes and views builds nothing") {
  const cq::Context context({.devices = "pocl"});
  const auto run = [&](Index size, float factor, bool is_transposed) {
    const auto a = filled(context.device(0), size, size, 1.0F);
    const auto b = filled(context.device(0), size, size, 2.0F);
    cq::evaluate(context, a.array() + factor * (is_transposed ? b.t() : b).array() * b.col(0).array(), a);
    CHECK(all_equal(a, 1 + 4 * factor));
  };
  run(3, 2, false);
  const Index builds = strict::calls(strict::Call::build);
  run(70, -5, true);
  CHECK(strict::calls(strict::Call::build) == builds);
}

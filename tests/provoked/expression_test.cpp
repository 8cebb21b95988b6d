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

TEST_CASE("an expression's launches grow with the panels, and not with pairs of panels") {
  const cq::Context context({.devices = "pocl/2"});
  constexpr Index n = 200, panels = n / 4;
  const cq::Placement by_cols = cq::spread(context, {.block = 4});
  const cq::Placement by_rows = cq::spread(context, {.axis = cq::Axis::rows, .block = 4});
  const auto check_launches = [&](const std::function<void()>& work) {
    const Index before = context.statistics().launches;
    work();
    context.wait();
    CHECK(context.statistics().launches - before < 6 * panels);
  };
  const cq::Vector<float> v(by_cols, n);
  const cq::Matrix<float> k(by_cols, n, n);
  cq::evaluate(context, cq::cast<float>(cq::row_index(n)), v);
  const auto differences = v.array() - v.as_matrix().t().array();
  check_launches([&] { cq::evaluate(context, differences, k); });
  CHECK(k.block(150, 7, 1, 1).read()[0] == 143);
  check_launches([&] { CHECK(cq::maximum(context, differences) == n - 1); });

  const cq::Batch<float> from(by_rows, n, n / 2, 2), to(k, 2);
  for (Index member = 0; member < 2; ++member)
    cq::copy(context, filled<float>(context.device(0), n, n / 2, member == 0 ? 1 : 5), from[member]);
  check_launches([&] { cq::evaluate(context, from.array() + 1, to); });
  CHECK(all_equal(to[0], 2));
  CHECK(all_equal(to[1], 6));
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

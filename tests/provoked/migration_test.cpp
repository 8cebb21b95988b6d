// Drivers whose migration loses its contents, or puts off the copy.
#include "strict.hpp"
#include "support/guarded.hpp"

namespace {

// Copies a matrix of ones from the first device to the second.
void check_copy_across(const cq::Context& context, Index n) {
  CHECK(all_equal(filled(context.device(0), n, n, 1.0F).clone(context.device(1)), 1));
}

}  // namespace

TEST_SUITE_BEGIN("twins");

TEST_CASE("a migration that loses its contents gives way to staging") {
  const strict::Provoke rusticl({.poses = {{.device = 0, .driver = strict::Driver::old_rusticl},
                                           {.device = 1, .driver = strict::Driver::old_rusticl}}});
  for (const cq::Route route : {cq::Route::automatic, cq::Route::migrate}) {
    const cq::Context context({.devices = "0,1", .route = route, .isolate = false});
    check_copy_across(context, 1024);
    Random random(52);
    const cq::Device home = context.device(0);
    CHECK(run_guarded<float>(cq::Stream(context, {.split = cq::Split::always, .tile = 32}),
                             {75, 91, 53, {home, home, home}, {}, 2, 3}, random) == "");
    CHECK(context.statistics().migrated_bytes == 0);
  }
}

TEST_CASE("migration is checked once for a pair of devices") {
  const cq::Context context({.devices = "0,1"});
  const auto migrations_of_a_copy = [&] {
    const Index before = strict::calls(strict::Call::migrate);
    check_copy_across(context, 8);
    return strict::calls(strict::Call::migrate) - before;
  };
  CHECK(migrations_of_a_copy() == 4);
  CHECK(migrations_of_a_copy() == 2);
  CHECK(context.statistics().staged_bytes == 0);
}

TEST_CASE("a route is timed up to the first use of what it moved") {
  const auto migrated_bytes = [](strict::Work slowed) {
    const strict::Provoke rocm({.poses = {{.driver = strict::Driver::rocm}},
                                .slowdowns = {{.work = slowed, .delay = std::chrono::milliseconds(200)}}});
    const cq::Context context({.devices = "0,1"});
    check_copy_across(context, 1024);
    return context.statistics().migrated_bytes;
  };
  CHECK(migrated_bytes(strict::Work::migrations) == 0);
  // Up to the first use, a migration then takes two slow commands, and staging three.
  CHECK(migrated_bytes(strict::Work::transfers) == 4 << 20);
}

TEST_SUITE_END();

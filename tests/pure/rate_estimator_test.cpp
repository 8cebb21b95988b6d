#include "runtime/rate_estimator.hpp"

#include "support/rig.hpp"

TEST_SUITE_BEGIN("pure");

TEST_CASE("a rate comes only from launches whose start and end are both known") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator pace;
  const auto first = pace.queued(type, 100, 1);
  const auto second = pace.queued(type, 100, 1.1);
  const auto third = pace.queued(type, 100, 1.2);
  const auto fourth = pace.queued(type, 50, 1.3);
  pace.awaited(first, 3, 3);  // it had ended long before
  pace.awaited(second, 3, 4);
  CHECK_FALSE(pace.flops_per_second(type, 4));
  pace.awaited(third, 4, 6);
  CHECK(pace.flops_per_second(type, 6) == 50);
  CHECK_FALSE(pace.flops_per_second(cq::detail::ElementType::float32, 6));

  pace.awaited(fourth, 6, 11);
  CHECK(pace.flops_per_second(type, 11).value() == doctest::Approx(10));
  CHECK_FALSE(pace.flops_per_second(type, 100));
}

TEST_CASE("a slow call into the driver after a long build is not taken for the end of a launch") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator pace;
  pace.awaited(pace.queued(type, 100, 1), 1.8, 1.8002);
  CHECK_FALSE(pace.flops_per_second(type, 2));
}

TEST_CASE("a rate is forgotten when an untimed launch proves it far too low") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator pace;
  pace.awaited(pace.queued(type, 100, 1), 1, 11);
  pace.awaited(pace.queued(type, 100, 11), 31, 31);
  CHECK(pace.flops_per_second(type, 31) == 10);
  pace.awaited(pace.queued(type, 100, 31), 33, 33);
  CHECK_FALSE(pace.flops_per_second(type, 33));
}

TEST_CASE("launches that cannot be timed still prove a least rate, for a minute") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator pace;
  CHECK(pace.least_flops_per_second(type, 1) == 0);
  pace.awaited(pace.queued(type, 100, 1), 3, 3);
  pace.awaited(pace.queued(type, 100, 3), 8, 8);
  CHECK_FALSE(pace.flops_per_second(type, 8));
  CHECK(pace.least_flops_per_second(type, 8) == 50);
  CHECK(pace.least_flops_per_second(cq::detail::ElementType::float32, 8) == 0);
  CHECK(pace.least_flops_per_second(type, 70) == 0);
  pace.awaited(pace.queued(type, 100, 70), 80, 80);
  CHECK(pace.least_flops_per_second(type, 80) == 10);
}

TEST_CASE("a link's rate is the best of several large transfers") {
  cq::detail::RateEstimator pace;
  pace.moved(100, 1e-12);
  pace.moved(1 << 24, 4);
  pace.moved(1 << 24, 2);
  CHECK_FALSE(pace.link_bytes_per_second());
  pace.moved(1 << 24, 8);
  CHECK(pace.link_bytes_per_second() == 1 << 23);
}

TEST_SUITE_END();

#include "runtime/rate_estimator.hpp"

#include "support/rig.hpp"

TEST_SUITE_BEGIN("pure");

TEST_CASE("a rate comes only from launches whose start and end are both known") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator rates;
  const auto first = rates.queued(type, 100, 1);
  const auto second = rates.queued(type, 100, 1.1);
  const auto third = rates.queued(type, 100, 1.2);
  const auto fourth = rates.queued(type, 50, 1.3);
  rates.awaited(first, 3, 3);  // it had ended long before
  rates.awaited(second, 3, 4);
  CHECK_FALSE(rates.flops_per_second(type, 4));
  rates.awaited(third, 4, 6);
  CHECK(rates.flops_per_second(type, 6) == 50);
  CHECK_FALSE(rates.flops_per_second(cq::detail::ElementType::float32, 6));

  rates.awaited(fourth, 6, 11);
  CHECK(rates.flops_per_second(type, 11).value() == doctest::Approx(10));
  CHECK_FALSE(rates.flops_per_second(type, 100));
}

TEST_CASE("a slow call into the driver after a long build is not taken for the end of a launch") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator rates;
  rates.awaited(rates.queued(type, 100, 1), 1.8, 1.8002);
  CHECK_FALSE(rates.flops_per_second(type, 2));
}

TEST_CASE("a rate is forgotten when an untimed launch proves it far too low") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator rates;
  rates.awaited(rates.queued(type, 100, 1), 1, 11);
  rates.awaited(rates.queued(type, 100, 11), 31, 31);
  CHECK(rates.flops_per_second(type, 31) == 10);
  rates.awaited(rates.queued(type, 100, 31), 33, 33);
  CHECK_FALSE(rates.flops_per_second(type, 33));
}

TEST_CASE("launches that cannot be timed still prove a least rate, for a minute") {
  constexpr auto type = cq::detail::ElementType::float64;
  cq::detail::RateEstimator rates;
  CHECK(rates.least_flops_per_second(type, 1) == 0);
  rates.awaited(rates.queued(type, 100, 1), 3, 3);
  rates.awaited(rates.queued(type, 100, 3), 8, 8);
  CHECK_FALSE(rates.flops_per_second(type, 8));
  CHECK(rates.least_flops_per_second(type, 8) == 50);
  CHECK(rates.least_flops_per_second(cq::detail::ElementType::float32, 8) == 0);
  CHECK(rates.least_flops_per_second(type, 70) == 0);
  rates.awaited(rates.queued(type, 100, 70), 80, 80);
  CHECK(rates.least_flops_per_second(type, 80) == 10);
}

TEST_CASE("a link's rate is the best of several large transfers") {
  cq::detail::RateEstimator rates;
  rates.moved(100, 1e-12);
  rates.moved(1 << 24, 4);
  rates.moved(1 << 24, 2);
  CHECK_FALSE(rates.link_bytes_per_second());
  rates.moved(1 << 24, 8);
  CHECK(rates.link_bytes_per_second() == 1 << 23);
}

TEST_SUITE_END();

#include <cmath>

#include "support/rig.hpp"

TEST_CASE_TEMPLATE("16-bit values survive a round trip, and ties round to even" * doctest::test_suite("pure"),
                   T, cq::half, cq::bfloat16) {
  const auto value = [](int bits) {
    return static_cast<float>(std::bit_cast<T>(static_cast<std::uint16_t>(bits)));
  };
  const auto bits_of = [](float number) { return int{std::bit_cast<std::uint16_t>(T(number))}; };
  int wrong = 0;
  for (int bits = 0; std::isfinite(value(bits + 1)); ++bits) {
    const float middle = value(bits) + (value(bits + 1) - value(bits)) / 2;
    wrong += static_cast<int>(bits_of(value(bits)) != bits || bits_of(-value(bits)) != (bits | 0x8000) ||
                              bits_of(middle) != bits + bits % 2 ||
                              bits_of(std::nextafter(middle, 0.0F)) != bits ||
                              bits_of(std::nextafter(middle, INFINITY)) != bits + 1);
  }
  CHECK(wrong == 0);
  CHECK(bits_of(1) == (std::is_same_v<T, cq::half> ? 0x3c00 : 0x3f80));
  CHECK(std::isinf(T(3.4e38F)));
  CHECK(std::isnan(T(NAN)));
}

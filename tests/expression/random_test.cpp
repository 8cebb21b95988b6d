// uniform and normal.
#include <cmath>
#include <numeric>

#include "expression/columns.hpp"

namespace {

using PhiloxWords = std::array<std::uint32_t, 4>;

PhiloxWords philox(PhiloxWords words, std::uint64_t seed) {
  auto low = static_cast<std::uint32_t>(seed);
  auto high = static_cast<std::uint32_t>(seed >> 32);
  for (int turn = 0; turn < 10; ++turn, low += 0x9e3779b9, high += 0xbb67ae85) {
    const std::uint64_t first = std::uint64_t{0xd2511f53} * words[0];
    const std::uint64_t second = std::uint64_t{0xcd9e8d57} * words[2];
    words = {static_cast<std::uint32_t>(second >> 32) ^ words[1] ^ low, static_cast<std::uint32_t>(second),
             static_cast<std::uint32_t>(first >> 32) ^ words[3] ^ high, static_cast<std::uint32_t>(first)};
  }
  return words;
}

template <class T>
T expected_uniform(Index row, Index col, std::uint64_t seed) {
  const PhiloxWords words =
      philox({static_cast<std::uint32_t>(row), 0, static_cast<std::uint32_t>(col), 0}, seed);
  const int digits = std::is_same_v<T, cq::half> ? 11 : std::numeric_limits<cq::detail::Real<T>>::digits;
  const auto fraction = [&](std::size_t first) {
    return std::ldexp(
        static_cast<double>((std::uint64_t{words[first]} << 32 | words[first + 1]) >> (64 - digits)),
        -digits);
  };
  return narrow<T>(Value(fraction(0), fraction(2)));
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: uniform values follow from the seed and the position, on any placement", T,
                   float, std::complex<double>, cq::half) {
  // The generator's published answer for a counter and a key of 0.
  REQUIRE(philox({}, 0) == PhiloxWords{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  Random random(172);
  for (const cq::Placement& home : placements_of(shared_context())) {
    const Index rows = random.between(1, full_or_light(90, 30));
    const Index cols = random.between(1, full_or_light(60, 20));
    const auto seed = static_cast<std::uint64_t>(random.between(0, Index{1} << 62)) * 3;
    const Guarded<T> out(home, rows, cols, static_cast<Orientation>(random.between(0, 2)), 1);
    cq::evaluate(shared_context(), cq::uniform<T>(rows, cols, seed), out.view.matrix);
    for (Index at = 0; at < rows * cols; ++at)
      out.view.model.set(at % rows, at / rows,
                         widen(std::vector{expected_uniform<T>(at % rows, at / rows, seed)})[0]);
    CHECK(out.whole.mismatch() == "");
  }
}

TEST_CASE_TEMPLATE("normal values have the moments of the normal distribution", T, float,
                   std::complex<double>) {
  const cq::Context& context = shared_context();
  const Index n = full_or_light(400, 100);
  const auto draw = [&](const cq::Placement& home, Index rows, std::uint64_t seed) {
    const cq::Matrix<T> out(home, rows, n);
    cq::evaluate(context, cq::normal<T>(rows, n, seed), out);
    return widen(out.block(0, 0, n, n).read());
  };
  const std::vector<Value> values = draw(context.device(0), n, 1);
  const std::vector<Value> others = draw(context.device(0), n, 2);
  // Unlike devices round their logarithms and cosines differently.
  const double rounding = has_equal_devices(context) ? 0 : 8 * Draw<T>::bound(0);
  CHECK(deviation(draw(cq::spread(context, {.axis = cq::Axis::rows, .block = 33}), n + 5, 1), values,
                  rounding) == "");

  // Each of these is within 5 standard errors of its expectation.
  const auto check_mean = [&](Value expected, double variance, auto term) {
    Value sum = 0;
    for (std::size_t at = 0; at < values.size(); ++at) sum += term(at);
    CHECK(std::abs(sum / static_cast<double>(n * n) - expected) <
          5 * std::sqrt(variance) / static_cast<double>(n));
  };
  check_mean(0, 1, [&](std::size_t at) { return values[at]; });
  check_mean(1, 2, [&](std::size_t at) { return std::norm(values[at]); });
  check_mean(is_complex<T> ? 0 : 1, 2, [&](std::size_t at) { return values[at] * values[at]; });
  check_mean(is_complex<T> ? 2 : 3, 96, [&](std::size_t at) { return std::pow(std::norm(values[at]), 2); });
  check_mean(0, 1, [&](std::size_t at) { return values[at] * others[at]; });
  for (const Index distance : {Index{1}, n})
    check_mean(0, 1, [&](std::size_t at) {
      return values[at] * values[(at + static_cast<std::size_t>(distance)) % values.size()];
    });
}

// Fits a cubic to noisy points by least squares.
#include <array>
#include <clquilt/clquilt.hpp>
#include <cmath>
#include <iostream>
#include <random>
#include <vector>

namespace cq = clquilt;

int main() {
  constexpr std::int64_t points = 20000;
  constexpr std::array truth{0.5, -2.0, 0.0, 3.0};
  std::mt19937 engine(1);
  std::uniform_real_distribution<double> uniform(-1, 1);

  std::vector<double> powers;  // a row for each point
  std::vector<double> heights;
  for (std::int64_t i = 0; i < points; ++i) {
    const double x = uniform(engine);
    double height = 0.01 * uniform(engine);
    for (double power = 1; const double coefficient : truth) {
      powers.push_back(power);
      height += coefficient * power;
      power *= x;
    }
    heights.push_back(height);
  }

  const cq::Context ctx;
  const auto a = cq::borrow(powers.data(), points, std::ssize(truth), {.layout = cq::Layout::row_major});
  const std::vector<double> fitted = cq::least_squares(ctx, a, cq::borrow(heights)).read();

  bool is_close = true;
  for (std::size_t i = 0; i < truth.size(); ++i) {
    std::cout << "x^" << i << ": " << fitted[i] << '\n';
    is_close = is_close && std::abs(fitted[i] - truth[i]) < 2e-3;
  }
  return is_close ? 0 : 1;
}

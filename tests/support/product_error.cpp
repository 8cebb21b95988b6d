#include "support/product_error.hpp"

#include <cmath>

double largest_relative_error(const ProductValues& product, const std::vector<Value>& result, Index step) {
  using Wide = std::complex<long double>;
  const auto at = [](const std::vector<Value>& values, Index index) {
    return values[static_cast<std::size_t>(index)];
  };
  const auto size = [](Value x) { return x.imag() == 0 ? std::abs(x.real()) : std::abs(x); };
  double largest = 0;
  for (Index i = 0; i < product.m; i += step) {
    for (Index j = 0; j < product.n; j += step) {
      long double re = 0, im = 0, scale = 0;
      for (Index term = 0; term < product.k; ++term) {
        const Value a = at(product.a, i + term * product.m), b = at(product.b, term + j * product.k);
        const Wide x = a, y = b;
        re += x.real() * y.real() - x.imag() * y.imag();
        im += x.real() * y.imag() + x.imag() * y.real();
        scale += static_cast<long double>(size(a)) * size(b);
      }
      const Wide old = product.c.empty() ? 0 : Wide(product.beta) * Wide(at(product.c, i + j * product.m));
      const long double error =
          std::abs(Wide(product.alpha) * Wide(re, im) + old - Wide(at(result, i + j * product.m)));
      if (!std::isfinite(error)) return HUGE_VAL;
      if (error > 0)
        largest =
            std::max(largest, static_cast<double>(error / (std::abs(product.alpha) * scale + std::abs(old))));
    }
  }
  return largest;
}

std::vector<Value> random_data(Random& random, Data data, Index rows, Index cols, bool complex) {
  const auto draw = [&] {
    // The division fills the low bits of small values.
    const double x = random.real() / 1.0001;
    if (data != Data::log_normal) return data == Data::positive ? std::abs(x) : x;
    const double radius = std::sqrt(-2 * std::log((1 - random.real()) / 2));
    return x * std::exp(2 * radius * std::cos(M_PI * random.real()));
  };
  std::vector<Value> values;
  for (Index col = 0; col < cols; ++col) {
    for (Index row = 0; row < rows; ++row) {
      const double decades = 30 * static_cast<double>(row) / static_cast<double>(rows) - 15;
      const double scale = data == Data::scaled_rows               ? std::pow(10, decades)
                           : data == Data::triangular && row < col ? 0
                                                                   : 1;
      values.push_back(scale * Value{draw(), complex ? draw() : 0});
    }
  }
  return values;
}

// What the tests of Math::emulated share.
#pragma once

#include <limits>

#include "support/product_error.hpp"

#define EMULATED_TYPES float, double, std::complex<float>, std::complex<double>

template <class T>
inline constexpr double unit_roundoff = std::numeric_limits<decltype(std::abs(T()))>::epsilon() / 2;

inline cq::Stream stream_with(cq::Math math, const cq::Context& context = shared_context()) {
  return cq::Stream(context, {.devices = {context.device(0)}, .math = math});
}

// What `work` adds to the counts of all devices.
inline cq::EmulationStatistics counts_of(const std::function<void()>& work,
                                         const cq::Context& context = shared_context()) {
  using Counts = cq::EmulationStatistics;
  Counts counts;
  const auto add = [&](double sign) {
    context.wait();
    for (const cq::DeviceStatistics& device : context.statistics().devices) {
      for (const auto count : {&Counts::emulated, &Counts::no_gain, &Counts::no_memory, &Counts::unproven,
                               &Counts::out_of_range})
        counts.*count += sign * device.emulation.*count;
    }
  };
  add(-1);
  work();
  add(1);
  return counts;
}

struct Outcome {
  std::vector<Value> c;
  cq::EmulationStatistics counts;
  double emulated_part;
};

// Rounds the inputs to T first, in place.
template <class T>
Outcome multiply(ProductValues& product, cq::Math math = cq::Math::emulated,
                 const cq::Context& context = shared_context()) {
  const auto placed = [&](std::vector<Value>& values, Index rows, Index cols) {
    cq::Matrix<T> matrix(context.device(0), rows, cols);
    const std::vector<T> rounded = narrow<T>(values);
    if (!values.empty()) matrix.write(rounded);
    values = widen(rounded);
    return matrix;
  };
  const auto a = placed(product.a, product.m, product.k), b = placed(product.b, product.k, product.n),
             c = placed(product.c, product.m, product.n);
  const T alpha = narrow<T>(product.alpha), beta = narrow<T>(product.beta);
  product.alpha = alpha;
  product.beta = beta;
  const auto counts = counts_of([&] { cq::gemm(stream_with(math, context), alpha, a, b, beta, c); }, context);
  const auto flops = static_cast<double>(product.m * product.n * product.k * (is_complex<T> ? 8 : 2));
  return {widen(c.read()), counts, counts.emulated / flops};
}

template <class T>
ProductValues random_product(Random& random, Data data, Index m, Index n, Index k) {
  return {m, n, k, random_data(random, data, m, k, is_complex<T>),
          random_data(random, data == Data::scaled_rows ? Data::uniform : data, k, n, is_complex<T>)};
}

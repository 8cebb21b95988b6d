// Checks a product in the time that it takes to read it: c x against a (b x) for a random x, which every
// element takes part in, and a sample of elements against dot products in extended precision.
#pragma once

#include "common/workload.hpp"

#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace bench {

struct CheckResult {
  double relative_error = 0;  ///< Over the sampled elements, in the 2-norm.
  double largest_error = 0;   ///< Of a sampled element, in units of u |a| |b|.
  std::string fault{};        ///< Empty when the result is right.
};

/// A sum, with the size of its terms, which is what its rounding errors scale with.
template <class Real>
struct WeightedSum {
  std::complex<Real> value;
  double weight = 0;  ///< The sum of the terms' squares for random inputs, and of their magnitudes otherwise.
};

class Checker {
 public:
  /// Does the work on the inputs once. The workload must outlive the checker.
  explicit Checker(const Workload& workload);

  /// Judges what workload.c holds now. Whatever lies outside the view must still be poison.
  CheckResult check() const;

 private:
  struct Sample {
    std::int64_t matrix = 0;
    std::int64_t row = 0;
    std::int64_t col = 0;
    WeightedSum<long double> exact{};
    double magnitude = 0;  ///< Its element of |a| |b|.
  };

  void take_samples();
  CheckResult check_samples() const;
  std::string check_rows() const;

  const Workload& workload_;
  std::vector<WeightedSum<double>> probe_;     // x
  std::vector<WeightedSum<double>> expected_;  // a (b x)
  std::vector<Sample> samples_;
};

}  // namespace bench

#pragma once

#include "check.hpp"
#include "stopwatch.hpp"

#include <clquilt/context.hpp>

namespace bench {

struct Latency {
  clquilt::DeviceInfo device;
  double context_seconds = 0;     ///< Making the Context, which loads the drivers.
  double first_call_seconds = 0;  ///< The first product and its wait, which builds or loads the kernels.
  Timings product{};              ///< A float product of 32 x 32 x 32 and its wait.
  Timings launch{};               ///< A launch of an empty kernel and clFinish.
  Verdict verdict{};

  /// The product's cost as a multiple of the launch's.
  double ratio() const { return product.median() / launch.median(); }
};

/// Measures on the first of the selected devices.
Latency measure_latency(const clquilt::ContextOptions& options);

}  // namespace bench

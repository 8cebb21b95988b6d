// The expressions that are timed, each with its check against the host.
#pragma once

#include "common/product_check.hpp"
#include "common/type.hpp"

#include <clquilt/device.hpp>

#include <functional>
#include <string_view>
#include <vector>

namespace bench {

struct ExpressionCase {
  std::string_view name;
  int matrices;                        ///< How many it reads or writes.
  std::function<void()> enqueue;       ///< One call, on the device's own stream.
  std::function<CheckResult()> check;  ///< Of the last call's result.
};

/// On random n x n matrices of a real type. The first is a + 2 * b * c.
std::vector<ExpressionCase> expression_cases(const clquilt::Device& device, Type type, std::int64_t n);
/// The axpy of such matrices, in float for a 16-bit type.
std::function<void()> axpy_call(const clquilt::Device& device, Type type, std::int64_t n);

}  // namespace bench

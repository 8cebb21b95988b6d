#include "check/example.hpp"

#include "common/workload.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bench {

ExampleOperand input(HostMatrix values) { return {std::move(values)}; }

ExampleOperand updated(HostMatrix before, HostMatrix after) { return {std::move(before), std::move(after)}; }

ExampleOperand output(HostMatrix after) { return {constant(after.rows, after.cols, -99), std::move(after)}; }

std::string find_wrong_element(const Example& example, const FoundOperand& found) {
  const ExampleOperand& operand = example.operands.at(found.position);
  const HostMatrix& expected = operand.after ? *operand.after : operand.before;
  if (found.values.rows != expected.rows || found.values.cols != expected.cols) {
    return fmt::format("operand {} is {} x {}, but should be {} x {}", found.position + 1, found.values.rows,
                       found.values.cols, expected.rows, expected.cols);
  }
  // The examples are well conditioned, so one limit serves them all.
  const TypeFacts& type = facts(found.type);
  const double relative = 256 * facts(type.sum).roundoff + 2 * type.roundoff + 4 * example.input_roundoff;
  const double limit = relative * largest_element(expected);
  for (std::int64_t col = 0; col < expected.cols; ++col) {
    for (std::int64_t row = 0; row < expected.rows; ++row) {
      const Complex deviation = found.values(row, col) - expected(row, col);
      if (std::norm(deviation) <= limit * limit) continue;
      return fmt::format("element ({}, {}) of operand {} is off by {:.3g}, and rounding explains {:.3g}", row,
                         col, found.position + 1, std::abs(deviation), limit);
    }
  }
  return {};
}

Complex example_alpha(Type type) { return {0.75, facts(type).parts == 2 ? -0.5 : 0}; }

Complex example_beta(Type type) { return {-1.5, facts(type).parts == 2 ? 0.25 : 0}; }

HostMatrix Inputs::random(std::int64_t rows, std::int64_t cols) {
  return with_type(type_, [&]<class T>(T) {
    return HostMatrix::from(rows, cols, [&](std::int64_t, std::int64_t) {
      draws_ += 2;
      return to_complex(from_complex<T>({random_number(draws_), random_number(draws_ + 1)}));
    });
  });
}

HostMatrix Inputs::positive(std::int64_t rows) {
  HostMatrix values = random(rows) + constant(rows, 1, 2);
  with_type(type_, [&]<class T>(T) {
    for (Complex& value : values.elements) value = to_complex(from_complex<T>(value));
  });
  return values;
}

HostMatrix Inputs::well_conditioned(std::int64_t rows, std::int64_t cols) {
  return identity(rows, cols) + 0.4 / std::sqrt(static_cast<double>(rows)) * random(rows, cols);
}

}  // namespace bench

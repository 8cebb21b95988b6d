// One call of a routine: its operands, and what they must hold afterwards.
#pragma once

#include "check/host_matrix.hpp"
#include "common/type.hpp"

#include <optional>
#include <string>

namespace bench {

struct ExampleOperand {
  HostMatrix before;
  std::optional<HostMatrix> after{};  ///< Empty for an input, which must stay as it was.
};

ExampleOperand input(HostMatrix values);
ExampleOperand updated(HostMatrix before, HostMatrix after);
/// It starts as a value that is not the result, and that a routine must overwrite.
ExampleOperand output(HostMatrix after);

struct Example {
  std::vector<ExampleOperand> operands;
  double input_roundoff = 0;  ///< By how much the routine may round its inputs, if it may.
};

/// An operand as it was read back.
struct FoundOperand {
  std::size_t position;  ///< In Example::operands.
  Type type;
  HostMatrix values;
};

/// Describes the first element that rounding cannot explain. Empty if there is none.
std::string find_wrong_element(const Example& example, const FoundOperand& found);

/// alpha and beta of every example. They are exact in every type.
Complex example_alpha(Type type);
Complex example_beta(Type type);

/// Seeded inputs for one element type.
class Inputs {
 public:
  explicit Inputs(Type type) : alpha(example_alpha(type)), beta(example_beta(type)), type_(type) {}

  /// Each part is uniform in [-1, 1], and exact in the type.
  HostMatrix random(std::int64_t rows, std::int64_t cols = 1);
  /// Real parts in [1, 3], so that sums of them do not cancel and quotients stay small.
  HostMatrix positive(std::int64_t rows);
  /// Dense, and near enough to the identity that it and its triangles have condition numbers below 5.
  HostMatrix well_conditioned(std::int64_t rows, std::int64_t cols);

  const Complex alpha;
  const Complex beta;

 private:
  Type type_;
  std::uint64_t draws_ = 0;
};

}  // namespace bench

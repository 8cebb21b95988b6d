// The checks of a factorization's arguments, and of its result.
#pragma once

#include "execute/call.hpp"

namespace clquilt::detail {

void check_square(const Call& call, const Operand& a);
// Throws unless the vector, of pivots or tau, has an element for each column that a's factorization takes.
void check_one_per_step(const Call& call, const Operand& vector, const Operand& a);
// A step that fails, and so leaves `result` invalid, if a pivot is no row.
void check_pivots(Sequence& run, const Operand& pivots, const Operand& result);

// Writes the number of the first failing column, plus 1, or else 0 to `info`. The kernels never stop early,
// so that column is found afterwards, from one value for each. A value fails if it is not finite, and if it
// is at most `least`, or with no `least` if it is 0. If `result` holds no valid result, neither will `info`.
void find_failure(Sequence& run, const Operand& values, std::optional<double> least, const Operand& result,
                  const Operand& info);

// Where a call's failing column goes: to the user's `info`, or else into an exception.
class Info {
 public:
  Info(Call& call, const View* info);

  const Operand& operand() const { return operand_; }
  // Once the steps have run: the failing column, or -1. With the user's `info` it is always -1.
  std::int64_t failing_column() const { return static_cast<std::int64_t>(on_host_.get(0, 0).real()) - 1; }
  // After Call::run. In `cause`, {} {} stands for `line` and the failing column's number.
  void throw_if_failed(std::string_view cause, std::string_view line = "column") const;

 private:
  std::string_view routine_;
  HostValues on_host_{ElementType::int64, 2, 1};
  Operand operand_;
};

}  // namespace clquilt::detail

// Launches the kernels of expressions.
#pragma once

#include <span>

#include "kernels/batch/members.hpp"
#include "kernels/expression/formula.hpp"

namespace clquilt::detail {

// A formula on a part of its elements. Along each axis, an input has the part's extent or 1. If the outputs
// have a count of 0, a launch only has PoCL compile the kernels.
struct FormulaPart {
  const Formula& formula;
  Box box;
  std::span<const Members> inputs;
};

// `out` may be an input too.
void launch_evaluate(Launcher& launcher, const FormulaPart& part, const Members& out);

// Each output is a column, or with `per` a column for each member. Either may have no buffer. A mean divides
// by `divisor`.
struct ReductionOutputs {
  Members values;
  Members indices;
  std::int64_t divisor = 1;
};
void launch_reduction(Launcher& launcher, const FormulaPart& part, Reducer reducer, std::optional<Per> per,
                      const ReductionOutputs& outputs);

}  // namespace clquilt::detail

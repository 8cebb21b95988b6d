// The checks of a batch's pivots.
#pragma once

#include "execute/call.hpp"

namespace clquilt::detail {

// As a batch of columns. Throws unless there is one for each member of a, with a row for each of its steps.
BatchView pivots_for(const Call& call, const View& pivots, const Operand& a);

// Steps that fail, and so leave b without a result, if a pivot is no row. Pivots on a device come to the host
// only if a kernel has found such a one.
void check_member_pivots(Sequence& run, const Operand& batch, const Operand& b);

}  // namespace clquilt::detail

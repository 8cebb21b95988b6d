// The LU factorization as a step of other routines.
#pragma once

#include "kernels/factor/factors.hpp"
#include "routines/factor/panels.hpp"

namespace clquilt::detail {

// See Info::throw_if_failed.
inline constexpr std::string_view singular = "a is singular: the pivot of {} {} is 0";

Panels lu_panels(const Sequence& run, const Operand& a);
// A = P L U. Row 0 has the number `first` in the pivots.
void lu(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_pivots,
        std::int64_t first = 0);
// Exchanges each row i of a with row pivots[i] - first.
void exchange_rows(Sequence& run, const Operand& pivots, std::int64_t first, Order order, const Operand& a);

}  // namespace clquilt::detail

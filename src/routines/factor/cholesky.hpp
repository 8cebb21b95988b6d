// The Cholesky factorization as a step of other routines.
#pragma once

#include "routines/factor/panels.hpp"

namespace clquilt::detail {

inline const Band lower = Band::of(Uplo::lower);
// See Info::throw_if_failed.
inline constexpr std::string_view not_positive =
    "a is not positive definite: the pivot of {} {} is not positive";

Panels cholesky_panels(const Sequence& run, const Operand& a);
// A = L Lᴴ, for the first columns of a matrix.
void cholesky(Sequence& outer, const Panels& panels, const Operand& columns);

}  // namespace clquilt::detail

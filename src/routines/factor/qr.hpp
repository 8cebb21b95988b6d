// The QR factorization as a step of other routines.
#pragma once

#include "routines/factor/reflectors.hpp"

namespace clquilt::detail {

Panels qr_panels(const Sequence& run, const Operand& a);
void qr(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_tau);

}  // namespace clquilt::detail

// The LU factorization behind det and rcond. It is of a copy, times a power of two that keeps the factors
// away from overflow and underflow.
#pragma once

#include "execute/call.hpp"

namespace clquilt::detail {

class ScaledLu {
 public:
  // Both bring the largest element near 1. Scaling down may lose the smallest ones.
  enum class Scaling { only_up, up_or_down };

  // Takes the call's operand a, and throws unless it is square.
  ScaledLu(Call& call, const View& a, Scaling scaling);

  const Operand& a() const { return a_; }
  // The steps, for an a that is not empty.
  Workspace scaled_copy(Sequence& run);
  // Returns the pivots.
  static Workspace factor(Sequence& run, const Operand& scaled);

  // After Call::run. The largest modulus in a, or NaN if it holds one.
  double largest() const { return values_.get(0, 0).real(); }
  // The copy is a times 2 to this power.
  int exponent() const;

 private:
  Operand a_;
  Scaling scaling_;
  HostValues values_{real_type(a_.type), 2, 1};  // the largest modulus, and the scale
  Operand values_operand_;
};

}  // namespace clquilt::detail

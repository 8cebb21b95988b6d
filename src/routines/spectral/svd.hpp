// The singular value decomposition as a step of other routines.
#pragma once

#include <clquilt/spectral.hpp>

#include "routines/spectral/input.hpp"

namespace clquilt::detail {

// a = u diag(s) vᴴ. u and v are both empty, or each is thin or square.
struct SvdFactors {
  Operand u;
  Operand s;
  Operand v;
};

struct SvdCounts {
  std::int64_t left;
  std::int64_t values;
  std::int64_t right;
};
// Makes the call's results, with that many vectors and values.
SvdFactors new_svd_factors(Call& call, const SpectralInput& input, SvdCounts counts, Spectrum& result);

// A copy of a matrix, which its decomposition uses up.
class SvdInput {
 public:
  SvdInput(Sequence& run, const Operand& a, const Operand& near);

  // In the shape of a.
  Operand matrix() const { return is_wide_ ? tall_.h() : tall_(all); }
  // Decomposes the matrix as the returned scale leaves it. It is not empty.
  UnitScale decompose(Sequence& run, const SvdFactors& factors) const;

  // For a decomposition with this many columns in the larger of u and v, which may be none. The bytes count
  // the copy, the workspace and the factors.
  static double flops(const Operand& a, std::int64_t vectors);
  static double bytes(const Operand& a, std::int64_t vectors);

 private:
  bool is_wide_;
  Workspace tall_;
};

}  // namespace clquilt::detail

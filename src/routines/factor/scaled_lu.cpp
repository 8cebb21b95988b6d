#include "routines/factor/scaled_lu.hpp"

#include <cmath>

#include "routines/factor/info.hpp"
#include "routines/factor/lu.hpp"

namespace clquilt::detail {

ScaledLu::ScaledLu(Call& call, const View& a, Scaling scaling)
    : a_(call.input("a", a)), scaling_(scaling), values_operand_(call.output_on_host("scale", values_)) {
  check_square(call, a_);
  call.use_full_precision();
  call.avoid_full_devices(a_);
}

int ScaledLu::exponent() const {
  if (!(largest() > 0)) return 0;
  // The scale itself must be a normal number.
  const int bound = needs_double(a_.type) ? 1022 : 126;
  return -std::clamp(std::ilogb(largest()), -bound, scaling_ == Scaling::only_up ? 0 : bound);
}

Workspace ScaledLu::scaled_copy(Sequence& run) {
  Workspace scaled = run.workspace_like(a_);
  copy(run, a_, scaled);
  reduce(run, Reduction::largest_modulus, scaled, {}, values_operand_(Range{0, 1}));
  run.on_host({updates(values_operand_)},
              [this](Machine& /*machine*/) { values_.set(1, 0, std::ldexp(1.0, exponent())); });
  Coefficient scale(NAN);
  scale.element = values_operand_(Range{1, 2});
  multiply_by(run, scale, scaled);
  return scaled;
}

Workspace ScaledLu::factor(Sequence& run, const Operand& scaled) {
  Workspace pivots = run.workspace(scaled, ElementType::int64, scaled.rows(), 1);
  lu(run, lu_panels(run, scaled), scaled, pivots);
  return pivots;
}

}  // namespace clquilt::detail

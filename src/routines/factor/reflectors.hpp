// Householder reflectors, a panel at a time.
#pragma once

#include "kernels/factor/factors.hpp"
#include "routines/factor/panels.hpp"

namespace clquilt::detail {

// The product of some reflectors is Q = 1 - U M⁻ᴴ Vᴴ, and so Qᴴ = 1 - V M⁻¹ Uᴴ.
struct Reflectors {
  Operand v;  // their vectors, written out
  Operand u;  // those times their tau
  Operand m;  // a unit lower triangle, with that of Uᴴ V below its diagonal

  Reflectors part(Range rows, Range cols) const { return {v(rows, cols), u(rows, cols), m(cols, cols)}; }
};

// Workspace for the reflectors of a panel.
class ReflectorSpace : public Reflectors {
 public:
  ReflectorSpace() = default;
  // It has the size of the largest panel, `rows` x `cols`, so that later panels can reuse it.
  ReflectorSpace(Sequence& run, const Operand& near, const Operand& panel, std::int64_t rows,
                 std::int64_t cols);

 private:
  std::array<Workspace, 3> spaces_;
};

// For the reflectors in a, and for applying them to `cols` columns.
Panels reflector_panels(const Sequence& run, const Operand& a, std::int64_t cols, std::int64_t width);

// For applying the reflectors in a to c.
Panels panels_to_apply(const Sequence& run, const Operand& a, const Operand& c);

// Inside a device task: writes out the reflectors of a packed panel, whose diagonal starts at row `top`.
void write_out(Sequence& run, const Operand& panel, std::int64_t top, const Operand& tau,
               const Reflectors& to);
// Writes out the reflectors of a panel, into workspace of up to `most_rows` rows near an operand.
ReflectorSpace reflectors_of(Sequence& outer, const Panels& panels, const Operand& panel,
                             const Operand& its_tau, const Operand& near, std::int64_t most_rows);
// Multiplies the columns by Qᴴ, or backwards by Q.
void reflect(Sequence& outer, Order order, const Reflectors& reflectors, const Operand& columns);
// The same for all the reflectors that geqrf has left.
void apply_q(Sequence& outer, const Panels& panels, Order order, const Operand& factors,
             const Operand& their_tau, const Operand& columns);
// Replaces the reflectors in the columns by the first columns of Q.
void form_q(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_tau);

}  // namespace clquilt::detail

// ormqr. Views of c bring every side and Op to q or qᴴ on the left.
#include <clquilt/lapack.hpp>

#include "execute/call.hpp"
#include "routines/factor/reflectors.hpp"

namespace clquilt::detail {

void ormqr(const Stream& stream, Side side, Op op, const View& a_view, const View& tau_view,
           const View& c_view) {
  Call call(stream, "ormqr");
  const Operand a = call.input("a", a_view);
  const Operand tau = call.input("tau", tau_view);
  const Operand c = call.output("c", c_view);
  const bool is_left = side == Side::left;
  // c q = (qᴴ cᴴ)ᴴ, and qᵀ c = conj(qᴴ conj(c)).
  const Operand turned = is_left ? c : c.h();
  const Operand columns = op == Op::transpose ? turned.conj() : turned;
  const Order order = is_left == (op == Op::none) ? Order::backwards : Order::forwards;
  if (a.rows() != columns.rows()) {
    reject("ormqr: a has {0} rows, so q is {0} x {0} and cannot stand on the {1} of c ({2} x {3})", a.rows(),
           is_left ? "left" : "right", c.rows(), c.cols());
  }
  if (tau.rows() > std::min(a.rows(), a.cols()))
    reject("ormqr: tau has {} elements, but a is only {} x {}", tau.rows(), a.rows(), a.cols());
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(c.type, 2 * product_flops(c.type, c.rows(), c.cols(), tau.rows()), [&](Sequence& run) {
    apply_q(run, panels_to_apply(run, a(all, {0, tau.rows()}), columns), order, a, tau, columns);
  });
}

}  // namespace clquilt::detail

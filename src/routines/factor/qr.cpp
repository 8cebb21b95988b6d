// geqrf.
#include "routines/factor/qr.hpp"

#include <clquilt/lapack.hpp>

#include "routines/factor/info.hpp"

namespace clquilt::detail {
namespace {

// Factors a packed panel from row `top` down, and writes out its reflectors on the way.
void factor_qr_panel(Sequence& run, const Operand& a, std::int64_t top, const Operand& tau,
                     const Reflectors& reflectors) {
  const Range rows{top, a.rows()};
  const std::int64_t strip = strip_width(run.device_near(a).properties);
  if (a.cols() <= strip) {
    run.kernel({updates(a(rows)), overwrites(tau)}, launch_qr_strip);
    return write_out(run, a, top, tau, reflectors);
  }
  const auto [left, right] = halves(a.cols(), strip);
  factor_qr_panel(run, a(all, left), top, tau(left), reflectors.part(all, left));
  reflect(run, Order::forwards, reflectors.part(rows, left), a(rows, right));
  const Range lower_rows{top + right.begin, a.rows()};
  factor_qr_panel(run, a(all, right), lower_rows.begin, tau(right), reflectors.part(all, right));
  run.multiply({.a = reflectors.u(lower_rows, right).h(),
                .b = reflectors.v(lower_rows, left),
                .c = reflectors.m(right, left)});  // M21 = U2ᴴ V1
}

ReflectorSpace factor_qr_panel(Sequence& outer, const Panels& panels, const Operand& panel,
                               const Operand& its_tau, std::int64_t most_rows) {
  ReflectorSpace space(outer, panel, panel, most_rows, panels.width());
  panels.on_packed_copies(
      outer,
      {updates(panel), overwrites(its_tau), overwrites(space.v), overwrites(space.u), overwrites(space.m)},
      2 * lu_flops(panel),
      [](Sequence& run, const Operand& a, const Operand& tau, const Operand& v, const Operand& u,
         const Operand& m) {
        factor_qr_panel(run, a, 0, tau, {v, u, m});
      });
  return space;
}

}  // namespace

Panels qr_panels(const Sequence& run, const Operand& a) {
  return reflector_panels(run, a, a.cols(), Panels::usual_width(run, a));
}

// A = Q R. Reflectors are applied a panel at a time, so halves pay only in host memory, where they travel
// less.
void qr(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_tau) {
  outer.group({updates(columns), overwrites(their_tau)}, panels.cost(columns, 2 * lu_flops(columns)),
              [panels](Sequence& run, const Operand& a, const Operand& tau) {
                ReflectorSpace written_out;  // of the last columns, if those were one panel
                const auto update = [&](Range source, Range target) {  // A2 = Q1ᴴ A2
                  if (source.size() <= panels.width())
                    return reflect(run, Order::forwards, written_out, a(from(source), target));
                  apply_q(run, panels, Order::forwards, a(from(source), source), tau(source),
                          a(from(source), target));
                };
                for (const auto& [last, urgent, now, rest] :
                     panels.steps(run, a, run.is_on_host(a) ? Panels::Cut::halves : Panels::Cut::panels)) {
                  update(last, urgent);
                  if (rest.empty()) written_out = {};
                  ReflectorSpace next;
                  if (now.size() > panels.width()) {
                    qr(run, panels, a(from(now), now), tau(now));
                  } else if (now.size() > 0) {
                    next = factor_qr_panel(run, panels, a(from(now), now), tau(now), a.rows());
                    run.broadcast({next.v, next.u, next.m}, a(all, after(now)));
                  }
                  for (const Range cols : rest) update(last, cols);
                  written_out = next;
                }
              });
}

void geqrf(const Stream& stream, const View& a_view, const View& tau_view) {
  Call call(stream, "geqrf");
  const Operand tau = call.output("tau", tau_view);
  const Operand a = call.output("a", a_view);
  check_one_per_step(call, tau, a);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(a.type, 2 * lu_flops(a), [&](Sequence& run) { qr(run, qr_panels(run, a), a, tau); });
}

}  // namespace clquilt::detail

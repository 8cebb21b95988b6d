// geqrf.
#include "routines/factor/qr.hpp"

#include <clquilt/lapack.hpp>

#include "routines/factor/info.hpp"
#include "routines/factor/row_blocks.hpp"

namespace clquilt::detail {
namespace {

// Whether a panel's reflectors are applied to columns on its right. Only then are they written out.
enum class Applied { no, yes };

// Factors a packed panel from row `top` down, and writes out its reflectors on the way.
void factor_qr_panel(Sequence& run, const Panels& panels, const Operand& a, std::int64_t top,
                     const Operand& tau, const Reflectors& reflectors, Applied applied) {
  const Range rows{top, a.rows()};
  const auto launch = [&](Launcher& launcher, const Block& strip, const Block& factors) {
    return launch_qr_strip(launcher, waits_for(run, a), strip, factors);
  };
  if (panels.is_strip(run, a(rows)) && run.try_kernel(launch, a(rows), tau)) {
    if (applied == Applied::yes) write_out(run, a, top, tau, reflectors);
    return;
  }
  const auto [left, right] = halves(a.cols(), panels.strip_width(run, a(rows)));
  factor_qr_panel(run, panels, a(all, left), top, tau(left), reflectors.part(all, left), Applied::yes);
  reflect(run, Order::forwards, reflectors.part(rows, left), a(rows, right));
  const Range lower_rows{top + right.begin, a.rows()};
  factor_qr_panel(run, panels, a(all, right), lower_rows.begin, tau(right), reflectors.part(all, right),
                  applied);
  if (applied == Applied::no) return;
  run.multiply({.a = reflectors.u(lower_rows, right).h(),
                .b = reflectors.v(lower_rows, left),
                .c = reflectors.m(right, left)});  // M21 = U2ᴴ V1
}

ReflectorSpace factor_qr_panel(Sequence& outer, const Panels& panels, const Operand& panel,
                               const Operand& its_tau, std::int64_t most_rows, Applied applied) {
  ReflectorSpace space(outer, panel, panel, std::min(most_rows, panels.most_rows()), panels.width());
  panels.on_packed_copies(
      outer,
      {updates(panel), overwrites(its_tau), overwrites(space.v), overwrites(space.u), overwrites(space.m)},
      2 * lu_flops(panel),
      [=](Sequence& run, const Operand& a, const Operand& tau, const Operand& v, const Operand& u,
          const Operand& m) {
        factor_qr_panel(run, panels, a, 0, tau, {v, u, m}, applied);
      });
  return space;
}

}  // namespace

Panels qr_panels(const Sequence& run, const Operand& a) {
  // A panel costs operations in proportion to its width, which a CPU feels in a small matrix.
  const bool is_small = !run.is_on_gpu(a) && a.cols() <= 3000;
  return reflector_panels(run, a, a.cols(), Panels::usual_width(run, a) / (is_small ? 2 : 1));
}

// A = Q R. Reflectors are applied a panel at a time, so halves pay only in host memory, where they travel
// less.
void qr(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_tau) {
  outer.group({updates(columns), overwrites(their_tau)}, panels.cost(columns, 2 * lu_flops(columns)),
              [panels](Sequence& run, const Operand& a, const Operand& tau) {
                ReflectorSpace written_out;  // of the last columns, if those were one panel of whole columns
                const auto update = [&](Range source, Range target) {  // A2 = Q1ᴴ A2
                  if (!written_out.v.empty())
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
                  } else if (now.size() > 0 && a(from(now)).rows() > panels.most_rows()) {
                    factor_by_row_blocks(run, panels, a(from(now), now), tau(now));
                  } else if (now.size() > 0) {
                    next = factor_qr_panel(run, panels, a(from(now), now), tau(now), a.rows(),
                                           now.end < a.cols() ? Applied::yes : Applied::no);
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

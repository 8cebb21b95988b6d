// The reflectors' steps, with orgqr.
#include "routines/factor/reflectors.hpp"

#include <clquilt/lapack.hpp>

#include "routines/factor/row_blocks.hpp"

namespace clquilt::detail {
namespace {

// Reflectors are applied to this many columns at once, or to as many as they have rows.
constexpr std::int64_t reflected_cols = 4096;

std::vector<Range> panels_in_order(const Panels& panels, std::int64_t count, Order order) {
  std::vector<Range> ranges = runs_of({0, count}, panels.width());
  if (order == Order::backwards) std::ranges::reverse(ranges);
  return ranges;
}

}  // namespace

void form_q(Sequence& outer, const Panels& panels, const Operand& columns, const Operand& their_tau) {
  outer.group(
      {updates(columns), reads_once(their_tau)},
      panels.cost(columns, product_flops(columns.type, columns.rows(), columns.cols(), their_tau.rows())),
      [panels](Sequence& run, const Operand& a, const Operand& tau) {
        const auto set_to_identity = [&](Range cols) {
          fill(run, a(all, cols), 0);
          fill(run, a(cols, cols).diagonal(), 1);
        };
        set_to_identity({tau.rows(), a.cols()});
        for (const Range cols : panels_in_order(panels, tau.rows(), Order::backwards)) {
          if (a(from(cols)).rows() > panels.most_rows()) {
            const TallReflectors reflectors(run, panels, a(from(cols), cols), tau(cols), a);
            reflectors.reflect(run, Order::backwards, a(from(cols), after(cols)));
            reflectors.form_q(run);
            fill(run, a({0, cols.begin}, cols), 0);
            continue;
          }
          const ReflectorSpace reflectors =
              reflectors_of(run, panels, a(from(cols), cols), tau(cols), a, a.rows());
          set_to_identity(cols);
          reflect(run, Order::backwards, reflectors, a(from(cols), from(cols)));
        }
      });
}

ReflectorSpace::ReflectorSpace(Sequence& run, const Operand& near, const Operand& panel, std::int64_t rows,
                               std::int64_t cols)
    : spaces_{run.workspace(near, near.type, rows, cols), run.workspace(near, near.type, rows, cols),
              run.workspace(near, near.type, cols, cols)} {
  static_cast<Reflectors&>(*this) =
      Reflectors{spaces_[0], spaces_[1], spaces_[2]}.part({0, panel.rows()}, {0, panel.cols()});
}

// The copies are V, U, the panel itself, M, and either M⁻¹ Uᴴ C or, on a GPU, a strip's board of up to two.
Panels reflector_panels(const Sequence& run, const Operand& a, std::int64_t cols, std::int64_t width) {
  constexpr std::int64_t least_good_width = 32;
  constexpr std::int64_t largest_side = 8192;
  Panels::Needs needs{.width = width,
                      .copies = run.is_on_gpu(a) ? 6 : 5,
                      .strip_width = qr_width,
                      .least_rows = std::min(cols, reflected_cols)};
  if (a.empty() ||
      run.has_room_for_panels(a.type, a.rows(), std::min({width, a.cols(), least_good_width}), needs.copies))
    return {run, a, needs};
  // Whole columns would make narrow panels. A block of rows is half of the largest square of workspace.
  const std::int64_t side = run.square_limit(a.type, largest_side);
  const std::int64_t block_cols = std::clamp<std::int64_t>(side / 4, 1, std::min(width, a.cols()));
  const std::int64_t block_rows = std::max(side * side / 2 / block_cols, 8 * block_cols);
  if (a.rows() > 4 * block_rows) {
    needs.width = block_cols;
    needs.most_rows = block_rows;
  }
  return {run, a, needs};
}

// Writing out a panel costs as much as applying it to half as many columns as it has, but for a few columns
// the launches cost more. A panel wider than 1/16 of its height loses orthogonality where the reflectors are
// nearly parallel, as those of a matrix of ones are.
Panels panels_to_apply(const Sequence& run, const Operand& a, const Operand& c) {
  const std::int64_t width = c.cols() <= 32 ? 64 : round_up(std::min(ceil_div(c.rows(), 16), c.cols()), 32);
  return reflector_panels(run, a, c.cols(), std::min(width, Panels::usual_width(run, c)));
}

void write_out(Sequence& run, const Operand& panel, std::int64_t top, const Operand& tau,
               const Reflectors& to) {
  run.kernel({reads(panel), reads(tau), overwrites(to.v), overwrites(to.u)},
             [top](Launcher& launcher, const Block& a, const Block& factors, const Block& v, const Block& u) {
               launch_reflectors(launcher, a, top, factors, v, u);
             });
  const Range below{top, panel.rows()};
  run.multiply({.a = to.u(below).h(), .b = to.v(below), .c = to.m});
}

ReflectorSpace reflectors_of(Sequence& outer, const Panels& panels, const Operand& panel,
                             const Operand& its_tau, const Operand& near, std::int64_t most_rows) {
  ReflectorSpace space(outer, near, panel, std::min(most_rows, panels.most_rows()), panels.width());
  panels.on_packed_copies(
      outer,
      {overwrites(space.v), overwrites(space.u), overwrites(space.m), reads_once(panel), reads_once(its_tau)},
      0,
      [](Sequence& run, const Operand& v, const Operand& u, const Operand& m, const Operand& a,
         const Operand& tau) {
        write_out(run, a, 0, tau, {v, u, m});
      });
  return space;
}

void reflect(Sequence& outer, Order order, const Reflectors& reflectors, const Operand& columns) {
  const std::int64_t count = reflectors.v.cols();
  const std::int64_t most_cols = std::min(columns.cols(), std::max(columns.rows(), reflected_cols));
  const Cost cost{2 * product_flops(columns.type, columns.rows(), columns.cols(), count),
                  count * most_cols * size_of(columns.type)};
  outer.group({updates(columns), reads(reflectors.v), reads(reflectors.u), reads(reflectors.m)}, cost,
              [=](Sequence& run, const Operand& c, const Operand& v, const Operand& u, const Operand& m) {
                const bool is_forwards = order == Order::forwards;
                const Workspace space = run.workspace(v, c.type, count, most_cols);
                for (const Range cols : runs_of({0, c.cols()}, most_cols)) {
                  const Operand w = space(all, {0, cols.size()});
                  run.multiply({.a = (is_forwards ? u : v).h(), .b = c(all, cols), .c = w});  // W = Uᴴ C
                  solve_triangular(run, is_forwards ? Uplo::lower : Uplo::upper, Diag::unit,
                                   is_forwards ? m : m.h(), w);                 // W = M⁻¹ W
                  subtract_product(run, is_forwards ? v : u, w, c(all, cols));  // C -= V W
                }
              });
}

void apply_q(Sequence& outer, const Panels& panels, Order order, const Operand& factors,
             const Operand& their_tau, const Operand& columns) {
  if (their_tau.empty()) return;
  const Cost cost =
      panels.cost(factors, 2 * product_flops(columns.type, columns.rows(), columns.cols(), their_tau.rows()));
  outer.group({updates(columns), reads_once(factors(all, {0, their_tau.rows()})), reads_once(their_tau)},
              cost, [=](Sequence& run, const Operand& c, const Operand& a, const Operand& tau) {
                // In host memory, parts that fit on a device travel once, and not once for each panel.
                const bool is_too_large =
                    run.is_on_host(c) &&
                    a.bytes() + c.bytes() > static_cast<double>(run.task_budget(c) - cost.workspace_bytes);
                if (is_too_large && c.cols() > std::max(a.cols(), panels.width())) {
                  const auto [left, right] = halves(c.cols(), panels.width());
                  for (const Range cols : {left, right}) apply_q(run, panels, order, a, tau, c(all, cols));
                } else if (is_too_large && a.cols() > panels.width()) {
                  auto [first, second] = halves(a.cols(), panels.width());
                  if (order == Order::backwards) std::swap(first, second);
                  for (const Range cols : {first, second})
                    apply_q(run, panels, order, a(from(cols), cols), tau(cols), c(from(cols)));
                } else {
                  for (const Range cols : panels_in_order(panels, tau.rows(), order)) {
                    const Operand panel = a(from(cols), cols);
                    if (panel.rows() > panels.most_rows()) {
                      TallReflectors(run, panels, panel, tau(cols), c).reflect(run, order, c(from(cols)));
                    } else {
                      reflect(run, order, reflectors_of(run, panels, panel, tau(cols), c, a.rows()),
                              c(from(cols)));
                    }
                  }
                }
              });
}

void orgqr(const Stream& stream, const View& a_view, const View& tau_view) {
  Call call(stream, "orgqr");
  const Operand a = call.output("a", a_view);
  const Operand tau = call.input("tau", tau_view);
  if (a.cols() > a.rows() || tau.rows() > a.cols()) {
    reject(
        "orgqr: a is {} x {} and tau has {} elements, but the columns of a must number from that up to its "
        "rows",
        a.rows(), a.cols(), tau.rows());
  }
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(a.type, product_flops(a.type, a.rows(), a.cols(), tau.rows()),
           [&](Sequence& run) { form_q(run, panels_to_apply(run, a, a), a, tau); });
}

}  // namespace clquilt::detail

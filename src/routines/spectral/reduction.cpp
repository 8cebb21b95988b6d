// Both reductions go a panel at a time. Within a panel the matrix stays as it is, and stands for a - L Rᴴ,
// where L and R gain two columns for each column of a. One product then subtracts that.
#include "routines/spectral/reduction.hpp"

#include "kernels/spectral/panels.hpp"
#include "kernels/spectral/reflectors.hpp"

namespace clquilt::detail {
namespace {

Range only(std::int64_t index) { return {index, index + 1}; }
Range onwards(std::int64_t index) { return {index, Band::far}; }

// L and R, each with a last column for the next column of a.
struct PanelSpace {
  PanelSpace(Sequence& run, const Operand& a, std::int64_t width)
      : left(run.workspace(a, a.type, a.rows(), 2 * width + 1)),
        right(run.workspace(left, a.type, a.cols(), 2 * width + 1)) {}

  Workspace partial_sums(Sequence& run) const {
    return run.workspace(left, left.type, left.rows() + left.cols() + most_partial_sums,
                         run.is_in_task() ? most_parts(run.launcher().device(), left.rows()) : 1);
  }

  // With the partial sums of either kind of kernel. The spare rows cover the padding, and the sums of
  // products with a panel.
  static std::int64_t bytes(const Operand& a) {
    constexpr std::int64_t cols = 2 * most_panel_reflectors + 1;
    return ((a.rows() + a.cols()) * cols + (a.rows() + 4 * cols) * (most_panel_groups + 1)) * size_of(a.type);
  }

  Workspace left;
  Workspace right;
};

// False if the device has no kernel that takes this whole panel. Every card with NVIDIA's kernels has those
// for double.
bool try_one_launch(Sequence& run, bool (*launch)(Launcher&, const PanelBlocks&), const Operand& a,
                    const PanelSpace& space, const Operand& results) {
  const auto on_blocks = [launch](Launcher& launcher, const auto&... blocks) {
    return launch(launcher, {blocks...});
  };
  return run.is_in_task() && run.launcher().device().driver == Driver::nvidia &&
         run.has_own_nvidia_gpu(ElementType::float64) &&
         run.try_kernel(on_blocks, a, space.left, space.right, results);
}

// The sums of cl/spectral/product.cl, for the last column of the panel and the matrix m, which has as many
// rows.
Operand multiply_by_tail(Sequence& run, Multiplier form, const Operand& m, const Operand& panel,
                         const Operand& space) {
  const bool is_hermitian = form == Multiplier::hermitian;
  const Range product{0, m.cols()};
  const Range dots{product.end, product.end + panel.cols()};
  if (run.is_in_task()) {
    const PartialSums shape = partial_sums(run.launcher().device(), form, m.rows(), m.cols());
    const Operand sums = space({0, dots.end + shape.quadratic_rows}, {0, shape.parts});
    run.kernel({overwrites(sums), reads(form == Multiplier::plain ? m.h() : m), reads(panel)},
               [form](Launcher& launcher, const Block& written, const Block& matrix, const Block& columns) {
                 launch_tail_product(launcher, form, matrix, columns, written);
               });
    return sums;
  }
  // No device holds all of m, so the planner shares out the product.
  const Range tail = onwards(1);
  const Operand sums = space(Range{0, dots.end + (is_hermitian ? 1 : 0)});
  const Operand x = panel(tail, only(panel.cols() - 1));
  run.multiply({.a = m(tail).h(), .b = x, .c = sums(product)});
  run.multiply({.a = panel(tail).h(), .b = x, .c = sums(dots)});
  run.multiply({.a = x.h(), .b = sums(product)(tail), .c = sums(after(dots))});
  return sums;
}

// Makes a reflector of the first column of a, whose true value is in column k of `own`, and leaves the true
// value of the next column in the panels: see cl/spectral/reflector.cl.
void add_reflector(Sequence& run, Multiplier form, const Operand& a, std::int64_t k, const Operand& own,
                   const Operand& other, const Operand& space, const Operand& results) {
  const Operand rest = a(all, onwards(1));
  const Operand sums = multiply_by_tail(run, form, rest, own(all, {0, k + 1}), space);
  const Operand next = (form == Multiplier::hermitian ? rest : rest.h())(all, only(0));
  run.kernel({updates(own), updates(other), reads_once(sums), reads_once(next), updates(a(all, only(0))),
              overwrites(results)},
             [form, k](Launcher& launcher, const auto&... blocks) {
               launch_reflector(launcher, form, k, {blocks...});
             });
}

// Each of these takes as many columns as `results` has rows.

// A row of the results is an off-diagonal element, its tau, and the next diagonal element.
void tridiagonalize_panel(Sequence& run, Band kept, const Operand& a, const Operand& results) {
  const std::int64_t width = results.rows();
  const PanelSpace space(run, a, width);
  copy(run, a(all, only(0)), space.right(all, only(0)));
  if (!try_one_launch(run, launch_tridiagonal_panel, a, space, results)) {
    const Workspace sums = space.partial_sums(run);
    for (std::int64_t col = 0; col < width; ++col) {
      const Range rows = onwards(col + 1);
      add_reflector(run, Multiplier::hermitian, a(rows, onwards(col)), 2 * col, space.right(rows),
                    space.left(rows), sums, results(only(col)));
    }
  }
  const Range rest = onwards(width + 1);
  const Range pairs{0, 2 * width};
  copy(run, space.right(rest, after(pairs)), a(rest, only(width)));
  subtract_product(run, space.left(rest, pairs), space.right(rest, pairs).h(), a(rest, rest), kept);
}

// A row of the results is a diagonal element and its tau, then an off-diagonal element and its tau.
void bidiagonalize_panel(Sequence& run, Band kept, const Operand& a, const Operand& results) {
  const std::int64_t width = results.rows();
  const PanelSpace space(run, a, width);
  copy(run, a(all, only(0)), space.left(all, only(0)));
  if (!try_one_launch(run, launch_bidiagonal_panel, a, space, results)) {
    const Workspace sums = space.partial_sums(run);
    for (std::int64_t col = 0; col < width; ++col) {
      const Range here = onwards(col);
      const Range later = onwards(col + 1);
      add_reflector(run, Multiplier::adjoint, a(here, here), 2 * col, space.left(here), space.right(later),
                    sums, results(only(col), {0, 2}));
      if (col + 1 == a.cols()) break;
      add_reflector(run, Multiplier::plain, a.h()(later, here), 2 * col + 1, space.right(later),
                    space.left(later), sums, results(only(col), {2, 4}));
    }
  }
  if (width == a.cols()) return;
  const Range rows = onwards(width);
  const Range cols = onwards(width + 1);
  const Range pairs{0, 2 * width};
  copy(run, space.left(rows, after(pairs)), a(rows, only(width)));
  subtract_product(run, space.left(rows, pairs), space.right(cols, pairs).h(), a(rows, cols), kept);
}

struct PanelMethod {
  void (*reduce_panel)(Sequence& run, Band kept, const Operand& a, const Operand& results);
  Band band;  // of the matrix: what the kernels read
  double flops_part;
};

// Each column waits for the one before, so a matrix that fits on one device stays there.
void reduce_by_panels(Sequence& outer, PanelMethod method, const Operand& matrix,
                      const Operand& all_results) {
  const auto flops_of = [method](const Operand& a) {
    return method.flops_part * reduction_flops(a.type, a.rows(), a.cols());
  };
  const auto is_on_one_device = [](const Sequence& run, const Operand& a) {
    return run.lies_on(a, run.device_near(a));
  };
  const std::int64_t bytes = PanelSpace::bytes(matrix);
  outer.group(
      {updates(matrix), overwrites(all_results)},
      {is_on_one_device(outer, matrix) ? flops_of(matrix) : 0, bytes},
      [=](Sequence& run, const Operand& a, const Operand& results) {
        const bool is_whole = is_on_one_device(run, a);
        const auto steps = [method, kept = is_whole ? method.band : Band()](
                               Sequence& inner, const Operand& rest, const Operand& its_results) {
          method.reduce_panel(inner, kept, rest, its_results);
        };
        for (const Range cols : runs_of({0, results.rows()}, most_panel_reflectors)) {
          const Operand rest = a(from(cols), from(cols));
          const Uses<2> uses{updates(rest), overwrites(results(cols))};
          const double flops = flops_of(rest) - flops_of(a(after(cols), after(cols)));
          is_whole ? run.on_one_device(uses, {flops, bytes}, steps) : run.group(uses, {0, bytes}, steps);
        }
      });
}

}  // namespace

double reduction_flops(ElementType type, std::int64_t rows, std::int64_t cols) {
  return 2 * product_flops(type, rows, cols, cols) - 2 * product_flops(type, cols, cols, cols) / 3;
}

CondensedForm tridiagonalize(Sequence& run, const Operand& a) {
  const Workspace results = run.workspace(a, a.type, a.rows(), 3);
  const Operand later = results(onwards(1));
  copy(run, a(only(0), only(0)), results(only(0), only(2)));
  if (!later.empty()) reduce_by_panels(run, {tridiagonalize_panel, Band::of(Uplo::lower), 0.5}, a, later);
  const ReflectorProduct q{a(onwards(1), {0, later.rows()}), later(all, only(1)), 1};
  return {results, results(all, only(2)), later(all, only(0)), q, q};
}

CondensedForm bidiagonalize(Sequence& run, const Operand& a) {
  const Workspace results = run.workspace(a, a.type, a.cols(), 4);
  const Range links{0, a.cols() - 1};
  reduce_by_panels(run, {bidiagonalize_panel, Band(), 1}, a, results);
  return {results,
          results(all, only(0)),
          results(links, only(2)),
          {a, results(all, only(1))},
          {a.h()(onwards(1), links), results(links, only(3)), 1}};
}

}  // namespace clquilt::detail

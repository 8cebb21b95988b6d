#include "lapack/panel_kernels.hpp"

#include "kernels/blas/triangular.hpp"
#include "kernels/factor/factors.hpp"

namespace clquilt::detail {
namespace {

Block adjoint(Block block) {
  block.conjugated = !block.conjugated;
  return block.transposed();
}
Block rows_of(const Block& block, Range rows) { return block.part({rows, {0, block.cols}}); }
Block cols_of(const Block& block, Range cols) { return block.part({{0, block.rows}, cols}); }
Block rows_from(const Block& block, std::int64_t row) { return rows_of(block, {row, block.rows}); }

std::pair<Range, Range> halve(std::int64_t size, std::int64_t unit) {
  const std::int64_t middle = round_up(size / 2, unit);
  return {{0, middle}, {middle, size}};
}

}  // namespace

void PanelKernels::gemm(double alpha, const Block& a, const Block& b, double beta, const Block& c) const {
  if (c.rows > 0 && c.cols > 0) products_.launch(launcher_, {alpha, {a}, {b}, beta, {c}});
}

void PanelKernels::solve_lower(Diag diag, const Block& a, const Block& b) const {
  const std::int64_t smallest = triangle_size(launcher_.device());
  if (a.rows <= smallest) return launch_triangular(launcher_, {true, Uplo::lower, diag}, a, b);
  const auto [first, last] = halve(a.rows, smallest);
  solve_lower(diag, a.part({first, first}), rows_of(b, first));
  gemm(-1, a.part({last, first}), rows_of(b, first), 1, rows_of(b, last));
  solve_lower(diag, a.part({last, last}), rows_of(b, last));
}

void PanelKernels::cholesky(const Block& a) const {
  const std::int64_t smallest = cholesky_size(launcher_.device());
  if (a.cols <= smallest) {
    const Block square = rows_of(a, {0, a.cols});
    launch_cholesky(launcher_, square);
    return solve_lower(Diag::non_unit, square, adjoint(rows_from(a, a.cols)));
  }
  const auto [left, right] = halve(a.cols, smallest);
  const Block below = rows_from(a, right.begin);
  cholesky(cols_of(a, left));
  gemm(-1, cols_of(below, left), adjoint(a.part({right, left})), 1, cols_of(below, right));
  cholesky(cols_of(below, right));
}

void PanelKernels::form_u(const Block& l, const Block& pivots, std::int64_t first,
                          const Block& columns) const {
  launch_exchange(launcher_, pivots, first, Order::forwards, columns);
  solve_lower(Diag::unit, l, rows_of(columns, {0, l.rows}));
}

void PanelKernels::lu(const Block& a, const Block& pivots, std::int64_t first) const {
  const std::int64_t strip = strip_width(launcher_.device());
  if (a.cols == 0) form_u(a, pivots, first, a);
  if (a.cols <= strip) {
    // The user's other queues, in the OpenCL context of an adopted one, may hold compute units for any time.
    const bool has_own_nvidia_gpu =
        &products_.family_for(a.type) == &nvidia_gemm && !launcher_.state().compute.is_adopted();
    return launch_lu_strip(launcher_, a, pivots, first, has_own_nvidia_gpu);
  }
  const auto [left, right] = halve(a.cols, strip);
  const Block below = rows_from(a, right.begin);
  lu(cols_of(a, left), rows_of(pivots, left), first);
  form_u(a.part({left, left}), rows_of(pivots, left), first, cols_of(a, right));
  gemm(-1, cols_of(below, left), a.part({left, right}), 1, cols_of(below, right));
  lu(cols_of(below, right), rows_of(pivots, right), first + right.begin);
  launch_exchange(launcher_, rows_of(pivots, right), first + right.begin, Order::forwards,
                  cols_of(below, left));
}

void PanelKernels::qr(const Block& a, const Block& tau, const Reflectors<Block>& reflectors,
                      const Block& square, std::int64_t top) const {
  const std::int64_t strip = strip_width(launcher_.device());
  if (a.cols == 0) solve_lower(Diag::unit, a, a);
  if (a.cols <= strip) {
    launch_qr_strip(launcher_, rows_from(a, top), tau);
    return write_out(a, tau, reflectors, top);
  }
  const auto part = [&](Range cols) {
    return Reflectors<Block>{cols_of(reflectors.v, cols), cols_of(reflectors.u, cols),
                             reflectors.m.part({cols, cols})};
  };
  const auto [left, right] = halve(a.cols, strip);
  const Reflectors<Block> earlier = part(left);
  qr(cols_of(a, left), rows_of(tau, left), earlier, square, top);

  const Block target = cols_of(rows_from(a, top), right);
  const Block shares = square.part({left, right});
  gemm(1, adjoint(rows_from(earlier.u, top)), target, 0, shares);
  solve_lower(Diag::unit, earlier.m, shares);
  gemm(-1, rows_from(earlier.v, top), shares, 1, target);

  top += right.begin;
  qr(cols_of(a, right), rows_of(tau, right), part(right), square, top);
  gemm(1, adjoint(rows_from(part(right).u, top)), rows_from(earlier.v, top), 0,
       reflectors.m.part({right, left}));
}

void PanelKernels::write_out(const Block& a, const Block& tau, const Reflectors<Block>& reflectors,
                             std::int64_t top) const {
  launch_reflectors(launcher_, a, top, tau, reflectors.v, reflectors.u);
  gemm(1, adjoint(rows_from(reflectors.u, top)), rows_from(reflectors.v, top), 0, reflectors.m);
}

}  // namespace clquilt::detail

// inverse, getri and potri. Each works in place, a panel at a time, and spends no products on a triangle's
// zeros outside that panel.
#include "routines/factor/cholesky.hpp"
#include "routines/factor/lu.hpp"
#include "routines/factor/solver.hpp"

namespace clquilt::detail {
namespace {

// A panel of rows and a panel of columns.
constexpr std::int64_t inversion_panels = 2;

std::int64_t inversion_width(const Sequence& run, const Operand& a) {
  return run.panel_limit(a.type, a.rows(), std::min<std::int64_t>(a.rows(), run.is_on_gpu(a) ? 1024 : 256),
                         inversion_panels);
}

Cost inversion_cost(const Operand& a, std::int64_t width, double flops) {
  return {flops, (inversion_panels * width + 1) * a.rows() * size_of(a.type)};
}

// The part of `a` in the band, which holds the diagonal, becomes that of the identity.
void set_identity(Sequence& run, const Operand& a, Band band = {}) {
  apply(run, {.operation = ElementwiseOperation::fill, .z = a, .mask = {band}});
  fill(run, a.diagonal(), 1);
}

// The columns of an inverse do not depend on each other, so each device takes its own slabs.
std::vector<Range> slabs_or_all(const Sequence& run, const Operand& a) {
  const std::vector<Range> slabs = run.slabs(a);
  return slabs.empty() ? std::vector{Range{0, a.cols()}} : slabs;
}

// The first rows of x become U1⁻¹ (x1 - U2 x2), where U1 is the triangle at the start of u.
void substitute_back(Sequence& outer, const Operand& rows_of_u, const Operand& columns) {
  const Range top{0, rows_of_u.rows()};
  outer.group({updates(columns(top)), reads_once(columns(after(top))), reads(rows_of_u)},
              {product_flops(columns.type, top.size(), columns.cols(), columns.rows() - top.size() / 2)},
              [top](Sequence& run, const Operand& x1, const Operand& x2, const Operand& u) {
                subtract_product(run, u(all, after(top)), x2, x1);
                solve_triangular(run, Uplo::upper, Diag::non_unit, u(all, top), x1);
              });
}

// L becomes W = L⁻¹, by forward substitution in L W = I. Each turn finishes some rows of W, and frees as many
// columns of L.
void invert_lower(Sequence& run, std::int64_t width, Diag diag, const Operand& a) {
  const Band band = diag == Diag::unit ? Band::strictly(Uplo::lower) : lower;
  const Workspace row_panel = run.workspace(a, a.type, width, a.cols());
  const Workspace column_panel = run.workspace(a, a.type, a.rows() - width, width);
  for (const Range now : runs_of({0, a.rows()}, width)) {
    const Range left{0, now.begin};
    const Range so_far{0, now.end};
    const Operand w1 = row_panel({0, now.size()}, so_far);
    copy(run, a(now, left), w1(all, left));
    set_identity(run, w1(all, now));
    solve_triangular(run, Uplo::lower, diag, a(now, now), w1);  // W1 = L11⁻¹ W1
    copy(run, w1, a(now, so_far), {band.within({now, so_far})});

    const Operand l21 = column_panel({0, a.rows() - now.end}, {0, now.size()});
    copy(run, a(after(now), now), l21);
    fill(run, a(after(now), now), 0);
    subtract_product(run, l21, w1, a(after(now), so_far));  // W2 -= L21 W1
  }
}

// a holds U, and below it a W with a unit diagonal. It becomes X = U⁻¹ W, by back substitution.
void divide_by_upper(Sequence& run, std::int64_t width, const Operand& a) {
  const Workspace row_panel = run.workspace(a, a.type, width, a.cols());
  for (std::int64_t panel = ceil_div(a.rows(), width); panel-- > 0;) {
    const Range now = Range{0, a.rows()}.part(panel, width);
    const Operand u = row_panel({0, now.size()}, from(now));
    copy(run, a(now, from(now)), u);
    set_identity(run, a(now, from(now)), Band::of(Uplo::upper));
    for (const Range cols : slabs_or_all(run, a)) substitute_back(run, u, a(from(now), cols));
  }
}

// The lower triangle W becomes that of X = Wᴴ W. Rows of X take only the rows of W from there down.
void multiply_by_adjoint(Sequence& run, std::int64_t width, const Operand& a) {
  const Workspace row_panel = run.workspace(a, a.type, width, a.cols());
  const Workspace column_panel = run.workspace(a, a.type, a.rows(), width);
  for (const Range now : runs_of({0, a.rows()}, width)) {
    const Range left{0, now.begin};
    const Operand w1 = column_panel({0, a.rows() - now.begin}, {0, now.size()});
    const Operand x10 = row_panel({0, now.size()}, left);
    fill(run, w1(Range{0, now.size()}), 0);
    copy(run, a(from(now), now), w1, {lower});
    run.multiply({.a = w1.h(), .b = a(from(now), left), .c = x10});  // X10 = W1ᴴ W0
    copy(run, x10, a(now, left));
    run.multiply({.a = w1.h(), .b = w1, .c = a(now, now), .band = lower});  // X11 = W1ᴴ W1
  }
  if (is_complex(a.type)) apply(run, {.operation = ElementwiseOperation::real_part, .z = a.diagonal()});
}

// The values that tell a failing column, which the inverse will overwrite.
Workspace save_diagonal(Sequence& run, const Operand& factors) {
  Workspace diagonal = run.workspace(factors, factors.type, factors.rows(), 1);
  copy(run, factors.diagonal(), diagonal);
  return diagonal;
}

// A⁻¹ = U⁻¹ L⁻¹ Pᵀ.
void invert_lu(Sequence& outer, std::int64_t width, const Operand& factors, const Operand& their_pivots,
               const Operand& info) {
  const Workspace diagonal = save_diagonal(outer, factors);
  outer.group({updates(factors), reads(their_pivots)}, inversion_cost(factors, width, 2 * lu_flops(factors)),
              [width](Sequence& run, const Operand& a, const Operand& pivots) {
                invert_lower(run, width, Diag::unit, a);
                divide_by_upper(run, width, a);
                exchange_rows(run, pivots, 0, Order::backwards, a.t());
              });
  find_failure(outer, diagonal, std::nullopt, factors, info);
}

// A⁻¹ = L⁻ᴴ L⁻¹.
void invert_cholesky(Sequence& outer, std::int64_t width, const Operand& l, const Operand& info) {
  const Workspace diagonal = save_diagonal(outer, l);
  outer.group({updates(l, lower)}, inversion_cost(l, width, lu_flops(l)),
              [width](Sequence& run, const Operand& a) {
                invert_lower(run, width, Diag::non_unit, a);
                multiply_by_adjoint(run, width, a);
              });
  find_failure(outer, diagonal, std::nullopt, l, info);
}

View try_inverse(Call& call, ElementType type, const View& a_view, const View* info_view) {
  const Operand matrix = call.input("a", a_view);
  check_square(call, matrix);
  const Info info(call, info_view);
  View result_view = call.new_matrix(a_view, {type, matrix.rows(), matrix.cols()});
  const Operand result = call.output("the inverse", result_view);
  const double flops = 3 * lu_flops(matrix);
  call.use_full_precision();
  call.avoid_full_devices(matrix);
  call.run(type, flops, [&](Sequence& outer) {
    const Panels panels = lu_panels(outer, result);
    const std::int64_t width = inversion_width(outer, result);
    Cost cost = inversion_cost(result, width, flops);
    cost.workspace_bytes += panels.cost(result, 0).workspace_bytes;
    outer.group({overwrites(result), reads_once(matrix), overwrites(info.operand())}, cost,
                [panels, width](Sequence& run, const Operand& x, const Operand& a, const Operand& failure) {
                  const Workspace pivots = run.workspace(x, ElementType::int64, x.rows(), 1);
                  copy(run, a, x);
                  lu(run, panels, x, pivots);
                  invert_lu(run, width, x, pivots, failure);
                });
  });
  info.throw_if_failed(singular);
  return result_view;
}

}  // namespace

View inverse(const Stream& stream, ElementType type, const View& a, const View* info) {
  return with_result_placed_like(stream, "inverse", a,
                                 [&](Call& call) { return try_inverse(call, type, a, info); });
}

void getri(const Stream& stream, const View& a_view, const View& pivots_view, const View* info_view) {
  Call call(stream, "getri");
  const Operand a = call.output("a", a_view);
  const Operand pivots = call.input("pivots", pivots_view);
  check_square(call, a);
  check_one_per_step(call, pivots, a);
  const Info info(call, info_view);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(a.type, 2 * lu_flops(a), [&](Sequence& run) {
    const std::int64_t width = inversion_width(run, a);
    check_pivots(run, pivots, a);
    invert_lu(run, width, a, pivots, info.operand());
  });
  info.throw_if_failed(singular);
}

void potri(const Stream& stream, Uplo uplo, const View& a_view, const View* info_view) {
  Call call(stream, "potri");
  const Operand a = call.output("a", a_view, Band::of(uplo));
  check_square(call, a);
  const Info info(call, info_view);
  const Operand l = as_lower(uplo, a);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(a.type, lu_flops(a),
           [&](Sequence& run) { invert_cholesky(run, inversion_width(run, l), l, info.operand()); });
  info.throw_if_failed(singular);
}

}  // namespace clquilt::detail

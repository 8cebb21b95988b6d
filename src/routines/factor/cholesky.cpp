// potrf.
#include "routines/factor/cholesky.hpp"

#include <clquilt/lapack.hpp>

#include "routines/factor/solver.hpp"

namespace clquilt::detail {

Panels cholesky_panels(const Sequence& run, const Operand& a) {
  return {run, a, {.width = Panels::greatest_width(run, a), .copies = 2, .strip_width = cholesky_width}};
}

namespace {

// A22 -= L21 L21ᴴ, for the columns `target` of A22 and the factored columns `source`.
void update_cholesky(Sequence& outer, const Operand& a, Range source, Range target) {
  const Operand columns = a(from(target), target);
  outer.group({updates(columns, lower), reads(a(from(target), source))},
              {product_flops(a.type, columns.rows(), columns.cols(), source.size())},
              [](Sequence& run, const Operand& a22, const Operand& l21) {
                subtract_product(run, l21, l21(Range{0, a22.cols()}).h(), a22, lower);
              });
}

// False if the driver has refused the kernel that takes so many columns.
bool factor_cholesky_strip(Sequence& run, const Operand& a) {
  if (waits_for(run, a) == Waits::yes && run.try_kernel(launch_cholesky_nvidia, a)) return true;
  if (a.cols() > cholesky_size(run.launcher().device())) return false;
  const Range top{0, a.cols()};
  const Range first{0, cholesky_rows(run.launcher().device(), a.rows(), a.cols())};
  run.kernel({updates(a(first))}, launch_cholesky);                                 // A11 = L11 L11ᴴ
  solve_triangular(run, Uplo::lower, Diag::non_unit, a(top), a(after(first)).h());  // L21 = A21 L11⁻ᴴ
  return true;
}

}  // namespace

void cholesky(Sequence& outer, const Panels& panels, const Operand& columns) {
  panels.group(outer, {updates(columns, lower)}, lu_flops(columns) / 2,
               [panels](Sequence& run, const Operand& a) {
                 if (panels.is_strip(run, a) && factor_cholesky_strip(run, a)) return;
                 for (const auto& [last, urgent, now, rest] : panels.steps(run, a)) {
                   update_cholesky(run, a, last, urgent);
                   cholesky(run, panels, a(from(now), now));
                   run.broadcast({a(after(now), now)}, a(all, after(now)));
                   for (const Range cols : rest) update_cholesky(run, a, last, cols);
                 }
               });
}

void potrf(const Stream& stream, Uplo uplo, const View& a_view, const View* info_view) {
  Call call(stream, "potrf");
  const Operand given = call.output("a", a_view);
  check_square(call, given);
  const Operand matrix = as_lower(uplo, given);
  const Info info(call, info_view);
  call.use_full_precision();
  call.avoid_full_devices(matrix);
  call.run(matrix.type, lu_flops(matrix) / 2, [&](Sequence& outer) {
    const Panels panels = cholesky_panels(outer, matrix);
    outer.group({updates(matrix, lower), overwrites(info.operand())},
                panels.cost(matrix, lu_flops(matrix) / 2),
                [panels](Sequence& run, const Operand& a, const Operand& failing) {
                  cholesky(run, panels, a);
                  find_failure(run, a.diagonal(), 0, a, failing);
                });
  });
  info.throw_if_failed(not_positive);
}

}  // namespace clquilt::detail

// trmm and trsm. The triangle is halved down to blocks that one kernel takes, and the rest is products.
#include "kernels/blas/triangular.hpp"

#include <clquilt/level3.hpp>

#include "routines/blas.hpp"

namespace clquilt::detail {
namespace {

Band band_of(Uplo uplo, Diag diag) { return diag == Diag::unit ? Band::strictly(uplo) : Band::of(uplo); }

// b = a b, or b = inverse(a) b.
void apply_triangle(Sequence& outer, TriangularAction action, const Operand& triangle,
                    const Operand& columns) {
  const Band band = band_of(action.uplo, action.diag);
  const auto steps = [action, band](Sequence& run, const Operand& b, const Operand& a) {
    const std::int64_t smallest = run.square_limit(b.type, triangle_size(run.device_near(b).properties));
    if (a.rows() <= smallest) {
      for (const Rect& patch : run.patches({b}, {.keeps_columns_whole = true})) {
        run.kernel({updates(b(patch)), reads(a, band)},
                   [action](Launcher& launcher, const Block& right_sides, const Block& factor) {
                     launch_triangular(launcher, action, factor, right_sides);
                   });
      }
      return;
    }
    // One half of b is a source for the other. A solve needs the source's new values, and a product its old
    // ones.
    auto [source, target] = halves(a.rows(), smallest);
    if (action.uplo == Uplo::upper) std::swap(source, target);
    const Range first = action.solves ? source : target;
    const Range last = action.solves ? target : source;
    apply_triangle(run, action, a(first, first), b(first));
    run.multiply(
        {.alpha = action.solves ? -1 : 1, .a = a(target, source), .b = b(source), .beta = 1, .c = b(target)});
    apply_triangle(run, action, a(last, last), b(last));
  };
  outer.group({updates(columns), reads(triangle, band)},
              {product_flops(columns.type, columns.rows(), columns.cols(), columns.rows()) / 2}, steps);
}

}  // namespace

void solve_triangular(Sequence& run, Uplo uplo, Diag diag, const Operand& a, const Operand& b) {
  apply_triangle(run, {.solves = true, .uplo = uplo, .diag = diag}, a, b);
}

void apply_triangular(const Stream& stream, const TriangularProduct& product) {
  Call call(stream, product.routine);
  const Operand a = call.input("a", product.a, band_of(product.uplo, product.diag));
  const Operand b = call.output(product.b_name, product.b);
  call.check_square_fits(product.side, a, b);
  const Coefficient alpha = call.scalar("alpha", product.alpha, b.type);
  if (product.solves) call.use_full_precision();
  call.run(b.type, product_flops(b.type, b.rows(), b.cols(), a.rows()) / 2, [&](Sequence& run) {
    scale(run, alpha, b);
    if (alpha.value == 0.0) return;
    // On the right, transposing everything brings a to the left.
    const bool is_left = product.side == Side::left;
    const Uplo uplo = (product.uplo == Uplo::lower) == is_left ? Uplo::lower : Uplo::upper;
    apply_triangle(run, {.solves = product.solves, .uplo = uplo, .diag = product.diag}, is_left ? a : a.t(),
                   is_left ? b : b.t());
  });
}

}  // namespace clquilt::detail

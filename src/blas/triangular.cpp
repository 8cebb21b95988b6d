// trmm and trsm. The triangle is halved down to blocks that one kernel takes, and the rest is products.
#include "blas/level3_steps.hpp"
#include "blas/sweep.hpp"

namespace clquilt::detail {
namespace {

void apply_small_triangle(const Composite& composite, TriangularAction action, const View& a, const View& b) {
  Call call(composite.stream(), composite.routine());
  const Operand output = call.operand("b", b);
  Band band = Band::of(action.uplo);
  if (action.diag == Diag::unit)
    band = action.uplo == Uplo::lower ? Band{1, Band::far} : Band{-Band::far, -1};
  run_sweep(call,
            {.type = output.storage->shape().type,
             .operands = {{output, Mode::update}, {call.operand("a", a), Mode::read, Follows::nothing, band}},
             .launch =
                 [action](DeviceLauncher& launcher, const Patch& patch) {
                   launch_triangular(launcher, action, patch.blocks[1], patch.blocks[0]);
                 },
             .keeps_columns_whole = true});
}

}  // namespace

void apply_triangle(Composite& composite, TriangularAction action, const View& a, const View& b) {
  const std::int64_t smallest = composite.square_limit(triangle_size(composite.device_near(b).properties));
  if (a.rows() <= smallest) return apply_small_triangle(composite, action, a, b);
  if (composite.run_on_copies({{a, Mode::read, Band::of(action.uplo)}, {b, Mode::update}},
                              [&](const std::vector<View>& copies) {
                                apply_triangle(composite, action, copies[0], copies[1]);
                              })) {
    return;
  }
  // One half of b is a source for the other. A solve needs the source's new values, and a product its old
  // ones.
  const Halves halves(a.rows(), smallest);
  std::pair source(halves.first_square(a), halves.top(b));
  std::pair target(halves.last_square(a), halves.bottom(b));
  if (action.uplo == Uplo::upper) std::swap(source, target);
  const View between =
      action.uplo == Uplo::lower ? halves.below(a) : halves.below(a.transposed()).transposed();
  const auto& first = action.solves ? source : target;
  const auto& last = action.solves ? target : source;
  apply_triangle(composite, action, first.first, first.second);
  composite.gemm({action.solves ? -1 : 1}, between, source.second, {1}, target.second);
  apply_triangle(composite, action, last.first, last.second);
}

void apply_triangular(const Stream& stream, const TriangularProduct& product) {
  const View& b = product.b;
  const ScalarArgument& alpha = product.alpha;
  check_square_fits(product.routine, product.side, product.a, product.b_name, b);
  Composite composite(stream, product.routine, {product.b_name, b}, {{"a", product.a}}, {{"alpha", &alpha}});
  composite.run(composite.flops(b.rows(), b.cols(), product.a.rows()) / 2, [&] {
    // An empty product scales its output, and does not read it if alpha is 0.
    composite.gemm({0}, b.block(0, 0, b.rows(), 0), b.block(0, 0, 0, b.cols()), alpha, b);
    if (!alpha.element && alpha.value == 0.0) return;
    if (product.side == Side::left)
      return apply_triangle(composite, {product.solves, product.uplo, product.diag}, product.a, b);
    const Uplo flipped = product.uplo == Uplo::lower ? Uplo::upper : Uplo::lower;
    apply_triangle(composite, {product.solves, flipped, product.diag}, product.a.transposed(),
                   b.transposed());
  });
}

}  // namespace clquilt::detail

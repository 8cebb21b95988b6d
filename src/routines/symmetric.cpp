// symm, hemm and the rank-k updates.
#include <clquilt/level3.hpp>

#include "routines/blas.hpp"

namespace clquilt::detail {
namespace {

// c = alpha a b + beta c, where the lower triangle holds a. That is halved until a diagonal block fits in a
// square of workspace with up to `limit` rows, so nearly all of the work is in large products of views.
void multiply_symmetric(Sequence& outer, Symmetry symmetry, std::int64_t limit, const Product& product) {
  const Band lower = Band::of(Uplo::lower);
  const std::int64_t square = std::min(limit, product.a.rows());
  const Cost cost{.flops = product.flops(),
                  .workspace_bytes = square * square * size_of(product.c.type),
                  .reads_scalars_on_host = !product.has_known_scalars()};
  outer.group(
      {product.output(), reads(product.a, lower), reads(product.b)}, cost,
      [=, alpha = product.alpha, beta = product.beta](Sequence& run, const Operand& c, const Operand& a,
                                                      const Operand& b) {
        if (a.rows() <= limit) {
          const Workspace whole = run.workspace(c, c.type, a.rows(), a.rows());
          copy(run, a, whole, {.band = lower, .has_real_diagonal = symmetry == Symmetry::hermitian});
          copy(run, a.mirrored(symmetry), whole, {.band = Band::strictly(Uplo::upper)});
          return run.multiply({.alpha = alpha, .a = whole, .b = b, .beta = beta, .c = c});
        }
        const auto [top, bottom] = halves(a.rows(), limit);
        for (const Range half : {top, bottom})
          multiply_symmetric(run, symmetry, limit,
                             {.alpha = alpha, .a = a(half, half), .b = b(half), .beta = beta, .c = c(half)});
        run.multiply(
            {.alpha = alpha, .a = a(bottom, top).mirrored(symmetry), .b = b(bottom), .beta = 1, .c = c(top)});
        run.multiply({.alpha = alpha, .a = a(bottom, top), .b = b(top), .beta = 1, .c = c(bottom)});
      });
}

// The lower triangle of c = alpha a bᴴ + conj(alpha) b aᴴ + beta c, or with no b of c = alpha a aᴴ + beta c.
// If c is symmetric, nothing is conjugated.
void update_symmetric(Sequence& outer, Symmetry symmetry, const Product& update) {
  const Cost cost{.flops = update.flops() * (update.b.empty() ? 1 : 2),
                  .reads_scalars_on_host = !update.has_known_scalars()};
  outer.group({update.output(), reads(update.a), reads(update.b)}, cost,
              [symmetry, alpha = update.alpha, beta = update.beta, band = update.band](
                  Sequence& run, const Operand& c, const Operand& a, const Operand& b) {
                const bool is_hermitian = symmetry == Symmetry::hermitian && is_complex(c.type);
                const Elementwise make_diagonal_real{.operation = ElementwiseOperation::real_part,
                                                     .z = c.diagonal()};
                if (is_hermitian && beta.value != 0.0) apply(run, make_diagonal_real);
                run.multiply({.alpha = alpha,
                              .a = a,
                              .b = (b.empty() ? a : b).mirrored(symmetry),
                              .beta = beta,
                              .c = c,
                              .band = band});
                if (!b.empty())
                  run.multiply({.alpha = is_hermitian ? alpha.conj() : alpha,
                                .a = b,
                                .b = a.mirrored(symmetry),
                                .beta = 1,
                                .c = c,
                                .band = band});
                if (is_hermitian) apply(run, make_diagonal_real);
              });
}

}  // namespace

void multiply_symmetric(const Stream& stream, const SymmetricProduct& product) {
  Call call(stream, product.routine);
  const Operand a = call.input("a", product.a, Band::of(product.uplo));
  const Operand b = call.input(product.b_name, product.b);
  const Operand c = call.output(product.c_name, product.c);
  call.check_square_fits(product.side, a, c);
  call.check_same_shape(b, c);
  const Coefficient alpha = call.scalar("alpha", product.alpha, c.type);
  const Coefficient beta = call.scalar("beta", product.beta, c.type);
  // On the right, transposing everything brings a to the left.
  const bool is_left = product.side == Side::left;
  const auto turned = [&](const Operand& operand) { return is_left ? operand : operand.t(); };
  const Operand lower = turned((product.uplo == Uplo::lower) == is_left ? a : a.mirrored(product.symmetry));
  call.run(c.type, product_flops(c.type, c.rows(), c.cols(), a.rows()), [&](Sequence& run) {
    if (alpha.value == 0.0) return scale(run, beta, c);
    multiply_symmetric(run, product.symmetry, run.square_limit(c.type, run.is_on_gpu(c) ? 2048 : 256),
                       {.alpha = alpha, .a = lower, .b = turned(b), .beta = beta, .c = turned(c)});
  });
}

void update_by_matrices(const Stream& stream, const RankUpdate& update) {
  Call call(stream, update.routine);
  const Operand a = call.input("a", update.a);
  const Operand b = update.b != nullptr ? call.input("b", *update.b) : Operand();
  const Operand c = call.output("c", update.c, Band::of(update.uplo));
  if (c.rows() != a.rows() || c.cols() != a.rows())
    reject("{0}: c is {1} x {2}, but for a ({3} x {4}) it must be {3} x {3}", update.routine, c.rows(),
           c.cols(), a.rows(), a.cols());
  if (update.b != nullptr) call.check_same_shape(a, b);
  const Coefficient alpha = call.scalar("alpha", update.alpha, c.type);
  const Range terms{0, alpha.value == 0.0 ? 0 : a.cols()};
  const Product product{.alpha = alpha,
                        .a = a(all, terms),
                        .b = b(all, terms),
                        .beta = call.scalar("beta", update.beta, c.type),
                        .c = update.uplo == Uplo::lower ? c : c.mirrored(update.symmetry),
                        .band = Band::of(Uplo::lower)};
  call.run(c.type, product.flops() * (b.empty() ? 1 : 2), [&](Sequence& run) {
    if (!product.changes_nothing()) update_symmetric(run, update.symmetry, product);
  });
}

}  // namespace clquilt::detail

// symm, hemm and the rank-k updates. Each halves its symmetric matrix until a diagonal block fits in a square
// of workspace, so nearly all of the work is in large products of views.
#include "blas/level3_steps.hpp"

namespace clquilt::detail {
namespace {

const ScalarArgument scalar_one{1};
const ScalarArgument scalar_zero{0};

bool is_exactly(const ScalarArgument& scalar, double value) {
  return !scalar.element && scalar.value == value;
}
Mode mode_with(const ScalarArgument& beta) { return is_exactly(beta, 0) ? Mode::overwrite : Mode::update; }

// c = alpha a b + beta c, where a's lower triangle holds it.
class SymmetricMultiplier {
 public:
  SymmetricMultiplier(Composite& composite, Symmetry symmetry, const ScalarArgument& alpha)
      : composite_(composite),
        symmetry_(symmetry),
        alpha_(alpha),
        limit_(composite.square_limit(composite.is_on_gpu() ? 2048 : 256)) {}

  void run(const View& a, const View& b, const ScalarArgument& beta, const View& c) {
    const std::int64_t size = a.rows();
    if (size <= limit_) {
      const View whole = composite_.square(size, c);
      copy_masked(composite_.stream(), composite_.routine(), a, whole,
                  {Band::of(Uplo::lower), symmetry_ == Symmetry::hermitian});
      copy_masked(composite_.stream(), composite_.routine(), mirrored(a, symmetry_), whole,
                  {{-Band::far, -1}});
      return composite_.gemm(alpha_, whole, b, beta, c);
    }
    if (composite_.run_on_copies(
            {{a, Mode::read, Band::of(Uplo::lower)}, {b, Mode::read}, {c, mode_with(beta)}},
            [&](const std::vector<View>& copies) { run(copies[0], copies[1], beta, copies[2]); })) {
      return;
    }
    const Halves halves(size, limit_);
    run(halves.first_square(a), halves.top(b), beta, halves.top(c));
    run(halves.last_square(a), halves.bottom(b), beta, halves.bottom(c));
    composite_.gemm(alpha_, mirrored(halves.below(a), symmetry_), halves.bottom(b), scalar_one,
                    halves.top(c));
    composite_.gemm(alpha_, halves.below(a), halves.top(b), scalar_one, halves.bottom(c));
  }

 private:
  Composite& composite_;
  Symmetry symmetry_;
  const ScalarArgument& alpha_;
  std::int64_t limit_;
};

// Updates the lower triangle of c. Without a second factor, b is a.
class RankUpdater {
 public:
  RankUpdater(Composite& composite, const RankUpdate& update)
      : composite_(composite),
        update_(update),
        limit_(composite.square_limit(composite.is_on_gpu() ? 512 : 128)) {}

  void run(const View& a, const View& b, const View& c) {
    const std::int64_t size = c.rows();
    const Band lower = Band::of(Uplo::lower);
    if (size <= limit_) {
      const View product = composite_.square(size, c);
      multiply(a, b, a, b, scalar_zero, product);
      return run_elementwise(composite_.stream(), {.routine = composite_.routine(),
                                                   .operation = ElementwiseOperation::add_to_scaled,
                                                   .z = {"c", c},
                                                   .x = {"the product", product},
                                                   .beta = update_.beta,
                                                   .mask = {lower, update_.symmetry == Symmetry::hermitian}});
    }
    const bool is_double = update_.b != nullptr;
    if (composite_.run_on_copies(
            {{a, Mode::read}, {is_double ? b : View(), Mode::read}, {c, mode_with(update_.beta), lower}},
            [&](const std::vector<View>& copies) { run(copies[0], copies[is_double ? 1 : 0], copies[2]); })) {
      return;
    }
    const Halves halves(size, limit_);
    multiply(halves.bottom(a), halves.bottom(b), halves.top(a), halves.top(b), update_.beta, halves.below(c));
    run(halves.top(a), halves.top(b), halves.first_square(c));
    run(halves.bottom(a), halves.bottom(b), halves.last_square(c));
  }

 private:
  // One block of the update, from the rows of a and b for its rows, and those for its columns.
  void multiply(const View& a_rows, const View& b_rows, const View& a_cols, const View& b_cols,
                const ScalarArgument& beta, const View& c) {
    const Symmetry symmetry = update_.symmetry;
    composite_.gemm(update_.alpha, a_rows, mirrored(b_cols, symmetry), beta, c);
    if (update_.b == nullptr) return;
    composite_.gemm(symmetry == Symmetry::hermitian ? conjugated(update_.alpha) : update_.alpha, b_rows,
                    mirrored(a_cols, symmetry), scalar_one, c);
  }

  Composite& composite_;
  const RankUpdate& update_;
  std::int64_t limit_;
};

}  // namespace

void subtract_gram(Composite& composite, const View& a, const View& c) {
  RankUpdater(composite,
              {composite.routine(), Symmetry::hermitian, Uplo::lower, {-1}, a, nullptr, scalar_one, c})
      .run(a, a, c);
}

void multiply_symmetric(const Stream& stream, const SymmetricProduct& product) {
  const auto& [routine, symmetry, side, uplo, alpha, a, b, beta, c, b_name, c_name] = product;
  check_square_fits(routine, side, a, c_name, c);
  if (b.rows() != c.rows() || b.cols() != c.cols())
    reject("{}: {} is {} x {}, but {} is {} x {}", routine, b_name, b.rows(), b.cols(), c_name, c.rows(),
           c.cols());
  Composite composite(stream, routine, {c_name, c}, {{"a", a}, {b_name, b}},
                      {{"alpha", &alpha}, {"beta", &beta}});
  // On the right, transposing everything brings a to the left.
  const auto turned = [&](const View& view) { return product.side == Side::left ? view : view.transposed(); };
  const View lower = turned((uplo == Uplo::lower) == (side == Side::left) ? a : mirrored(a, symmetry));
  composite.run(composite.flops(c.rows(), c.cols(), a.rows()), [&] {
    const View none = product.c.block(0, 0, product.c.rows(), 0);
    if (is_exactly(product.alpha, 0))
      return composite.gemm(scalar_zero, none, product.c.block(0, 0, 0, product.c.cols()), product.beta,
                            product.c);
    SymmetricMultiplier(composite, product.symmetry, product.alpha)
        .run(lower, turned(product.b), product.beta, turned(product.c));
  });
}

void update_by_matrices(const Stream& stream, const RankUpdate& update) {
  const View& a = update.a;
  const View& b = update.b != nullptr ? *update.b : a;
  const View& c = update.c;
  if (c.rows() != a.rows() || c.cols() != a.rows())
    reject("{}: c is {} x {}, but for a ({} x {}) it must be {} x {}", update.routine, c.rows(), c.cols(),
           a.rows(), a.cols(), a.rows(), a.rows());
  if (b.rows() != a.rows() || b.cols() != a.cols())
    reject("{}: a is {} x {}, but b is {} x {}", update.routine, a.rows(), a.cols(), b.rows(), b.cols());
  Composite composite(stream, update.routine, {"c", c}, {{"a", a}, {"b", b}},
                      {{"alpha", &update.alpha}, {"beta", &update.beta}});
  if ((a.cols() == 0 || is_exactly(update.alpha, 0)) && is_exactly(update.beta, 1)) return;
  const std::int64_t depth = is_exactly(update.alpha, 0) ? 0 : a.cols();
  composite.run(composite.flops(c.rows(), c.cols(), depth) * (update.b != nullptr ? 1 : 0.5), [&] {
    RankUpdater(composite, update)
        .run(a.block(0, 0, a.rows(), depth), b.block(0, 0, a.rows(), depth),
             update.uplo == Uplo::lower ? c : mirrored(c, update.symmetry));
  });
}

}  // namespace clquilt::detail

// svd and svdvals.
#include "routines/spectral/svd.hpp"

#include "routines/factor/qr.hpp"
#include "routines/factor/solver.hpp"
#include "routines/spectral/vectors.hpp"

namespace clquilt::detail {
namespace {

// QR runs at the rate of products, and leaves only a square to the slower bidiagonalization.
bool gains_from_qr(std::int64_t rows, std::int64_t cols) { return 4 * rows > 5 * cols; }

// a = Q B Pᴴ and B = X diag(s) Yᵀ, so u = Q X and v = P Y.
void decompose_by_bidiagonal(Sequence& run, const Operand& a, const SvdFactors& factors) {
  const CondensedForm bidiagonal = bidiagonalize(run, a);
  const MergeTree tree(run, Condensed::bidiagonal, bidiagonal, factors.s);
  if (factors.v.empty()) return;
  form_vectors(run, tree, Vectors::left, bidiagonal.left, factors.u);
  form_vectors(run, tree, Vectors::right, bidiagonal.right, factors.v);
}

// a = Q R and R = X diag(s) vᴴ, so u = Q X.
void decompose_by_qr(Sequence& run, const Operand& a, const SvdFactors& factors) {
  const Range top{0, a.cols()};
  const Workspace tau = run.workspace(a, a.type, a.cols(), 1);
  const Workspace r = run.large_workspace(factors.s, a.type, a.cols(), a.cols());
  qr(run, qr_panels(run, a), a, tau);
  fill(run, r, 0);
  copy(run, a(top), r, {Band::of(Uplo::upper)});
  decompose_by_bidiagonal(run, r, {factors.u(top, top), factors.s, factors.v});
  if (factors.v.empty()) return;
  extend_by_identity(run, factors.u, a.cols());
  apply_q(run, panels_to_apply(run, a, factors.u), Order::backwards, a, tau, factors.u);
}

// With no shape, only the values.
Spectrum try_svd(Call& call, const SpectralInput& input, std::optional<Svd> shape) {
  const Operand a = call.input("a", input.a);
  const std::int64_t count = std::min(a.rows(), a.cols());
  const auto vectors_for = [&](std::int64_t length) {
    return !shape ? 0 : *shape == Svd::full ? length : count;
  };
  const std::int64_t most_vectors = vectors_for(std::max(a.rows(), a.cols()));
  InputCheck check(call, input.info, a.cols());
  call.check_room(input.type, SvdInput::bytes(a, most_vectors));

  Spectrum result;
  const SvdFactors factors =
      new_svd_factors(call, input, {vectors_for(a.rows()), count, vectors_for(a.cols())}, result);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(input.type, SvdInput::flops(a, most_vectors), [&](Sequence& run) {
    if (a.empty()) {
      for (const Operand& vectors : {factors.u, factors.v}) extend_by_identity(run, vectors, 0);
      return check.finish(run, {});
    }
    const SvdInput work(run, a, factors.s);
    check.require_finite(run, work.matrix(), a_is_not_finite);
    if (check.has_failed(run)) return;
    multiply_by_element(run, work.decompose(run, factors).power(), factors.s);
    check.finish(run, {factors.u, factors.s, factors.v});
  });
  check.throw_if_failed();
  return result;
}

}  // namespace

SvdFactors new_svd_factors(Call& call, const SpectralInput& input, SvdCounts counts, Spectrum& result) {
  return {new_output(call, "u", input.a, {input.type, input.a.rows(), counts.left}, result.left),
          new_output(call, "s", input.a, {real_type(input.type), counts.values, 1, true}, result.values),
          new_output(call, "v", input.a, {input.type, input.a.cols(), counts.right}, result.right)};
}

SvdInput::SvdInput(Sequence& run, const Operand& a, const Operand& near)
    : is_wide_(a.rows() < a.cols()),
      tall_(run.large_workspace(near, a.type, std::max(a.rows(), a.cols()), std::min(a.rows(), a.cols()))) {
  copy(run, is_wide_ ? a.h() : a, tall_);
}

UnitScale SvdInput::decompose(Sequence& run, const SvdFactors& factors) const {
  UnitScale scale(run, tall_);
  const SvdFactors of_tall = is_wide_ ? SvdFactors{factors.v, factors.s, factors.u} : factors;
  gains_from_qr(tall_.rows(), tall_.cols()) ? decompose_by_qr(run, tall_, of_tall)
                                            : decompose_by_bidiagonal(run, tall_, of_tall);
  return scale;
}

double SvdInput::flops(const Operand& a, std::int64_t vectors) {
  const std::int64_t rows = std::max(a.rows(), a.cols());
  const std::int64_t cols = std::min(a.rows(), a.cols());
  const bool has_qr = gains_from_qr(rows, cols);
  const double for_values =
      reduction_flops(a.type, has_qr ? cols : rows, cols) + (has_qr ? 2 * lu_flops(a) : 0);
  if (vectors == 0) return for_values;
  return for_values + 2 * MergeTree::flops(a.type, cols) +
         product_flops(a.type, cols, cols, cols) * (has_qr ? 2 : 1) +
         product_flops(a.type, 2 * rows - cols, cols, vectors);
}

double SvdInput::bytes(const Operand& a, std::int64_t vectors) {
  const std::int64_t rows = std::max(a.rows(), a.cols());
  const std::int64_t cols = std::min(a.rows(), a.cols());
  const auto bytes_of = [&](std::int64_t m, std::int64_t n) {
    return Box{{0, size_of(a.type)}, {0, m}, {0, n}}.volume();
  };
  const double for_values = a.bytes() + (gains_from_qr(rows, cols) ? bytes_of(cols, cols) : 0);
  if (vectors == 0) return for_values;
  return for_values + MergeTree::workspace_bytes(a.type, cols) + bytes_of(rows, vectors) +
         bytes_of(cols, cols);
}

Spectrum svd(const Stream& stream, const SpectralInput& input, Svd shape) {
  return with_result_placed_like(stream, "svd", input.a,
                                 [&](Call& call) { return try_svd(call, input, shape); });
}

View svdvals(const Stream& stream, const SpectralInput& input) {
  return with_result_placed_like(stream, "svdvals", input.a,
                                 [&](Call& call) { return try_svd(call, input, std::nullopt).values; });
}

}  // namespace clquilt::detail

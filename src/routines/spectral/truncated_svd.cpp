// truncated_svd, by the randomized subspace iteration of Halko, Martinsson and Tropp. a takes part only in
// products, so it may live anywhere.
#include <clquilt/spectral.hpp>

#include <cmath>

#include "routines/expression/steps.hpp"
#include "routines/factor/qr.hpp"
#include "routines/factor/solver.hpp"
#include "routines/spectral/svd.hpp"

namespace clquilt::detail {
namespace {

void check_rank_and_options(const Operand& a, std::int64_t rank, const TruncatedSvdOptions& options) {
  constexpr std::int64_t most_iterations = 1000;
  if (rank < 0 || rank > std::min(a.rows(), a.cols())) {
    reject("truncated_svd: the rank is {}, but for a ({} x {}) it must be from 0 to {}", rank, a.rows(),
           a.cols(), std::min(a.rows(), a.cols()));
  }
  if (options.oversampling < 0)
    reject("truncated_svd: the oversampling is {}, but must be at least 0", options.oversampling);
  if (options.iterations < 0 || options.iterations > most_iterations)
    reject("truncated_svd: the iterations are {}, but must be from 0 to {}", options.iterations,
           most_iterations);
}

// The columns are shorter than 1.
void fill_at_random(Sequence& run, std::uint64_t seed, const Operand& columns) {
  evaluate(run, Term::normal(columns.type, columns.rows(), columns.cols(), seed), columns);
  multiply_by(run, 1 / (std::sqrt(static_cast<double>(columns.rows())) + 8), columns);
}

// A power of two. A finite matrix times columns that are no longer than this cannot overflow.
double safe_length(const Operand& columns) {
  return std::ldexp(0.25, -std::ilogb(std::sqrt(static_cast<double>(columns.rows()))));
}

// Shortens the columns from at most 1 to their safe length. Then product = a columns.
void shorten_and_multiply(Sequence& run, const Operand& a, const Operand& columns, const Operand& product) {
  multiply_by(run, safe_length(columns), columns);
  run.multiply({.a = a, .b = columns, .c = product});
}

void orthonormalize(Sequence& run, const Operand& columns) {
  const Workspace tau = run.workspace(columns, columns.type, columns.cols(), 1);
  const UnitScale scale(run, columns);
  qr(run, qr_panels(run, columns), columns, tau);
  form_q(run, panels_to_apply(run, columns, columns), columns, tau);
}

// The columns of q are orthogonal and have the safe length l, and z = aᴴ q. So a is near q zᴴ / l², and
// z / l = X diag(s) Yᴴ gives u = q Y / l and v = X.
void decompose_projection(Sequence& run, const Operand& q, const Operand& z, const SvdFactors& leading) {
  const Workspace y = run.workspace(z, z.type, z.cols(), z.cols());
  const Workspace s = run.workspace(z, leading.s.type, z.cols(), 1);
  const Range kept{0, leading.s.rows()};
  const SvdInput input(run, z, z);
  const UnitScale scale = input.decompose(run, {z, s, y});
  multiply_by(run, 1 / safe_length(q), s);
  multiply_by_element(run, scale.power(), s);
  run.multiply({.alpha = 1 / safe_length(q), .a = q, .b = y(all, kept), .c = leading.u});
  copy(run, s(kept), leading.s);
  copy(run, z(all, kept), leading.v);
}

Spectrum try_truncated_svd(Call& call, const SpectralInput& input, std::int64_t rank,
                           const TruncatedSvdOptions& options) {
  const Operand a = call.input("a", input.a);
  check_rank_and_options(a, rank, options);
  const std::int64_t width = rank + std::min(options.oversampling, std::min(a.rows(), a.cols()) - rank);
  InputCheck check(call, input.info, a.rows());
  Spectrum result;
  const SvdFactors factors = new_svd_factors(call, input, {rank, rank, rank}, result);
  const double each_side = product_flops(a.type, a.rows(), a.cols(), width) +
                           product_flops(a.type, a.rows() + a.cols(), width, width);
  call.use_full_precision();
  call.run(input.type, 2 * each_side * static_cast<double>(options.iterations + 1), [&](Sequence& run) {
    if (rank == 0) return check.finish(run, {});
    const Workspace q = run.workspace(factors.s, a.type, a.rows(), width);
    const Workspace z = run.workspace(factors.s, a.type, a.cols(), width);
    fill_at_random(run, options.seed, z);
    for (std::int64_t iteration = 0; iteration <= options.iterations; ++iteration) {
      if (iteration > 0) orthonormalize(run, z);
      shorten_and_multiply(run, a, z, q);
      if (iteration == 0) {
        check.require_finite(run, q.t(), "a holds NaN or infinity, in row {}");
        if (check.has_failed(run)) return;
      }
      orthonormalize(run, q);
      shorten_and_multiply(run, a.h(), q, z);
    }
    decompose_projection(run, q, z, factors);
    check.finish(run, {factors.u, factors.s, factors.v});
  });
  check.throw_if_failed();
  return result;
}

}  // namespace

Spectrum truncated_svd(const Stream& stream, const SpectralInput& input, std::int64_t rank,
                       const TruncatedSvdOptions& options) {
  return with_result_placed_like(stream, "truncated_svd", input.a,
                                 [&](Call& call) { return try_truncated_svd(call, input, rank, options); });
}

}  // namespace clquilt::detail

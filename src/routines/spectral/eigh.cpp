// eigh and eigvalsh.
#include <clquilt/spectral.hpp>

#include "routines/factor/cholesky.hpp"
#include "routines/factor/solver.hpp"
#include "routines/spectral/input.hpp"
#include "routines/spectral/vectors.hpp"

namespace clquilt::detail {
namespace {

struct EigenProblem {
  Uplo uplo;
  const SpectralInput& input;
  const View* b;  // or null
  bool wants_vectors;
};

void mirror_lower_triangle(Sequence& run, const Operand& a) {
  copy(run, a.h(), a, {Band::strictly(Uplo::upper)});
}

// a = L⁻¹ a L⁻ᴴ.
void to_standard_form(Sequence& run, const Operand& l, const Operand& a) {
  solve_triangular(run, Uplo::lower, Diag::non_unit, l, a);
  solve_triangular(run, Uplo::lower, Diag::non_unit, l, a.h());
  mirror_lower_triangle(run, a);
}

// a = Q T Qᴴ and T = Z diag(values) Zᵀ, so the vectors are Q Z. a is lost, and `vectors` may be empty.
void diagonalize(Sequence& run, const Operand& a, const Operand& values, const Operand& vectors) {
  const UnitScale scale(run, a);
  const CondensedForm tridiagonal = tridiagonalize(run, a);
  const MergeTree tree(run, Condensed::tridiagonal, tridiagonal, values);
  multiply_by_element(run, scale.power(), values);
  if (!vectors.empty()) form_vectors(run, tree, Vectors::eigen, tridiagonal.left, vectors);
}

Spectrum try_eigh(Call& call, const EigenProblem& problem) {
  const ElementType type = problem.input.type;
  const View& a_view = problem.input.a;
  const bool has_b = problem.b != nullptr;
  const Operand a = call.input("a", a_view, Band::of(problem.uplo));
  const Operand b = has_b ? call.input("b", *problem.b, Band::of(problem.uplo)) : Operand();
  check_square(call, a);
  if (has_b) call.check_same_shape(a, b);
  const std::int64_t n = a.rows();
  InputCheck check(call, problem.input.info, has_b ? 3 * n : n);

  const double cube = product_flops(type, n, n, n);
  double flops = reduction_flops(type, n, n) / 2 + (has_b ? cube * 5 / 3 : 0);
  double bytes = a.bytes() + b.bytes();
  if (problem.wants_vectors) {
    flops += MergeTree::flops(type, n) + cube;
    bytes += MergeTree::workspace_bytes(type, n) + a.bytes();
  }
  call.check_room(type, bytes);

  Spectrum result;
  const Operand values = new_output(call, "the values", a_view, {real_type(type), n, 1, true}, result.values);
  const Operand vectors =
      problem.wants_vectors ? new_output(call, "the vectors", a_view, {type, n, n}, result.left) : Operand();
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(type, flops, [&](Sequence& run) {
    if (a.empty()) return check.finish(run, {});
    const Workspace matrix = run.large_workspace(values, type, n, n);
    const Workspace l = run.large_workspace(values, type, b.rows(), n);
    copy(run, as_lower(problem.uplo, a), matrix, {.band = lower, .has_real_diagonal = true});
    mirror_lower_triangle(run, matrix);
    check.require_finite(run, matrix, a_is_not_finite);
    if (has_b) {  // b = L Lᴴ, and the vectors are L⁻ᴴ times those of L⁻¹ a L⁻ᴴ
      copy(run, as_lower(problem.uplo, b), l, {lower});
      cholesky(run, cholesky_panels(run, l), l);
      check.require_positive(run, l.diagonal(),
                             "b is not positive definite: the pivot of column {} is not a positive number");
      if (check.has_failed(run)) return;
      to_standard_form(run, l, matrix);
      check.require_finite(run, matrix, "b is so small beside a that the eigenvalues overflow, in column {}");
    }
    if (check.has_failed(run)) return;
    diagonalize(run, matrix, values, vectors);
    if (has_b) solve_triangular(run, Uplo::upper, Diag::non_unit, l.h(), vectors);
    check.finish(run, {values, vectors});
  });
  check.throw_if_failed();
  return result;
}

Spectrum solve_eigenproblem(const Stream& stream, std::string_view routine, const EigenProblem& problem) {
  return with_result_placed_like(stream, routine, problem.input.a,
                                 [&](Call& call) { return try_eigh(call, problem); });
}

}  // namespace

Spectrum eigh(const Stream& stream, Uplo uplo, const SpectralInput& input, const View* b) {
  return solve_eigenproblem(stream, "eigh", {.uplo = uplo, .input = input, .b = b, .wants_vectors = true});
}

View eigvalsh(const Stream& stream, Uplo uplo, const SpectralInput& input) {
  return solve_eigenproblem(stream, "eigvalsh",
                            {.uplo = uplo, .input = input, .b = nullptr, .wants_vectors = false})
      .values;
}

}  // namespace clquilt::detail

// pinv and minimum_norm. With a = u diag(s) vᴴ, the pseudo-inverse is v diag(1 / s) uᴴ, less the smallest s.
#include <clquilt/spectral.hpp>

#include "kernels/spectral/values.hpp"
#include "routines/expression/steps.hpp"
#include "routines/factor/solver.hpp"
#include "routines/spectral/svd.hpp"

namespace clquilt::detail {
namespace {

double checked_cutoff(const Call& call, const Operand& a, std::optional<double> cutoff) {
  if (cutoff && !(*cutoff >= 0))
    reject("{}: the cutoff is {}, but must be at least 0", call.routine(), *cutoff);
  return cutoff.value_or(static_cast<double>(std::max(a.rows(), a.cols())) *
                         (needs_double(a.type) ? 0x1p-52 : 0x1p-23));
}

// `factors` is a row.
void multiply_columns(Sequence& run, const Operand& factors, const Operand& matrix) {
  apply(run, {.operation = ElementwiseOperation::multiply, .z = matrix, .x = matrix, .y = factors});
}

// The pseudo-inverse of the input, as its scale leaves that, is `left` times `right`.
class InverseFactors {
 public:
  // Leaves the rank in one element, or with none in workspace.
  InverseFactors(Sequence& run, const SvdInput& input, double cutoff, const Operand& rank)
      : u_(vectors_for(run, input.matrix())),
        v_(vectors_for(run, input.matrix().h())),
        s_(run.workspace(v_, real_type(v_.type), v_.cols(), 1)),
        scale_(input.decompose(run, {u_, s_, v_})) {
    const Workspace inverses = run.workspace(s_, v_.type, s_.rows(), 1);
    const Workspace unused_rank = run.workspace(s_, ElementType::int64, rank.empty() ? 1 : 0, 1);
    run.kernel({reads_once(s_), overwrites(inverses), overwrites(rank.empty() ? unused_rank(all) : rank)},
               [cutoff](Launcher& launcher, const auto&... blocks) {
                 launch_invert_values(launcher, cutoff, blocks...);
               });
    multiply_columns(run, inverses.t(), v_);
  }

  const Operand& left() const { return v_; }
  Operand right() const { return u_.h(); }
  const UnitScale& scale() const { return scale_; }

 private:
  static Workspace vectors_for(Sequence& run, const Operand& a) {
    return run.large_workspace(a, a.type, a.rows(), std::min(a.rows(), a.cols()));
  }

  Workspace u_;
  Workspace v_;
  Workspace s_;
  UnitScale scale_;
};

View try_pinv(Call& call, const SpectralInput& input, std::optional<double> given_cutoff) {
  const Operand a = call.input("a", input.a);
  const double cutoff = checked_cutoff(call, a, given_cutoff);
  const std::int64_t count = std::min(a.rows(), a.cols());
  InputCheck check(call, input.info, a.cols());
  call.check_room(input.type, SvdInput::bytes(a, count) + a.bytes());
  View result;
  const Operand x = new_output(call, "the pseudo-inverse", input.a, {input.type, a.cols(), a.rows()}, result);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(input.type, SvdInput::flops(a, count) + product_flops(a.type, a.rows(), a.cols(), count),
           [&](Sequence& run) {
             if (a.empty()) return check.finish(run, {});
             const SvdInput work(run, a, x);
             check.require_finite(run, work.matrix(), a_is_not_finite);
             if (check.has_failed(run)) return;
             const InverseFactors inverse(run, work, cutoff, {});
             run.multiply({.a = inverse.left(), .b = inverse.right(), .c = x});
             multiply_by_element(run, inverse.scale().inverse(), x);
             check.finish(run, {x});
           });
  check.throw_if_failed();
  return result;
}

// See cl/spectral/column_scales.cl.
Workspace column_scales(Sequence& run, const UnitScale& a_scale, const Operand& b) {
  const Workspace largest = run.workspace(b, real_type(b.type), b.cols(), 1);
  Workspace scales = run.workspace(b, b.type, 3, b.cols());
  reduce(run, Reducer::maximum, Per::column, Term::apply(Operator::abs, {term_of(b)}), largest);
  for (const Rect& patch : run.patches({scales}, {.keeps_columns_whole = true})) {
    run.kernel({overwrites(scales(patch)), reads_once(largest(patch.cols)), reads(a_scale.power())},
               launch_column_scales);
  }
  return scales;
}

// x = (the pseudo-inverse) b. b is lost.
void apply_inverse(Sequence& run, const InverseFactors& inverse, const Operand& b, const Operand& x) {
  if (b.empty()) return;
  const Workspace scales = column_scales(run, inverse.scale(), b);
  const Workspace projected = run.workspace(b, b.type, inverse.right().rows(), b.cols());
  multiply_columns(run, scales(Range{0, 1}), b);
  run.multiply({.a = inverse.right(), .b = b, .c = projected});
  run.multiply({.a = inverse.left(), .b = projected, .c = x});
  multiply_columns(run, scales(Range{1, 2}), x);
  multiply_columns(run, scales(Range{2, 3}), x);
}

MinimumNorm<View> try_minimum_norm(Call& call, const System& system, std::optional<double> given_cutoff) {
  const Operand a = call.input("a", system.a);
  const Operand b = call.input("b", system.b);
  check_right_sides(call, a, b);
  const double cutoff = checked_cutoff(call, a, given_cutoff);
  const std::int64_t count = std::min(a.rows(), a.cols());
  InputCheck check(call, system.info, a.cols() + b.cols());
  call.check_room(system.type, SvdInput::bytes(a, count));
  View result;
  const Operand x = new_output(call, "x", system.b, solution_shape(system, a, b), result);
  const HostValues rank_value(ElementType::int64, 1, 1);
  const Operand rank = call.output_on_host("the rank", rank_value);
  const double flops =
      SvdInput::flops(a, count) + product_flops(a.type, a.rows() + a.cols(), b.cols(), count);
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(system.type, flops, [&](Sequence& run) {
    if (a.empty()) return check.finish(run, {});
    const SvdInput work(run, a, run.is_on_host(a) ? x : a);
    const Workspace right_sides = run.workspace(work.matrix(), a.type, b.rows(), b.cols());
    copy(run, b, right_sides);
    check.require_finite(run, work.matrix(), a_is_not_finite);
    check.require_finite(run, right_sides, "b holds NaN or infinity, in column {}");
    if (check.has_failed(run)) return;
    apply_inverse(run, InverseFactors(run, work, cutoff, rank), right_sides, x);
    check.finish(run, {x});
  });
  check.throw_if_failed();
  return {result, static_cast<std::int64_t>(rank_value.get(0, 0).real())};
}

}  // namespace

View pinv(const Stream& stream, const SpectralInput& input, std::optional<double> cutoff) {
  return with_result_placed_like(stream, "pinv", input.a,
                                 [&](Call& call) { return try_pinv(call, input, cutoff); });
}

MinimumNorm<View> minimum_norm(const Stream& stream, const System& system, std::optional<double> cutoff) {
  return with_result_placed_like(stream, "minimum_norm", system.b,
                                 [&](Call& call) { return try_minimum_norm(call, system, cutoff); });
}

}  // namespace clquilt::detail

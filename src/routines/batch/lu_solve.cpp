// getrs, solve and inverse on batches.
#include <clquilt/batch_solvers.hpp>

#include "kernels/blas/copy.hpp"
#include "routines/batch/arguments.hpp"
#include "routines/batch/lu.hpp"
#include "routines/batch/pivots.hpp"
#include "routines/batch/substitution.hpp"
#include "routines/factor/info.hpp"
#include "routines/factor/panels.hpp"

namespace clquilt::detail {
namespace {

// With a member for each of the model's.
Workspace workspace_for_members(Sequence& run, const Operand& model, ElementType type, std::int64_t cols) {
  Workspace result = run.workspace(model, type, model.rows(), cols * model.count);
  result.window.cols = cols;
  result.step = {0, model.count > 1 ? cols : 0};
  result.count = model.count;
  return result;
}

// Copies the first member's element to the others.
void repeat_first(Sequence& run, const Operand& info) {
  const Members members = run.members_of(info);
  Block first = members.first;
  first.rows = std::max<std::int64_t>(members.count - 1, 0);
  first.row_stride = 0;
  Block others = first;
  others.offset += members.stride;
  others.row_stride = members.stride;
  run.enqueue([&](Launcher& launcher) { launch_copy(launcher, first, others); });
}

// x = a⁻¹ b, where no b stands for the identity. An a that all members share is factored once.
void factor_and_solve(Sequence& run, const Operand& a, const std::optional<Operand>& b, const Operand& x,
                      const Operand& info) {
  const Workspace factors = workspace_for_members(run, a, a.type, a.cols());
  const Workspace pivots = workspace_for_members(run, a, ElementType::int64, 1);
  lu_of_members(run, a, factors, pivots, info);
  if (a.count < info.count) repeat_first(run, info);
  solve_members(run,
                {.x = x, .b = b, .pivots = pivots, .lower = {{factors, Diag::unit}}, .upper = {{factors}}});
  // Outside a task, the substitution may fail by itself, and `info` must show that.
  if (!run.is_in_task()) find_failure(run, factors.diagonal(), std::nullopt, x, info);
}

}  // namespace

void getrs(const Stream& stream, Side side, Op op, const BatchView& a_view, const View& pivots_view,
           const BatchView& b_view) {
  Call call(stream, "getrs");
  const Operand a = call.input("a", a_view);
  const Operand b = call.output("b", b_view);
  call.check_square_fits(side, a, b);
  call.check_members(a, b);
  const Operand pivots = call.input("pivots", pivots_for(call, pivots_view, a));
  // b = U⁻¹ L⁻¹ Pᵀ b, or with a transposed b = P L⁻ᵀ U⁻ᵀ b. On the right, that is done to bᵀ.
  const bool is_plain = side == Side::left && op == Op::none;
  const Operand turned = is_plain ? a : op == Op::conjugate_transpose ? a.h() : a.t();
  const Operand sides = side == Side::left ? b : b.t();
  run_on_members(call, sides, solve_flops(sides), [&](Sequence& outer, Cost each) {
    outer.by_members(
        {updates(sides), reads(turned), reads(pivots)}, each, suits_kernels(sides),
        [is_plain](Sequence& run, const Operand& x, const Operand& factors, const Operand& rows) {
          solve_members(run, {.x = x,
                              .pivots = rows,
                              .exchanges_last = !is_plain,
                              .lower = {{factors, is_plain ? Diag::unit : Diag::non_unit}},
                              .upper = {{factors, is_plain ? Diag::non_unit : Diag::unit}}});
        });
    // It comes last, so that the solve does not wait for the host.
    check_member_pivots(outer, pivots, b);
  });
}

BatchView solve_batch(const Stream& stream, ElementType type, const BatchView& a_view,
                      const BatchView* b_view, const View* info_view) {
  Call call(stream, b_view != nullptr ? "solve" : "inverse");
  Operand a = call.input("a", a_view);
  const Operand b = b_view != nullptr ? call.input("b", *b_view) : a;
  a.type = type;  // an empty handle has none
  check_square(call, a);
  if (b.rows() != a.rows()) reject("solve: a is {} x {}, but b has {} rows", a.rows(), a.cols(), b.rows());
  if (b.count != 1) call.check_members(a, b);
  const BatchView& model = b_view != nullptr && (b.count != 1 || a.count == 1) ? *b_view : a_view;
  const std::int64_t count = model.count();
  const MemberInfo info(call, info_view, count);
  const View whole = call.new_matrix(model.first(), {type, a.rows(), b.cols() * count});
  BatchView solution = BatchView::cut(whole, b.cols(), count);
  const Operand x = call.output("x", solution);

  run_on_members(call, x, lu_flops(a) + solve_flops(x), [&](Sequence& outer, Cost each) {
    // Long columns are padded by up to a tenth.
    each.workspace_bytes =
        (a.cols() * size_of(type) + size_of(ElementType::int64)) * (a.rows() + a.rows() / 10);
    outer.by_members(
        {overwrites(x), overwrites(info.operand()), reads(a), reads(b_view != nullptr ? b : Operand())}, each,
        suits_kernels(x),
        [inverts = b_view == nullptr](Sequence& run, const Operand& solutions, const Operand& failures,
                                      const Operand& members, const Operand& sides) {
          factor_and_solve(run, members, inverts ? std::nullopt : std::optional(sides), solutions, failures);
        });
  });
  info.throw_if_failed(singular_member);
  return solution;
}

}  // namespace clquilt::detail

// potrf and potrs on batches.
#include "routines/factor/cholesky.hpp"

#include <clquilt/batch_solvers.hpp>

#include "routines/batch/arguments.hpp"
#include "routines/batch/substitution.hpp"
#include "routines/factor/info.hpp"

namespace clquilt::detail {
namespace {

// A = L Lᴴ, for the columns from `first`. They are halved down to panels that one kernel takes.
void cholesky_of_members(Sequence& run, const Operand& a, const Operand& info, std::int64_t first = 0) {
  if (!run.is_in_task()) {
    cholesky(run, cholesky_panels(run, a), a);
    return find_failure(run, a.diagonal(), 0, a, info);
  }
  const std::int64_t width = member_panel_width(run.device_near(a).properties, a.type, a.rows());
  if (a.cols() <= width) {
    return run.enqueue([&](Launcher& launcher) {
      launch_member_cholesky(launcher, run.members_of(a), first, run.members_of(info));
    });
  }
  const auto [left, right] = halves(a.cols(), width);
  const Operand a22 = a(from(right), right);
  cholesky_of_members(run, a(all, left), info, first);
  subtract_product(run, a(from(right), left), a(right, left).h(), a22, lower);  // A22 -= L21 L21ᴴ
  cholesky_of_members(run, a22, info, first + right.begin);
}

}  // namespace

void potrf(const Stream& stream, const BatchView& a_view, const View* info_view) {
  Call call(stream, "potrf");
  const Operand a = call.output("a", a_view);
  check_square(call, a);
  const MemberInfo info(call, info_view, a.count);
  run_on_members(call, a, lu_flops(a) / 2, [&](Sequence& outer, Cost each) {
    outer.by_members({updates(a), overwrites(info.operand())}, each, suits_kernels(a),
                     [](Sequence& run, const Operand& members, const Operand& failures) {
                       cholesky_of_members(run, members, failures);
                     });
  });
  info.throw_if_failed("is not positive definite: the pivot of column {} is not positive, or not finite");
}

void potrs(const Stream& stream, const BatchView& a_view, const BatchView& b_view) {
  Call call(stream, "potrs");
  const Operand a = call.input("a", a_view);
  const Operand b = call.output("b", b_view);
  call.check_square_fits(Side::left, a, b);
  call.check_members(a, b);
  run_on_members(call, b, solve_flops(b), [&](Sequence& outer, Cost each) {
    outer.by_members({updates(b), reads(a)}, each, suits_kernels(b),
                     [](Sequence& run, const Operand& x, const Operand& l) {
                       solve_members(run, {.x = x, .lower = {{l}}, .upper = {{l.h()}}});
                     });
  });
}

}  // namespace clquilt::detail

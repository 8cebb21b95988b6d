// getrf on batches. The columns are halved down to panels that one kernel takes.
#include "routines/batch/lu.hpp"

#include <clquilt/batch_solvers.hpp>

#include "routines/batch/arguments.hpp"
#include "routines/batch/pivots.hpp"
#include "routines/batch/substitution.hpp"
#include "routines/factor/info.hpp"
#include "routines/factor/lu.hpp"

namespace clquilt::detail {

void lu_of_members(Sequence& run, const Operand& source, const Operand& a, const Operand& pivots,
                   const Operand& info, std::int64_t first) {
  const DeviceProperties& device = run.device_near(a).properties;
  const std::int64_t width = member_panel_width(device, a.type, a.rows());
  if (run.is_in_task() && (a.cols() <= width || a.rows() == 0)) {
    const bool may_use_ptx = device.driver == Driver::nvidia && run.has_own_nvidia_gpu(a.type);
    return run.enqueue([&](Launcher& launcher) {
      launch_member_lu(launcher, run.members_of(source), run.members_of(a(all, {0, width})),
                       run.members_of(pivots), first, run.members_of(info), may_use_ptx);
    });
  }
  solve_members(run, {.x = a, .b = source});
  if (!run.is_in_task()) {
    lu(run, lu_panels(run, a), a, pivots);
    return find_failure(run, a.diagonal(), std::nullopt, a, info);
  }
  const std::int64_t steps = pivots.rows();
  const Range left = steps > width ? halves(steps, width).first : Range{0, steps};
  const Range right = after(left);
  lu_of_members(run, a(all, left), a(all, left), pivots(left), info, first);
  solve_members(run, {.x = a(all, right), .pivots = pivots(left), .first = first});
  solve_members(run, {.x = a(left, right), .lower = {{a(left, left), Diag::unit}}});  // U12 = L11⁻¹ A12
  if (left.end == steps) return;
  subtract_product(run, a(right, left), a(left, right), a(right, right));  // A22 -= L21 U12
  lu_of_members(run, a(right, right), a(right, right), pivots(right), info, first + right.begin);
  solve_members(run, {.x = a(right, left), .pivots = pivots(right), .first = first + right.begin});
}

void getrf(const Stream& stream, const BatchView& a_view, const View& pivots_view, const View* info_view) {
  Call call(stream, "getrf");
  const Operand a = call.output("a", a_view);
  const Operand pivots = call.output("pivots", pivots_for(call, pivots_view, a));
  const MemberInfo info(call, info_view, a.count);
  run_on_members(call, a, lu_flops(a), [&](Sequence& outer, Cost each) {
    outer.by_members({updates(a), overwrites(pivots), overwrites(info.operand())}, each, suits_kernels(a),
                     [](Sequence& run, const Operand& members, const Operand& rows, const Operand& failures) {
                       lu_of_members(run, members, members, rows, failures);
                     });
  });
  info.throw_if_failed(singular_member);
}

}  // namespace clquilt::detail

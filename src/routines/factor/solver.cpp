#include "routines/factor/solver.hpp"

#include "routines/factor/panels.hpp"

namespace clquilt::detail {
namespace {

View try_solver(Call& call, const System& system, const Solver& solver) {
  const Operand given = call.input("a", system.a);
  const Operand b = call.input("b", system.b);
  if (solver.needs_square) check_square(call, given);
  const Operand a = as_lower(system.uplo, given);
  check_right_sides(call, a, b);
  const Info info(call, system.info);
  View solution = call.new_matrix(system.b, solution_shape(system, a, b));
  const Operand x = call.output("x", solution);

  const double flops =
      solver.factor_flops * lu_flops(a) + 2 * product_flops(a.type, a.rows(), a.cols(), b.cols());
  call.use_full_precision();
  call.avoid_full_devices(a);
  call.run(system.type, flops, [&](Sequence& run) {
    const auto [cost, steps] = solver.method_for(run, a, b);
    run.group({reads_once(a, solver.band), reads_once(b), overwrites(x), overwrites(info.operand())},
              {flops, cost.workspace_bytes + static_cast<std::int64_t>(a.bytes() + b.bytes())}, steps);
  });
  info.throw_if_failed(solver.failure, a.rows() < a.cols() ? "row" : "column");
  return solution;
}

}  // namespace

View solve_system(const Stream& stream, const System& system, const Solver& solver) {
  return with_result_placed_like(stream, solver.routine, system.b,
                                 [&](Call& call) { return try_solver(call, system, solver); });
}

void check_right_sides(const Call& call, const Operand& a, const Operand& b) {
  if (b.rows() != a.rows())
    reject("{}: a is {} x {}, but b has {} rows", call.routine(), a.rows(), a.cols(), b.rows());
}

}  // namespace clquilt::detail

#include "blas/lane.hpp"
#include "blas/level3_steps.hpp"
#include "blas/sweep.hpp"
#include "lapack/method.hpp"
#include "lapack/verdict.hpp"

namespace clquilt::detail {
namespace {

// Row 0 of `columns` has the number `first` in the pivots.
void exchange_rows(const Composite& composite, const View& pivots, std::int64_t first, Order order,
                   const View& columns) {
  Call call(composite.stream(), composite.routine());
  run_sweep(call, {.type = composite.type(),
                   .operands = {{call.operand("the matrix", columns), Mode::update},
                                {call.operand("pivots", pivots), Mode::read, Follows::nothing}},
                   .launch =
                       [first, order](DeviceLauncher& launcher, const Patch& patch) {
                         launch_exchange(launcher, patch.blocks[1], first, order, patch.blocks[0]);
                       },
                   .keeps_columns_whole = true});
}

class Lu final : public Method {
 public:
  using Method::Method;

  Panel factor(Slot slot, const View& columns, std::int64_t first) override {
    const View factors = bring(slot, Workspace::Part::factors, columns);
    const View pivots = workspace().get(slot, Workspace::Part::pivots, columns.cols(), 1);
    workspace().run(*slot.device, {{factors, Mode::update}, {pivots, Mode::overwrite}},
                    [first](const PanelKernels& kernels, const std::vector<Block>& blocks) {
                      kernels.lu(blocks[0], blocks[1], first);
                    });
    return {first, factors, pivots};
  }

  Panel send(const Panel& panel, Slot slot) override {
    return {panel.first, bring(slot, Workspace::Part::factors, panel.factors),
            bring(slot, Workspace::Part::pivots, panel.marks)};
  }

  void update(const Panel& panel, const View& columns, std::int64_t /*distance*/) override {
    const Range top{0, panel.factors.cols()};
    if (const Lane* lane = Lane::current()) {
      // All is on the lane's device, and a slab is too narrow to pay for a job for each small step.
      workspace().run(
          composite().engine().device(lane->device()),
          {{rows_in(panel.factors, top), Mode::read}, {panel.marks, Mode::read}, {columns, Mode::update}},
          [first = panel.first](const PanelKernels& kernels, const std::vector<Block>& blocks) {
            kernels.form_u(blocks[0], blocks[1], first, blocks[2]);
          });
    } else {
      settle(panel.marks, panel.first, columns);
      apply_triangle(composite(), {true, Uplo::lower, Diag::unit}, rows_in(panel.factors, top),
                     rows_in(columns, top));
    }
    composite().gemm({-1}, rows_below(panel.factors, top.end), rows_in(columns, top), {1},
                     rows_below(columns, top.end));
  }

  void settle(const View& marks, std::int64_t first, const View& columns) override {
    exchange_rows(composite(), marks, first, Order::forwards, columns);
  }
};

}  // namespace

std::unique_ptr<Method> lu_method(Composite& composite, Workspace& workspace) {
  return std::make_unique<Lu>(composite, workspace);
}

void solve_lu(Composite& composite, Side side, const View& a, const View& pivots, const View& b) {
  if (side == Side::left) {
    exchange_rows(composite, pivots, 0, Order::forwards, b);
    apply_triangle(composite, {true, Uplo::lower, Diag::unit}, a, b);
    return apply_triangle(composite, {true, Uplo::upper, Diag::non_unit}, a, b);
  }
  apply_triangle(composite, {true, Uplo::lower, Diag::non_unit}, a.transposed(), b.transposed());
  apply_triangle(composite, {true, Uplo::upper, Diag::unit}, a.transposed(), b.transposed());
  exchange_rows(composite, pivots, 0, Order::backwards, b.transposed());
}

void getrs(const Stream& stream, Side side, const View& a, const View& pivots, const View& b) {
  check_square_fits("getrs", side, a, "b", b);
  check_marks("getrs", "pivots", pivots, a);
  Composite composite(stream, "getrs", {"b", b}, {{"a", a}, {"pivots", pivots}}, {});
  composite.run(composite.flops(b.rows(), b.cols(), a.rows()), [&] {
    check_pivots(composite, pivots, b);
    solve_lu(composite, side, a, pivots, b);
  });
}

}  // namespace clquilt::detail

// The routines that compute each element from the elements with the same indices, and the updates by outer
// products.
#include <clquilt/level1.hpp>
#include <clquilt/level2.hpp>

#include "routines/blas.hpp"

namespace clquilt::detail {
namespace {

using Operation = ElementwiseOperation;

void run_elementwise(Call& call, const Elementwise& step) {
  for (const Operand* input : {&step.x, &step.y}) {
    if (!input->name.empty()) call.check_same_shape(*input, step.z);
  }
  call.allow_identical_operands();
  call.run(step.z.type, 0, [&](Sequence& run) { apply(run, step); });
}

}  // namespace

void apply(Sequence& run, const Elementwise& step) {
  const Operation operation = step.operation;
  if ((operation == Operation::add || operation == Operation::add_product) && step.alpha.value == 0.0) return;
  // A patch for each pair of a panel of rows and a panel of columns would take far longer than a copy.
  if (operation == Operation::swap && run.are_cut_across(step.y, step.z)) {
    const Workspace old_y = copy_to_host(run, step.y);
    copy(run, step.z, step.y);
    return copy(run, old_y, step.z);
  }
  for (Operand Elementwise::*const input : {&Elementwise::x, &Elementwise::y}) {
    if (!run.are_cut_across(step.*input, step.z) && !run.are_cut_across(step.*input, step.y)) continue;
    const Workspace gathered = copy_to_host(run, step.*input);
    Elementwise next = step;
    next.*input = static_cast<const Operand&>(gathered);
    return apply(run, next);
  }
  const bool assigns = operation == Operation::fill ||
                       (operation >= Operation::multiply && operation <= Operation::divide_zero_safely);
  for (const Rect& patch : run.patches({step.z, step.x, step.y})) {
    if (!step.mask.band.meets(patch)) continue;
    const Mask mask{step.mask.band.within(patch), step.mask.has_real_diagonal};
    const auto use_of = [&](const Operand& input, Mode mode) {
      const Operand part = input.under({{0, 1}, patch.rows, patch.cols});
      return Use{.operand = part, .mode = mode, .is_reused = operation == Operation::add_product};
    };
    run.kernel({{step.z(patch), assigns ? Mode::overwrite : Mode::update, mask.band},
                use_of(step.x, Mode::read),
                use_of(step.y, operation >= Operation::swap ? Mode::update : Mode::read),
                reads_once(step.alpha.element),
                reads_once(step.beta.element)},
               [operation, mask, alpha = step.alpha.value, beta = step.beta.value](
                   Launcher& launcher, const Block& z, const Block& x, const Block& y,
                   const Block& alpha_element, const Block& beta_element) {
                 launch_elementwise(launcher, {.operation = operation,
                                               .mask = mask,
                                               .z = z,
                                               .x = x,
                                               .y = y,
                                               .alpha = alpha,
                                               .alpha_element = alpha_element,
                                               .beta = beta,
                                               .beta_element = beta_element});
               });
  }
}

void fill(const Stream& stream, const ScalarArgument& value, const View& x) {
  Call call(stream, "fill");
  const Operand z = call.output("x", x);
  run_elementwise(call, {.operation = Operation::fill, .z = z, .alpha = call.scalar("value", value, z.type)});
}

void scal(const Stream& stream, const ScalarArgument& alpha, const View& x) {
  Call call(stream, "scal");
  const Operand z = call.output("x", x);
  run_elementwise(call,
                  {.operation = Operation::scale, .z = z, .alpha = call.scalar("alpha", alpha, z.type)});
}

void axpy(const Stream& stream, const ScalarArgument& alpha, const View& x, const View& y) {
  Call call(stream, "axpy");
  const Operand z = call.output("y", y);
  run_elementwise(call, {.operation = Operation::add,
                         .z = z,
                         .x = call.input("x", x),
                         .alpha = call.scalar("alpha", alpha, z.type)});
}

void multiply(const Stream& stream, const View& x, const View& y, const View& z) {
  Call call(stream, "multiply");
  run_elementwise(call, {.operation = Operation::multiply,
                         .z = call.output("z", z),
                         .x = call.input("x", x),
                         .y = call.input("y", y)});
}

void divide(const Stream& stream, const View& x, const View& y, const View& z, ZeroByZero zero_by_zero) {
  Call call(stream, "divide");
  const Operation operation =
      zero_by_zero == ZeroByZero::zero ? Operation::divide_zero_safely : Operation::divide;
  run_elementwise(
      call,
      {.operation = operation, .z = call.output("z", z), .x = call.input("x", x), .y = call.input("y", y)});
}

void swap(const Stream& stream, const View& x, const View& y) {
  Call call(stream, "swap");
  run_elementwise(call, {.operation = Operation::swap, .z = call.output("x", x), .y = call.output("y", y)});
}

void rot(const Stream& stream, const View& x, const View& y, const ScalarArgument& c,
         const ScalarArgument& s) {
  Call call(stream, "rot");
  const Operand z = call.output("x", x);
  run_elementwise(call, {.operation = Operation::rotate,
                         .z = z,
                         .y = call.output("y", y),
                         .alpha = call.scalar("c", c, z.type),
                         .beta = call.scalar("s", s, z.type)});
}

void update_by_vectors(const Stream& stream, const VectorUpdate& update) {
  Call call(stream, update.routine);
  const Band band = update.uplo ? Band::of(*update.uplo) : Band();
  const Operand a = call.output("a", update.a, band);
  const Operand x = call.input("x", update.x);
  const Operand y = call.input("y", update.y);
  if (x.rows() != a.rows() || y.rows() != a.cols())
    reject("{}: a is {} x {}, but the vectors make a {} x {} product", update.routine, a.rows(), a.cols(),
           x.rows(), y.rows());
  const Coefficient alpha = call.scalar("alpha", update.alpha, a.type);
  const bool is_hermitian = update.symmetry == Symmetry::hermitian;
  const Mask mask{band, update.uplo && is_hermitian};
  call.run(a.type, 0, [&](Sequence& run) {
    const auto add = [&](const Coefficient& factor, const Operand& column, const Operand& row) {
      apply(run, {.operation = Operation::add_product,
                  .z = a,
                  .x = column,
                  .y = row.mirrored(update.symmetry),
                  .alpha = factor,
                  .mask = mask});
    };
    add(alpha, x, y);
    if (update.adds_mirror) add(is_hermitian ? alpha.conj() : alpha, y, x);
  });
}

}  // namespace clquilt::detail

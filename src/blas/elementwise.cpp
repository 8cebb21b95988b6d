#include "blas/elementwise.hpp"

#include <clquilt/level2.hpp>

#include "blas/composite.hpp"
#include "blas/sweep.hpp"

namespace clquilt::detail {
namespace {

using Operation = ElementwiseOperation;

Mode mode_of_output(const ElementwiseCall& arguments, const Operand& z, const Factor& beta) {
  const ElementwiseOperation operation = arguments.operation;
  const bool is_assigned = operation == Operation::fill ||
                           (operation >= Operation::multiply && operation <= Operation::divide_zero_safely) ||
                           (operation == Operation::add_to_scaled && beta.value == 0.0);
  return is_assigned && arguments.mask.band.covers(all_of(z.first)) ? Mode::overwrite : Mode::update;
}

}  // namespace

void run_elementwise(const Stream& stream, const ElementwiseCall& arguments) {
  Call call(stream, arguments.routine);
  const ElementwiseOperation operation = arguments.operation;
  const Operand z = call.operand(arguments.z.name, arguments.z.view);
  const ElementType type = z.empty() ? ElementType::float32 : z.storage->shape().type;
  const Factor alpha = call.factor(arguments.scalar_names[0], arguments.alpha, type, z);
  const Factor beta = call.factor(arguments.scalar_names[1], arguments.beta, type, z);
  const Band band = arguments.mask.band;
  Sweep sweep{type, {{z, mode_of_output(arguments, z, beta), Follows::patch, band}}, {alpha, beta}};
  for (const NamedView* named : {&arguments.x, &arguments.y}) {
    if (named->name.empty()) continue;
    const Operand operand = call.operand(named->name, named->view);
    if (operation == Operation::add_product) {
      call.check_disjoint(z, operand);
      sweep.operands.push_back({operand, Mode::read, named == &arguments.x ? Follows::rows : Follows::cols});
      continue;
    }
    call.check_same_shape(operand, z);
    if (!are_identical(operand, z)) call.check_disjoint(z, operand);
    const bool is_written = operation >= Operation::swap;
    if (is_written) {
      call.check_disjoint(operand, alpha.source);
      call.check_disjoint(operand, beta.source);
    }
    sweep.operands.push_back({operand, is_written ? Mode::update : Mode::read});
  }
  const bool adds = operation == Operation::add || operation == Operation::add_product;
  if (adds && alpha.value == 0.0) return;

  sweep.launch = [operation, adds, mask = arguments.mask, has_x = !arguments.x.name.empty(),
                  has_y = !arguments.y.name.empty()](DeviceLauncher& launcher, const Patch& patch) {
    if (adds && patch.scalars[0] == 0.0) return;
    ElementwiseProblem problem{operation,
                               {mask.band.within(patch.rect), mask.has_real_diagonal},
                               patch.scalars[0],
                               patch.scalars[1],
                               has_x ? patch.blocks[1] : Block(),
                               has_y ? patch.blocks.back() : Block(),
                               patch.blocks[0]};
    if (operation == Operation::add_product) problem.x.col_stride = problem.y.row_stride = 0;
    launch_elementwise(launcher, problem);
  };
  run_sweep(call, std::move(sweep));
}

void copy_masked(const Stream& stream, std::string_view routine, const View& from_view, const View& to_view,
                 Mask mask) {
  Call call(stream, routine);
  const Operand from = call.operand("from", from_view);
  const Operand to = call.operand("to", to_view);
  call.check_same_shape(from, to);
  if (to.empty() || are_identical(from, to)) return;
  call.check_disjoint(to, from);
  const Mode mode = mask.band.covers(all_of(to.first)) ? Mode::overwrite : Mode::update;
  run_sweep(call, {.type = type_between(from.storage->shape().type, to.storage->shape().type),
                   .operands = {{to, mode, Follows::patch, mask.band},
                                {from, Mode::read, Follows::patch, mask.band}},
                   .launch = [mask](DeviceLauncher& launcher, const Patch& patch) {
                     launch_convert(launcher, patch.blocks[1], patch.blocks[0],
                                    {mask.band.within(patch.rect), mask.has_real_diagonal});
                   }});
}

ScalarArgument conjugated(ScalarArgument scalar) {
  scalar.value = std::conj(scalar.value);
  if (scalar.element) scalar.element = scalar.element->conjugated();
  return scalar;
}

void convert(const Stream& stream, const View& from, const View& to, std::optional<Uplo> uplo) {
  copy_masked(stream, "copy", from, to, {uplo ? Band::of(*uplo) : Band()});
}

void fill(const Stream& stream, const ScalarArgument& value, const View& x) {
  run_elementwise(stream, {.routine = "fill",
                           .operation = Operation::fill,
                           .z = {"x", x},
                           .alpha = value,
                           .scalar_names = {"value"}});
}

void scal(const Stream& stream, const ScalarArgument& alpha, const View& x) {
  run_elementwise(stream, {.routine = "scal", .operation = Operation::scale, .z = {"x", x}, .alpha = alpha});
}

void axpy(const Stream& stream, const ScalarArgument& alpha, const View& x, const View& y) {
  run_elementwise(
      stream, {.routine = "axpy", .operation = Operation::add, .z = {"y", y}, .x = {"x", x}, .alpha = alpha});
}

void multiply(const Stream& stream, const View& x, const View& y, const View& z) {
  run_elementwise(stream, {"multiply", Operation::multiply, {"z", z}, {"x", x}, {"y", y}});
}

void divide(const Stream& stream, const View& x, const View& y, const View& z, ZeroByZero zero_by_zero) {
  run_elementwise(stream,
                  {"divide",
                   zero_by_zero == ZeroByZero::zero ? Operation::divide_zero_safely : Operation::divide,
                   {"z", z},
                   {"x", x},
                   {"y", y}});
}

void swap(const Stream& stream, const View& x, const View& y) {
  run_elementwise(stream, {.routine = "swap", .operation = Operation::swap, .z = {"x", x}, .y = {"y", y}});
}

void rot(const Stream& stream, const View& x, const View& y, const ScalarArgument& c,
         const ScalarArgument& s) {
  run_elementwise(stream, {.routine = "rot",
                           .operation = Operation::rotate,
                           .z = {"x", x},
                           .y = {"y", y},
                           .alpha = c,
                           .beta = s,
                           .scalar_names = {"c", "s"}});
}

void update_by_vectors(const Stream& stream, const VectorUpdate& update) {
  const auto& [routine, symmetry, uplo, adds_mirror, alpha, x, y, a] = update;
  if (x.rows() != a.rows() || y.rows() != a.cols()) {
    reject("{}: a is {} x {}, but the vectors make a {} x {} product", routine, a.rows(), a.cols(), x.rows(),
           y.rows());
  }
  const Mask mask{uplo ? Band::of(*uplo) : Band(), uplo && symmetry == Symmetry::hermitian};
  const auto add_one = [&](const ScalarArgument& factor, const NamedView& column, const NamedView& row) {
    run_elementwise(stream, {.routine = update.routine,
                             .operation = Operation::add_product,
                             .z = {"a", update.a},
                             .x = column,
                             .y = {row.name, mirrored(row.view, update.symmetry)},
                             .alpha = factor,
                             .mask = mask});
  };
  if (!adds_mirror) return add_one(alpha, {"x", x}, {uplo ? "x" : "y", y});
  Composite composite(stream, routine, {"a", a}, {{"x", x}, {"y", y}}, {{"alpha", &alpha}});
  composite.run(0, [&] {
    add_one(update.alpha, {"x", update.x}, {"y", update.y});
    add_one(update.symmetry == Symmetry::hermitian ? conjugated(update.alpha) : update.alpha, {"y", update.y},
            {"x", update.x});
  });
}

}  // namespace clquilt::detail

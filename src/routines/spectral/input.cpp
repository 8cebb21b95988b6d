#include "routines/spectral/input.hpp"

#include "kernels/spectral/values.hpp"

namespace clquilt::detail {

InputCheck::InputCheck(Call& call, const View* info, std::int64_t columns)
    : routine_(call.routine()), info_(call, info), waits_(info == nullptr), columns_(columns) {}

Operand InputCheck::add_requirement(Sequence& run, const Operand& near, std::int64_t columns,
                                    std::string_view cause) {
  if (marks_.empty()) marks_ = run.workspace(near, near.type, columns_, 1);
  const Range covered{marked_, marked_ + columns};
  marked_ = covered.end;
  causes_.emplace_back(covered, cause);
  return marks_(covered);
}

// A column's product with zeros is NaN if it holds NaN or infinity, and otherwise 0.
void InputCheck::require_finite(Sequence& run, const Operand& matrix, std::string_view cause) {
  const Operand marks = add_requirement(run, matrix, matrix.cols(), cause);
  const Workspace zeros = run.workspace(matrix, matrix.type, matrix.rows(), 1);
  fill(run, zeros, 0);
  fill(run, marks, 1);
  run.multiply({.a = matrix.t(), .b = zeros, .beta = 1, .c = marks});
}

void InputCheck::require_positive(Sequence& run, const Operand& pivots, std::string_view cause) {
  copy(run, pivots, add_requirement(run, pivots, pivots.rows(), cause));
}

bool InputCheck::has_failed(Sequence& run) const {
  if (!waits_) return false;
  finish(run, {});
  run.wait();
  return info_.failing_column() >= 0;
}

void InputCheck::finish(Sequence& run, std::initializer_list<Operand> results) const {
  const Operand marks = marks_(Range{0, marked_});
  // A step that does nothing, but fails if the result has failed, and so passes that on.
  for (const Operand& result : results)
    run.kernel({updates(marks), depends_on(result)},
               [](Launcher& /*launcher*/, const auto&... /*blocks*/) {});
  find_failure(run, marks, 0, {}, info_.operand());
}

void InputCheck::throw_if_failed() const {
  for (const auto& [covered, cause] : causes_) {
    const std::int64_t column = info_.failing_column() - covered.begin;
    if (column < 0 || column >= covered.size()) continue;
    throw Error(ErrorKind::numerical,
                fmt::format("{}: {}", routine_, fmt::format(fmt::runtime(cause), column)), 0, column);
  }
}

UnitScale::UnitScale(Sequence& run, const Operand& matrix)
    : values_(run.workspace(matrix, real_type(matrix.type), 2, 1)) {
  reduce(run, Reduction::largest_modulus, matrix, {}, inverse());
  run.kernel({updates(values_)}, launch_unit_scale);
  multiply_by_element(run, inverse(), matrix);
}

void multiply_by_element(Sequence& run, const Operand& factor, const Operand& matrix) {
  Coefficient coefficient(NAN);
  coefficient.element = factor;
  multiply_by(run, coefficient, matrix);
}

Operand new_output(Call& call, std::string_view name, const View& model, const StorageShape& shape,
                   View& view) {
  view = call.new_matrix(model, shape);
  return call.output(name, view);
}

}  // namespace clquilt::detail

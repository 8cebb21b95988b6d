// Writes an expression to a matrix, a patch at a time.
#include "kernels/expression/launch.hpp"
#include "routines/expression/steps.hpp"
#include "routines/expression/tree.hpp"

namespace clquilt::detail {
namespace {

void evaluate_bound(Sequence& run, const BoundTerm& term, const Operand& out) {
  // An input that is the output is left empty, and moves with the output.
  std::vector<Operand> operands;
  operands.reserve(1 + term.inputs.size());
  operands.push_back(out);
  std::size_t in_place = 0;
  for (const Operand& input : term.inputs) {
    if (are_identical(input, out)) in_place = operands.size();
    operands.push_back(in_place == operands.size() ? Operand() : input);
  }
  const std::vector<Workspace> copies = gather_crossed(run, operands, out.box());

  std::vector<Use> uses(operands.size());
  for (const Box& box : run.boxes(operands, out.box(), {.max_elements = term.formula->max_elements()})) {
    std::ranges::transform(operands, uses.begin(),
                           [&](const Operand& each) { return BoundTerm::use_under(each, box); });
    uses.front() = {uses.front().operand, in_place > 0 ? Mode::update : Mode::overwrite};
    run.kernel_on_members(
        uses, [formula = term.formula, box, in_place](Launcher& launcher, std::span<Members> members) {
          members[in_place] = members.front();
          launch_evaluate(launcher, {*formula, box, members.subspan(1)}, members.front());
        });
  }
}

template <class Handle>
void run_evaluate(const Stream& stream, const Term& term, const Handle& handle) {
  Call call(stream, "evaluate");
  const Operand out = call.output("out", handle);
  const BoundTerm bound = bind_term(&call, term);
  const auto fills = [&](Range Box::*axis) {
    return (bound.shape.*axis).size() == 1 || bound.shape.*axis == out.box().*axis;
  };
  // An empty vector may have no column.
  const bool is_empty_vector = term.rows() + out.rows() == 0 && term.cols() + out.cols() <= 1;
  if (!fills(&Box::batch) || !fills(&Box::rows) || !(fills(&Box::cols) || is_empty_vector))
    reject("evaluate: the expression is {}, but out is {}; only an extent of 1 in the expression stretches",
           shape_text(bound.shape), shape_text(out.box()));
  call.allow_identical_operands();
  call.run(bound.widest_type(), 0, [&](Sequence& run) { evaluate_bound(run, bound, out); });
}

}  // namespace

void evaluate(Sequence& run, const Term& term, const Operand& out) {
  evaluate_bound(run, bind_term(nullptr, term), out);
}

void evaluate(const Stream& stream, const Term& term, const View& out) { run_evaluate(stream, term, out); }

void evaluate(const Stream& stream, const Term& term, const BatchView& out) {
  run_evaluate(stream, term, out);
}

}  // namespace clquilt::detail

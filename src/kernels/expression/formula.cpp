#include "kernels/expression/formula.hpp"

#include <algorithm>

namespace clquilt::detail {

static_assert(std::has_unique_object_representations_v<Instruction>);

bool Formula::uses(ValueType type) const {
  return std::ranges::count(instructions, type, &Instruction::type) > 0;
}

std::int64_t Formula::cost() const {
  std::int64_t cost = 0;
  for (const auto& [operation, type, count, arguments] : instructions) {
    const bool is_long =
        (operation >= Operator::exp && operation <= Operator::erf) || operation == Operator::uniform;
    cost += (is_long ? 16 : operation == Operator::number ? 0 : 1) * std::int64_t{is_complex(type) ? 3 : 1};
  }
  return cost;
}

std::int64_t Formula::input_bytes() const {
  std::int64_t bytes = 0;
  for (const ElementType input : inputs) bytes += size_of(input);
  return bytes;
}

std::int64_t Formula::max_elements() const { return (std::int64_t{1} << 30) / (1 + cost() / 16); }

Formula formula_of_partials(ValueType type, Reducer reducer) {
  Formula formula;
  formula.instructions = {{Operator::input, type}};
  formula.inputs = {element_type_of(type)};
  if (has_index(reducer)) {
    formula.instructions.push_back(
        {.operation = Operator::input, .type = ValueType::int64, .arguments = {1}});
    formula.inputs.push_back(ElementType::int64);
    formula.result_index = 1;
  }
  return formula;
}

}  // namespace clquilt::detail

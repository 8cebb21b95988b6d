// Turns a tree into a Formula and its operands.
#include "routines/blas.hpp"
#include "routines/expression/tree.hpp"

namespace clquilt::detail {
namespace {

// "operand 1" and so on, in the order in which they are written. An operand's name must outlive its jobs.
std::string_view input_name(std::size_t index) {
  static constexpr auto names = [] {
    std::array<std::array<char, 11>, max_term_inputs + 1> all_names{};
    for (std::size_t number = 1; auto& name : all_names) {
      auto* end = std::ranges::copy(std::string_view("operand "), name.data()).out;
      if (number >= 10) *end++ = static_cast<char>('0' + number / 10);
      *end = static_cast<char>('0' + number++ % 10);
    }
    return all_names;
  }();
  return names.at(index).data();
}

class Binder {
 public:
  Binder(Call* call, const TermNode& root, Formula& formula, std::vector<Operand>& inputs)
      : call_(call), formula_(formula), inputs_(inputs) {
    visited_.reserve(root.most_nodes + 1);
    formula_.instructions.reserve(root.most_nodes + 1);
    inputs_.reserve(4);
  }

  // Returns the number of the node's instruction.
  std::uint16_t add(const TermNode& node) {
    const auto found = std::ranges::find(visited_, &node);
    if (found != visited_.end()) return static_cast<std::uint16_t>(found - visited_.begin());
    Instruction instruction{node.operation, node.type};
    for (const auto& argument : node.arguments) {
      if (argument) instruction.arguments.at(instruction.count++) = add(*argument);
    }
    if (instruction.count == 0) instruction.arguments[0] = static_cast<std::uint16_t>(add_leaf(node));
    visited_.push_back(&node);
    formula_.instructions.push_back(instruction);
    return static_cast<std::uint16_t>(visited_.size() - 1);
  }

 private:
  // Returns its place among the inputs, the positions or the words.
  std::size_t add_leaf(const TermNode& node) {
    if (const auto* input = std::get_if<TermNode::Input>(&node.leaf)) return add_input(*input);
    if (const auto* position = std::get_if<Affine>(&node.leaf)) {
      formula_.positions.push_back(*position);
      return formula_.positions.size() - 1;
    }
    const auto& words = std::get<TermNode::Words>(node.leaf);
    const std::size_t place = formula_.words.size();
    formula_.words.insert(formula_.words.end(), words.begin(),
                          words.begin() + (is_complex(node.type) ? 2 : 1));
    return place;
  }

  std::size_t add_input(const TermNode::Input& input) {
    const auto declare = [&]<class Source>(const Source& source) -> Operand {
      if constexpr (std::is_same_v<Source, Operand>) {
        return source;
      } else {
        return call_->input(input_name(inputs_.size()), source);
      }
    };
    const Operand operand = std::visit(declare, input.source);
    const auto is_same = [&](const Operand& other) { return are_identical(operand, other); };
    const auto found = std::ranges::find_if(inputs_, is_same);
    if (found != inputs_.end()) return static_cast<std::size_t>(found - inputs_.begin());
    if (inputs_.size() == max_term_inputs)
      reject("expression: it has more than the limit of {} operands; evaluate a part of it first",
             max_term_inputs);
    inputs_.push_back(operand);
    formula_.inputs.push_back(input.type);
    return inputs_.size() - 1;
  }

  Call* call_;
  Formula& formula_;
  std::vector<Operand>& inputs_;
  std::vector<const TermNode*> visited_;  // by instruction
};

}  // namespace

ElementType BoundTerm::widest_type() const {
  return formula->uses(ValueType::complex128) ? ElementType::complex128
         : formula->uses(ValueType::float64)  ? ElementType::float64
                                              : ElementType::float32;
}

Use BoundTerm::use_under(const Operand& input, const Box& box) {
  const Operand part = input.under(box);
  return part.box().volume() < box.volume() ? reads(part) : reads_once(part);
}

BoundTerm bind_term(Call* call, const Term& term, const Term* index) {
  const auto formula = std::make_shared<Formula>();
  BoundTerm bound{formula, {}, term.node()->shape};
  Binder binder(call, *term.node(), *formula, bound.inputs);
  formula->result = binder.add(*term.node());
  if (index != nullptr) formula->result_index = binder.add(*index->node());
  return bound;
}

std::vector<Workspace> gather_crossed(Sequence& run, std::span<Operand> operands, const Box& shape) {
  constexpr std::int64_t few_shards = 16;
  std::vector<Workspace> copies;
  for (auto operand = operands.begin(); operand != operands.end(); ++operand) {
    const auto crosses = [&](const Operand& earlier) { return run.are_cut_across(*operand, earlier); };
    const bool stretches = operand->rows() < shape.rows.size() || operand->cols() < shape.cols.size();
    const bool is_crossed =
        stretches ? run.count_shards(*operand) > few_shards : std::any_of(operands.begin(), operand, crosses);
    if (!is_crossed || operand->has_gaps(operand->box())) continue;
    const Operand original = *operand;
    const Operand whole{.name = original.name,
                        .type = original.type,
                        .window = original.around(original.box()),
                        .storage = original.storage};
    *operand = copies.emplace_back(copy_to_host(run, whole))({0, original.rows()}, {0, original.cols()});
    operand->step = original.step;
    operand->count = original.count;
  }
  return copies;
}

}  // namespace clquilt::detail

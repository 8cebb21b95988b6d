// Makes the nodes of an expression.
#include <bit>
#include <numbers>
#include <unordered_set>

#include "routines/expression/steps.hpp"
#include "routines/expression/tree.hpp"

namespace clquilt::detail {
namespace {

void collect_nodes(const TermNode& node, std::unordered_set<const TermNode*>& nodes) {
  if (!nodes.insert(&node).second) return;
  for (const auto& argument : node.arguments) {
    if (argument) collect_nodes(*argument, nodes);
  }
}

Term make_term(TermNode node) {
  if (node.shape.volume() > static_cast<double>(max_term_elements))
    reject("expression: {} is too large; the limit is {} elements", shape_text(node.shape),
           max_term_elements);
  if (node.most_nodes > max_term_nodes) {
    std::unordered_set<const TermNode*> nodes;
    collect_nodes(node, nodes);
    node.most_nodes = nodes.size();
  }
  if (node.most_nodes > max_term_nodes)
    reject("expression: it has more than the limit of {} nodes; evaluate a part of it first", max_term_nodes);
  return Term(std::make_shared<const TermNode>(std::move(node)));
}

Box broadcast(const Box& first, const Box& second) {
  Box shape = first;
  for (Range Box::*const axis : {&Box::batch, &Box::rows, &Box::cols}) {
    if ((first.*axis).size() == 1) shape.*axis = second.*axis;
    if ((second.*axis).size() != 1 && second.*axis != shape.*axis)
      reject(
          "expression: {} and {} do not broadcast; along each axis the extents must be equal, or one must be "
          "1",
          shape_text(first), shape_text(second));
  }
  return shape;
}

Term operation_term(Operator operation, ValueType type, std::initializer_list<Term> arguments) {
  TermNode node{operation, type};
  for (std::size_t index = 0; const Term& argument : arguments) {
    node.shape = broadcast(node.shape, argument.node()->shape);
    node.most_nodes += argument.node()->most_nodes;
    node.arguments.at(index++) = argument.node();
  }
  return make_term(std::move(node));
}

template <class Source>
Term input_term(ElementType type, const Source& source, std::int64_t rows, std::int64_t cols,
                std::int64_t count) {
  return make_term({Operator::input,
                    value_type_of(type),
                    {{0, count}, {0, rows}, {0, cols}},
                    TermNode::Input{type, source}});
}

// The indices along one axis, from `first`.
Term index_term(std::string_view routine, Range Box::*axis, std::int64_t extent, std::int64_t first = 0) {
  if (extent < 0) reject("{}: the size {} is negative; the lower limit is 0", routine, extent);
  Affine position{first};
  position.steps[axis == &Box::rows ? 0 : 1] = extent > 1 ? 1 : 0;
  TermNode node{.operation = Operator::position, .type = ValueType::int64, .leaf = position};
  node.shape.*axis = {0, extent};
  return make_term(std::move(node));
}

// Two independent uniform values for each element, of the real type of `type`.
std::pair<Term, Term> uniform_pair(std::string_view routine, ElementType type, std::int64_t rows,
                                   std::int64_t cols, std::uint64_t seed, std::int64_t first_col) {
  const std::initializer_list<Term> counter{index_term(routine, &Box::rows, rows),
                                            index_term(routine, &Box::cols, cols, first_col),
                                            Term::integer(static_cast<std::int64_t>(seed))};
  const ValueType part = value_type_of(real_type(type));
  return {operation_term(Operator::uniform, part, counter),
          operation_term(Operator::second_uniform, part, counter)};
}

}  // namespace

std::string shape_text(const Box& shape) {
  const std::string matrix = fmt::format("{} x {}", shape.rows.size(), shape.cols.size());
  return shape.batch.size() == 1 ? matrix : fmt::format("{} matrices of {}", shape.batch.size(), matrix);
}

Term position_term(const Affine& position) {
  return make_term({.operation = Operator::position, .type = ValueType::int64, .leaf = position});
}

Term term_of(const Operand& operand) {
  return input_term(operand.type, operand, operand.rows(), operand.cols(), operand.count);
}

Term Term::input(ElementType type, const View& view) {
  return input_term(type, view, view.rows(), view.cols(), 1);
}

Term Term::input(ElementType type, const BatchView& batch) {
  return input_term(type, batch, batch.first().rows(), batch.first().cols(), batch.count());
}

Term Term::element(ElementType type, const View& vector) {
  if (vector.rows() != 1)
    reject(
        "expression: a vector that stands for a number has {} elements, but must have 1; for all of them use "
        "its array()",
        vector.rows());
  return input(type, vector);
}

Term Term::number(ElementType type, std::complex<double> value) {
  if (type == ElementType::int64) return integer(static_cast<std::int64_t>(value.real()));
  const auto word_of = [&](double part) -> std::int64_t {
    return needs_double(type) ? std::bit_cast<std::int64_t>(part)
                              : std::bit_cast<std::int32_t>(static_cast<float>(part));
  };
  return make_term({.operation = Operator::number,
                    .type = value_type_of(type),
                    .leaf = TermNode::Words{word_of(value.real()), word_of(value.imag())}});
}

Term Term::integer(std::int64_t value) {
  return make_term({.operation = Operator::number, .type = ValueType::int64, .leaf = TermNode::Words{value}});
}

Term Term::row_index(std::int64_t rows) { return index_term("row_index", &Box::rows, rows); }

Term Term::col_index(std::int64_t cols) { return index_term("col_index", &Box::cols, cols); }

Term Term::uniform(ElementType type, std::int64_t rows, std::int64_t cols, std::uint64_t seed) {
  const auto [first, second] = uniform_pair("uniform", type, rows, cols, seed, 0);
  if (is_complex(type)) return operation_term(Operator::complex, value_type_of(type), {first, second});
  if (size_of(type) > 2) return first;
  // Rounding to the nearest could give 1, so the value is cut to the type's digits.
  const Term steps = number(type, type == ElementType::float16 ? 0x1p11 : 0x1p8);
  return apply(Operator::divide,
               {apply(Operator::floor, {apply(Operator::multiply, {first, steps})}), steps});
}

// By the method of Box and Muller. Its columns are numbered apart from uniform's, so one seed can serve both.
Term Term::normal(ElementType type, std::int64_t rows, std::int64_t cols, std::uint64_t seed) {
  const auto [first, second] = uniform_pair("normal", type, rows, cols, seed, std::int64_t{1} << 62);
  const ElementType part = real_type(type);
  const auto times = [](const Term& a, const Term& b) { return apply(Operator::multiply, {a, b}); };
  const Term logarithm = apply(Operator::log, {apply(Operator::subtract, {number(part, 1), first})});
  const Term radius = apply(Operator::sqrt, {times(number(part, is_complex(type) ? -1 : -2), logarithm)});
  const Term angle = times(number(part, 2 * std::numbers::pi), second);
  const Term along = times(radius, apply(Operator::cos, {angle}));
  if (!is_complex(type)) return along.cast(type);
  return operation_term(Operator::complex, value_type_of(type),
                        {along, times(radius, apply(Operator::sin, {angle}))});
}

Term Term::apply(Operator operation, std::initializer_list<Term> arguments) {
  ValueType type = std::prev(arguments.end())->node_->type;
  if ((operation >= Operator::less && operation <= Operator::logical_not) || operation == Operator::isnan) {
    type = ValueType::condition;
  } else if (is_complex(type) &&
             (operation == Operator::abs || operation == Operator::real || operation == Operator::imag)) {
    type = value_type_of(real_type(element_type_of(type)));
  }
  return operation_term(operation, type, arguments);
}

Term Term::cast(ElementType type) const {
  const ValueType from = node_->type;
  const ValueType to = value_type_of(type);
  if (from == ValueType::condition) return apply(Operator::where, {*this, number(type, 1), number(type, 0)});
  if (is_complex(to) && !is_complex(from))
    return operation_term(Operator::complex, to, {cast(real_type(type)), number(real_type(type), 0)});
  const Term converted = from == to ? *this : operation_term(Operator::cast, to, {*this});
  if (size_of(type) > 2) return converted;
  return operation_term(type == ElementType::float16 ? Operator::round_to_half : Operator::round_to_bfloat16,
                        to, {converted});
}

std::int64_t Term::rows() const noexcept { return node_->shape.rows.size(); }

std::int64_t Term::cols() const noexcept { return node_->shape.cols.size(); }

std::int64_t Term::count() const noexcept { return node_->shape.batch.size(); }

}  // namespace clquilt::detail

// The nodes behind a Term, and their translation into a Formula.
#pragma once

#include <variant>

#include "execute/call.hpp"
#include "kernels/expression/formula.hpp"

namespace clquilt::detail {

// docs/expressions.md states these. A node that is used twice counts once, and so does a view.
inline constexpr std::size_t max_term_nodes = 512;
inline constexpr std::size_t max_term_inputs = 32;
inline constexpr std::int64_t max_term_elements = std::int64_t{1} << 44;

struct TermNode {
  struct Input {
    ElementType type;
    std::variant<View, BatchView, Operand> source;
  };
  using Words = std::array<std::int64_t, 2>;

  Operator operation;
  ValueType type;
  Box shape{{0, 1}, {0, 1}, {0, 1}};
  std::variant<std::monostate, Input, Words, Affine> leaf{};
  std::array<std::shared_ptr<const TermNode>, 3> arguments{};  // null beyond the last
  std::size_t most_nodes = 1;                                  // here and below
};

// A value for each element, which has no shape of its own.
Term position_term(const Affine& position);
// Such as "3 x 4", or "5 matrices of 3 x 4".
std::string shape_text(const Box& shape);

// A term, ready to run.
struct BoundTerm {
  std::shared_ptr<const Formula> formula;
  std::vector<Operand> inputs;
  Box shape;

  // What a device must be able to compute in.
  ElementType widest_type() const;
  // The use of an input by the step for these elements.
  static Use use_under(const Operand& input, const Box& box);
};

// The call takes the user's views as its inputs. With only Operands, it may be null. `index` becomes the
// formula's result_index.
BoundTerm bind_term(Call* call, const Term& term, const Term* index = nullptr);

// A patch for each pair of a panel of rows and a panel of columns would take far longer than a copy. So this
// replaces an operand by a copy in host memory if it is cut across an earlier one, or if it has many shards
// and stretches to fill the shape. The result keeps the copies alive.
[[nodiscard]] std::vector<Workspace> gather_crossed(Sequence& run, std::span<Operand> operands,
                                                    const Box& shape);

}  // namespace clquilt::detail

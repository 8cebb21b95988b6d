// An expression as its kernel sees it: a list of instructions, each of which makes one value from earlier
// ones.
#pragma once

#include <array>
#include <clquilt/evaluate.hpp>
#include <vector>

#include "core/element.hpp"

namespace clquilt::detail {

// What arithmetic uses. The 16-bit types are float32 here.
enum class ValueType : std::uint8_t { float32, float64, complex64, complex128, int64, condition };

constexpr ValueType value_type_of(ElementType type) {
  return type == ElementType::int64 ? ValueType::int64 : static_cast<ValueType>(sum_type(type));
}
// Not for a condition.
constexpr ElementType element_type_of(ValueType type) {
  return type == ValueType::int64 ? ElementType::int64 : static_cast<ElementType>(type);
}
constexpr bool is_complex(ValueType type) {
  return type == ValueType::complex64 || type == ValueType::complex128;
}
constexpr bool has_index(Reducer reducer) { return reducer == Reducer::argmin || reducer == Reducer::argmax; }

// Gives a number for each element: its offset in a buffer, or an index. The axes start as row, column and
// member.
struct Affine {
  std::int64_t offset = 0;
  std::array<std::int64_t, 3> steps{};
};

// Its bytes are part of a program's key, so it has no padding.
struct Instruction {
  Operator operation;
  ValueType type;
  std::uint16_t count = 0;  // of its arguments
  // Earlier instructions. A leaf has none, and holds here its place among the inputs, the words or the
  // positions.
  std::array<std::uint16_t, 3> arguments{};
};

struct Formula {
  // The structure, which chooses the program.
  std::vector<Instruction> instructions;
  std::vector<ElementType> inputs;
  std::uint16_t result = 0;
  std::uint16_t result_index = 0;  // what argmin and argmax give for that element

  // The kernel's arguments.
  std::vector<std::int64_t> words;  // the bits of the numbers, one for each real part
  std::vector<Affine> positions;

  ValueType type() const { return instructions[result].type; }
  bool uses(ValueType type) const;
  // Roughly the length of its code, in additions.
  std::int64_t cost() const;
  std::int64_t input_bytes() const;
  // The most elements for one launch. Its indices then fit an int, and no driver finds it too long.
  std::int64_t max_elements() const;
};

// For the later stages of a reduction: the first input holds the results so far, and the second their
// indices.
Formula formula_of_partials(ValueType type, Reducer reducer);

}  // namespace clquilt::detail

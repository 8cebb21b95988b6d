// A program is some files of cl/expression, after macros that hold the formula:
//   PARAMETERS            the kernel's words and input buffers
//   EACH_INPUT(DO)        DO(number, type, layout) for each input, but for those in EACH_TILED_INPUT
//   COMPUTE               the instructions for one lane, such as `const f32 v2 = real_add(f32, v0, v1);`
//   RESULT, RESULT_INDEX  the values that are wanted
//   USES_name             defined for each operation that occurs
// All of that text comes from the tables here and from counting.
#include "kernels/expression/source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "cl/expression/complex.hpp"
#include "cl/expression/cpu/evaluate.hpp"
#include "cl/expression/cpu/lanes.hpp"
#include "cl/expression/cpu/memory.hpp"
#include "cl/expression/cpu/reduce.hpp"
#include "cl/expression/gpu/evaluate.hpp"
#include "cl/expression/gpu/reduce.hpp"
#include "cl/expression/types.hpp"

namespace clquilt::detail {
namespace {

static_assert(std::has_unique_object_representations_v<Variant>);

// In the order of Operator.
constexpr std::array<std::string_view, static_cast<std::size_t>(Operator::position) + 1> operator_names{
    "add",         "subtract",   "multiply",      "divide",
    "negate",      "less",       "less_equal",    "equal",
    "logical_and", "logical_or", "logical_not",   "abs",
    "sqrt",        "exp",        "expm1",         "log",
    "log1p",       "pow",        "sin",           "cos",
    "tanh",        "erf",        "floor",         "min",
    "max",         "where",      "isnan",         "conj",
    "real",        "imag",       "round_to_half", "round_to_bfloat16",
    "cast",        "complex",    "uniform",       "second_uniform",
    "input",       "number",     "position"};
static_assert(operator_names.back() == "position");

std::string_view kernel_name_of(Operator operation) {
  return operator_names.at(static_cast<std::size_t>(operation));
}

std::string_view kernel_name_of(ValueType type) {
  return std::array{"f32", "f64", "c64", "c128", "i64", "condition"}.at(static_cast<std::size_t>(type));
}

std::string_view kernel_name_of(ElementType type) {
  return size_of(type) > 2              ? kernel_name_of(value_type_of(type))
         : type == ElementType::float16 ? "f16"
                                        : "b16";
}

std::string word_text(std::size_t word) {
  if (word >= max_argument_words) return fmt::format("table[{}]", word - max_argument_words);
  return fmt::format("words{}.s{:x}", word / words_per_argument, word % words_per_argument);
}

std::string layout_text(std::size_t layout) {
  const std::size_t first = 4 * layout;
  return fmt::format("((long4)({}, {}, {}, {}))", word_text(first), word_text(first + 1),
                     word_text(first + 2), word_text(first + 3));
}

std::string value_text(const Formula& formula, const Instruction& instruction) {
  const auto& [operation, type, count, arguments] = instruction;
  if (operation == Operator::input)
    return fmt::format("{0}_widen(loaded{1}[lane], IS_CONJUGATED({1}))",
                       kernel_name_of(formula.inputs[arguments[0]]), arguments[0]);
  if (operation == Operator::position)
    return fmt::format("POSITION({})", layout_text(formula.inputs.size() + arguments[0]));

  std::string list;
  for (std::size_t index = 0; index < count; ++index) list += fmt::format(", v{}", arguments.at(index));
  if (operation == Operator::number) {
    const std::size_t word = 4 * (formula.inputs.size() + formula.positions.size()) + arguments[0];
    list = ", " + word_text(word) + (is_complex(type) ? ", " + word_text(word + 1) : "");
  }
  const ValueType family =
      operation >= Operator::cast ? type : formula.instructions[arguments.at(count - 1U)].type;
  return is_complex(family)
             ? fmt::format("{}_{}({})", kernel_name_of(family), kernel_name_of(operation), list.substr(2))
             : fmt::format("real_{}({}{})", kernel_name_of(operation), kernel_name_of(family), list);
}

std::string parameters_text(const Formula& formula) {
  const std::size_t words = 4 * (formula.inputs.size() + formula.positions.size()) + formula.words.size();
  std::string text;
  for (std::size_t first = 0; first < std::min(words, max_argument_words); first += words_per_argument)
    text += fmt::format("long16 words{}, ", first / words_per_argument);
  if (words > max_argument_words) text += "const global long* restrict table, ";
  for (std::size_t index = 0; const ElementType type : formula.inputs)
    text += fmt::format("const global {}_cell* input{}, ", kernel_name_of(type), index++);
  return text;
}

std::string inputs_text(const Formula& formula, std::uint32_t chosen) {
  std::string text;
  for (std::size_t index = 0; index < formula.inputs.size(); ++index) {
    if ((chosen >> index & 1) != 0)
      text +=
          fmt::format("DO({}, {}, {}) ", index, kernel_name_of(formula.inputs[index]), layout_text(index));
  }
  return text;
}

class SourceText {
 public:
  template <class Value>
  void define(std::string_view name, const Value& value) {
    text_ += fmt::format("#define {} {}\n", name, value);
  }
  void add(std::string_view file) { text_ += file; }
  // For a file that is written in terms of TYPE.
  void add_for(ElementType type, std::string_view file) {
    define("TYPE", kernel_name_of(type));
    define("PART", needs_double(type) ? "double" : "float");
    define("PART_IS_DOUBLE", int{needs_double(type)});
    add(file);
    add("#undef TYPE\n#undef PART\n#undef PART_IS_DOUBLE\n");
  }
  const std::string& text() const { return text_; }

 private:
  std::string text_;
};

void define_formula(SourceText& source, const Formula& formula, const Variant& variant) {
  std::string computation;
  std::set<Operator> operations;
  for (std::size_t index = 0; const Instruction& instruction : formula.instructions) {
    computation += fmt::format("\\\n  const {} v{} = {};", kernel_name_of(instruction.type), index++,
                               value_text(formula, instruction));
    operations.insert(instruction.operation);
  }
  for (const Operator operation : operations)
    source.define(fmt::format("USES_{}", kernel_name_of(operation)), 1);
  const auto is_16_bit = [](ElementType type) { return size_of(type) == 2; };
  source.define(
      "USES_16_BITS",
      int{is_16_bit(variant.output) || std::ranges::any_of(formula.inputs, is_16_bit) ||
          operations.contains(Operator::round_to_half) || operations.contains(Operator::round_to_bfloat16)});
  source.define("USES_DOUBLE", int{formula.uses(ValueType::float64) || formula.uses(ValueType::complex128)});
  source.define("PARAMETERS", parameters_text(formula));
  source.define("EACH_INPUT(DO)", inputs_text(formula, ~variant.tiled_inputs));
  source.define("EACH_TILED_INPUT(DO)", inputs_text(formula, variant.tiled_inputs));
  source.define("COMPUTE", computation);
  source.define("RESULT", fmt::format("v{}", formula.result));
  source.define("RESULT_INDEX", has_index(variant.reducer) ? fmt::format("v{}", formula.result_index) : "0");
  source.define("RESULT_TYPE", kernel_name_of(formula.type()));
  source.define("RESULT_IS_INTEGER", int{formula.type() == ValueType::int64});
}

}  // namespace

std::string key_of(const Formula& formula, const Variant& variant) {
  std::string key;
  const auto append = [&]<class Item>(const Item* items, std::size_t count) {
    key.append(reinterpret_cast<const char*>(items), count * sizeof(Item));
  };
  const std::array<std::size_t, 3> head{formula.instructions.size(), formula.result, formula.result_index};
  key.reserve(sizeof variant + sizeof head + formula.instructions.size() * (sizeof(Instruction) + 1));
  append(&variant, 1);
  append(head.data(), head.size());
  append(formula.instructions.data(), formula.instructions.size());
  append(formula.inputs.data(), formula.inputs.size());
  return key;
}

std::string source_of(const Formula& formula, const Variant& variant) {
  SourceText source;
  source.define("GROUP", variant.group);
  source.define("WIDTH", variant.width);
  source.define("LANES", variant.lanes);
  source.define("SIDE", variant.side);
  source.define("MAX_KEPT", max_kept_on_cpu);
  source.define("REDUCER", static_cast<int>(variant.reducer));
  source.define("OUTPUT_TYPE", kernel_name_of(variant.output));
  define_formula(source, formula, variant);

  source.add(cl_source::expression_types);
  for (const ValueType type : {ValueType::complex64, ValueType::complex128}) {
    if (formula.uses(type)) source.add_for(element_type_of(type), cl_source::expression_complex);
  }
  if (variant.group > 1) {
    source.add(variant.reduces != 0 ? cl_source::expression_gpu_reduce : cl_source::expression_gpu_evaluate);
    return source.text();
  }
  std::set<ElementType> stored(formula.inputs.begin(), formula.inputs.end());
  stored.insert(variant.output);
  if (has_index(variant.reducer)) stored.insert(ElementType::int64);
  source.add(cl_source::expression_cpu_lanes);
  for (const ElementType type : stored) source.add_for(type, cl_source::expression_cpu_memory);
  source.add(variant.reduces != 0 ? cl_source::expression_cpu_reduce : cl_source::expression_cpu_evaluate);
  return source.text();
}

}  // namespace clquilt::detail

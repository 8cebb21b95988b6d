// Facts about the element types, and rounding of extents.
#pragma once

#include <clquilt/detail/element.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace clquilt::detail {

// Of the floating types. The index type comes after them.
inline constexpr std::size_t element_type_count = 6;

constexpr std::int64_t size_of(ElementType type) {
  return std::array<std::int64_t, element_type_count + 1>{
      4, 8, 8, 16, 2, 2, 8}[static_cast<std::size_t>(type)];
}

constexpr std::string_view name_of(ElementType type) {
  constexpr std::array<std::string_view, element_type_count + 1> names{
      "float", "double", "complex float", "complex double", "half", "bfloat16", "int64"};
  return names[static_cast<std::size_t>(type)];
}

constexpr bool is_complex(ElementType type) {
  return type == ElementType::complex64 || type == ElementType::complex128;
}

// The type that products of `type` are summed in.
constexpr ElementType sum_type(ElementType type) { return size_of(type) == 2 ? ElementType::float32 : type; }

// The type of a norm of `type`.
constexpr ElementType real_type(ElementType type) {
  return needs_double(type) ? ElementType::float64 : ElementType::float32;
}

// Real operations in one multiplication and addition.
constexpr double flops_per_term(ElementType type) { return is_complex(type) ? 8 : 2; }

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace clquilt::detail

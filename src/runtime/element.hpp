#pragma once

#include <clquilt/detail/config.hpp>

#include <cstdint>
#include <string_view>

namespace clquilt::detail {

constexpr std::int64_t size_of(ElementType type) { return type == ElementType::float32 ? 4 : 8; }

// The type's name in C++ and in OpenCL C alike.
constexpr std::string_view name_of(ElementType type) {
  return type == ElementType::float32 ? "float" : "double";
}

constexpr std::int64_t ceil_div(std::int64_t value, std::int64_t divisor) {
  return value / divisor + (value % divisor > 0 ? 1 : 0);
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
  return ceil_div(value, multiple) * multiple;
}

}  // namespace clquilt::detail

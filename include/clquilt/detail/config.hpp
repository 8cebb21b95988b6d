// What every public header needs. Nothing in clquilt::detail is part of the API.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#define CLQUILT_API __attribute__((visibility("default")))

namespace clquilt::detail {

struct Internals;  // the library's one way into the handles' private state

enum class ElementType : std::uint8_t { float32, float64 };

template <class T>
concept Element = std::same_as < std::remove_const_t<T>,
float > || std::same_as<std::remove_const_t<T>, double>;

template <Element T>
inline constexpr ElementType element_type =
    std::same_as<std::remove_const_t<T>, float> ? ElementType::float32 : ElementType::float64;

// `From` is `To`, mutable or read-only.
template <class From, class To>
concept ReadsAs = std::same_as<std::remove_const_t<From>, To>;

}  // namespace clquilt::detail

// The element types, and the tag that stands for each once templates have stopped.
#pragma once

#include <clquilt/detail/config.hpp>
#include <clquilt/float16.hpp>

#include <complex>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace clquilt::detail {

// The kernels know these by number: see cl/common/elements.cl.
enum class ElementType : std::uint8_t { float32, float64, complex64, complex128, float16, bfloat16, int64 };

constexpr bool needs_double(ElementType type) {
  return type == ElementType::float64 || type == ElementType::complex128;
}

// `Sum` is the type that products are summed in, and that alpha and beta have. `Real` is that of a norm.
template <ElementType Type, class SumType, class RealType = SumType>
struct TraitsOf {
  static constexpr ElementType type = Type;
  using Sum = SumType;
  using Real = RealType;
};

template <class T>
struct Traits;
template <>
struct Traits<float> : TraitsOf<ElementType::float32, float> {};
template <>
struct Traits<double> : TraitsOf<ElementType::float64, double> {};
template <>
struct Traits<std::complex<float>> : TraitsOf<ElementType::complex64, std::complex<float>, float> {};
template <>
struct Traits<std::complex<double>> : TraitsOf<ElementType::complex128, std::complex<double>, double> {};
template <>
struct Traits<half> : TraitsOf<ElementType::float16, float> {};
template <>
struct Traits<bfloat16> : TraitsOf<ElementType::bfloat16, float> {};
template <>
struct Traits<std::int64_t> : TraitsOf<ElementType::int64, std::int64_t> {};

template <class T>
concept Element = requires {
  Traits<std::remove_const_t<T>>::type;
};

template <Element T>
inline constexpr ElementType element_type = Traits<std::remove_const_t<T>>::type;

template <Element T>
using Sum = typename Traits<std::remove_const_t<T>>::Sum;

template <Element T>
using Real = typename Traits<std::remove_const_t<T>>::Real;

// The types that routines compute with. Indices are only stored and copied.
template <class T>
concept Floating = Element<T> && !std::integral<T>;

// The four types of BLAS and LAPACK.
template <class T>
concept Standard = Floating<T> && sizeof(T) >= 4;

template <class T>
concept Output = Standard<T> && !std::is_const_v<T>;

// `From` is `To`, mutable or read-only.
template <class From, class To>
concept ReadsAs = std::same_as<std::remove_const_t<From>, To>;

}  // namespace clquilt::detail

// The element types as run-time values, so that only the innermost loops are templates.
#pragma once

#include <clquilt/float16.hpp>

#include <array>
#include <cfloat>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

namespace bench {

enum class Type { float32, float64, complex64, complex128, float16, bfloat16 };

struct TypeFacts {
  std::string_view name;
  std::size_t bytes;
  std::size_t parts;  ///< 2 for a complex number.
  Type sum;           ///< The real type that products are summed in.
  double roundoff;    ///< The largest relative error of one rounding to nearest.
  double underflow;   ///< The most that one underflow can lose, where subnormals may be flushed.
  double largest;
};

/// In the order of Type.
inline constexpr std::array<TypeFacts, 6> type_facts{{
    {"float", 4, 1, Type::float32, 0x1p-24, FLT_MIN, FLT_MAX},
    {"double", 8, 1, Type::float64, 0x1p-53, DBL_MIN, DBL_MAX},
    {"complex-float", 8, 2, Type::float32, 0x1p-24, FLT_MIN, FLT_MAX},
    {"complex-double", 16, 2, Type::float64, 0x1p-53, DBL_MIN, DBL_MAX},
    {"half", 2, 1, Type::float32, 0x1p-11, 0x1p-14, 65504},
    {"bfloat16", 2, 1, Type::float32, 0x1p-8, FLT_MIN, FLT_MAX},
}};

constexpr const TypeFacts& facts(Type type) { return type_facts[static_cast<std::size_t>(type)]; }
constexpr bool has_16_bits(Type type) { return facts(type).bytes == 2; }

template <class T>
inline constexpr bool is_complex = !std::is_convertible_v<T, double>;

template <class T>
std::complex<double> to_complex(T element) {
  if constexpr (is_complex<T>) {
    return element;
  } else {
    return static_cast<double>(element);
  }
}

/// Rounds a value to T. A real T drops the imaginary part, and an integer wraps around.
template <class T>
T from_complex(std::complex<double> value) {
  if constexpr (is_complex<T>) {
    return T(value);
  } else if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<std::int64_t>(value.real()));
  } else if constexpr (std::is_same_v<T, double>) {
    return value.real();
  } else {
    return static_cast<float>(value.real());
  }
}

/// The Type of a C++ type. Integers count as double, which holds those of indices exactly.
template <class T>
constexpr Type type_for() {
  if (std::is_same_v<T, clquilt::half>) return Type::float16;
  if (std::is_same_v<T, clquilt::bfloat16>) return Type::bfloat16;
  if (is_complex<T>) return sizeof(T) == 8 ? Type::complex64 : Type::complex128;
  return std::is_same_v<T, float> ? Type::float32 : Type::float64;
}

/// Calls `function` with a zero of the C++ type that `type` stands for.
template <class Function>
auto with_type(Type type, const Function& function) {
  if (type == Type::float64) return function(0.0);
  if (type == Type::complex64) return function(std::complex<float>());
  if (type == Type::complex128) return function(std::complex<double>());
  if (type == Type::float16) return function(clquilt::half());
  if (type == Type::bfloat16) return function(clquilt::bfloat16());
  return function(0.0F);
}

}  // namespace bench

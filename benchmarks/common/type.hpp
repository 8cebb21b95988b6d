// The element types as run-time values, so that only the innermost loops are templates.
#pragma once

#include <clquilt/float16.hpp>

#include <array>
#include <cfloat>
#include <complex>
#include <cstddef>
#include <string_view>
#include <type_traits>

namespace bench {

enum class Type { float32, float64, complex64, complex128, float16, bfloat16 };

struct TypeFacts {
  std::string_view name;
  std::string_view numpy_code;  ///< Empty where NumPy has no such type.
  std::size_t bytes;
  std::size_t parts;  ///< 2 for a complex number.
  Type sum;           ///< The real type that products are summed in.
  double roundoff;    ///< The largest relative error of one rounding to nearest.
  double underflow;   ///< The most that one underflow can lose, where subnormals may be flushed.
  double largest;
};

/// In the order of Type.
inline constexpr std::array<TypeFacts, 6> type_facts{{
    {"float", "f4", 4, 1, Type::float32, 0x1p-24, FLT_MIN, FLT_MAX},
    {"double", "f8", 8, 1, Type::float64, 0x1p-53, DBL_MIN, DBL_MAX},
    {"complex-float", "c8", 8, 2, Type::float32, 0x1p-24, FLT_MIN, FLT_MAX},
    {"complex-double", "c16", 16, 2, Type::float64, 0x1p-53, DBL_MIN, DBL_MAX},
    {"half", "f2", 2, 1, Type::float32, 0x1p-11, 0x1p-14, 65504},
    {"bfloat16", "", 2, 1, Type::float32, 0x1p-8, FLT_MIN, FLT_MAX},
}};

constexpr const TypeFacts& facts(Type type) { return type_facts[static_cast<std::size_t>(type)]; }
constexpr bool has_16_bits(Type type) { return facts(type).bytes == 2; }

template <class T>
inline constexpr bool is_complex = !std::is_convertible_v<T, double>;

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

// The exported functions: each row of the tables, in each of its types, under each name that libraries give
// it.
#include <utility>

#include "dropin/dispatch.hpp"

namespace clquilt::dropin {
namespace {

// An integer of 32 or of 64 bits takes a whole register or slot of the stack, so this type passes on either.
using Word = std::intptr_t;

// CBLAS passes enumerations, integers and real numbers by value.
template <Field field, Routine routine, ElementType type>
using CblasParameter = std::conditional_t<is_real_number(field, routine, type),
                                          std::conditional_t<needs_double(type), double, float>,
                                          std::conditional_t<is_letter_or_integer(field), Word, Place>>;
template <Field, Routine, ElementType>
using FortranParameter = Place;

template <class Value>
Place place_of(Value& value) {
  if constexpr (std::same_as<Value, Place>) return value;
  return &value;
}

template <class Value>
Value value_at(Place place) {
  if constexpr (std::same_as<Value, Place>) return place;
  return *static_cast<const Value*>(place);
}

template <class Function>
struct Invoker;

template <class... Values>
struct Invoker<void(Values...)> {
  // Fortran expects the lengths of its letters, at most three, after the arguments. The caller removes
  // arguments, so a function that has fewer is none the worse.
  static void invoke(AnyFunction function, const Place* places) {
    const auto typed = reinterpret_cast<void (*)(Values..., std::size_t, std::size_t, std::size_t)>(function);
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      typed(value_at<Values>(places[index])..., 1, 1, 1);
    }
    (std::index_sequence_for<Values...>());
  }
};

template <class... Values>
void enter_with(Symbol& symbol, const void* caller, Values&... values) {
  const std::array<Place, sizeof...(Values)> places{place_of(values)...};
  enter(symbol, caller, places.data());
}

namespace signatures {
using enum Field;
#define BLAS_SIGNATURES(types, routine, name, ...) \
  constexpr Signature types##_##name{__VA_ARGS__}, cblas_##types##_##name{layout, __VA_ARGS__};
#define LAPACK_SIGNATURE(types, routine, name, ...) constexpr Signature types##_##name{__VA_ARGS__};
CLQUILT_BLAS_TABLE(BLAS_SIGNATURES)
CLQUILT_LAPACK_TABLE(LAPACK_SIGNATURE)
}  // namespace signatures

}  // namespace

// clang-format off

// PARAMETERS(Type, gemm, float64, m, n) is Type<Field::m, Routine::gemm, ElementType::float64> m, and n alike.
// A macro can recurse only through a call that is put off until the text is scanned again.
#define PARAMETERS(...) SCAN_25_TIMES(NEXT_PARAMETER(__VA_ARGS__))
#define NEXT_PARAMETER(Type, routine, type, field, ...)                                                      \
  Type<Field::field, Routine::routine, ElementType::type> field                                              \
  __VA_OPT__(, NEXT_PARAMETER_LATER PARENTHESES (Type, routine, type, __VA_ARGS__))
#define NEXT_PARAMETER_LATER() NEXT_PARAMETER
#define PARENTHESES ()
#define SCAN_25_TIMES(...) SCAN_5_TIMES(SCAN_5_TIMES(SCAN_5_TIMES(SCAN_5_TIMES(SCAN_5_TIMES(__VA_ARGS__)))))
#define SCAN_5_TIMES(...) SCAN(SCAN(SCAN(SCAN(SCAN(__VA_ARGS__)))))
#define SCAN(...) __VA_ARGS__

// Defines the function `exported`, and its Symbol.
#define EXPORT(exported, fortran, gemm, Type, signature, width, type, routine, plain_name, ...)              \
  namespace {                                                                                                \
  constinit Symbol symbol_##exported{                                                                        \
      #exported, #plain_name, Routine::routine, ElementType::type, Width::width, signatures::signature,      \
      Invoker<void(PARAMETERS(Type, routine, type, __VA_ARGS__))>::invoke, symbol_##fortran, symbol_##gemm}; \
  }                                                                                                          \
  extern "C" __attribute__((visibility("default"))) void exported(PARAMETERS(Type, routine, type, __VA_ARGS__)) { \
    enter_with(symbol_##exported, __builtin_return_address(0), __VA_ARGS__);                                 \
  }

#define FORTRAN(prefix, suffix, width, x, type, types, routine, name, ...)                                   \
  EXPORT(prefix##x##name##_##suffix, prefix##x##name##_##suffix, prefix##x##gemm_##suffix,                   \
         FortranParameter, types##_##name, width, type, routine, x##name, __VA_ARGS__)
#define FORTRAN_AND_CBLAS(prefix, suffix, width, x, type, types, routine, name, ...)                         \
  FORTRAN(prefix, suffix, width, x, type, types, routine, name, __VA_ARGS__)                                 \
  EXPORT(prefix##cblas_##x##name##suffix, prefix##x##name##_##suffix, prefix##cblas_##x##gemm##suffix,       \
         CblasParameter, cblas_##types##_##name, width, type, routine, x##name, layout, __VA_ARGS__)

// The prefixes and suffixes. SciPy's wheels have the third pair, and NumPy's the fourth.
#define EACH_NAME(INTERFACES, ...)                                                                           \
  INTERFACES(      ,    , unknown, __VA_ARGS__)                                                              \
  INTERFACES(      , 64_, bits64,  __VA_ARGS__)                                                              \
  INTERFACES(scipy_,    , bits32,  __VA_ARGS__)                                                              \
  INTERFACES(scipy_, 64_, bits64,  __VA_ARGS__)

#define EACH_REAL(INTERFACES, ...)                                                                           \
  EACH_NAME(INTERFACES, s, float32, __VA_ARGS__) EACH_NAME(INTERFACES, d, float64, __VA_ARGS__)
#define EACH_COMPLEX(INTERFACES, ...)                                                                        \
  EACH_NAME(INTERFACES, c, complex64, __VA_ARGS__) EACH_NAME(INTERFACES, z, complex128, __VA_ARGS__)
#define EACH_ANY(...) EACH_REAL(__VA_ARGS__) EACH_COMPLEX(__VA_ARGS__)

#define BLAS_ROW(types, ...) EACH_##types(FORTRAN_AND_CBLAS, types, __VA_ARGS__)
#define LAPACK_ROW(types, ...) EACH_##types(FORTRAN, types, __VA_ARGS__)

CLQUILT_BLAS_TABLE(BLAS_ROW)
CLQUILT_LAPACK_TABLE(LAPACK_ROW)

// clang-format on

}  // namespace clquilt::dropin

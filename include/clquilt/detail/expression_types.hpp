// The type rules of expressions. A broken rule is a static_assert, so the compiler prints one sentence where
// a constraint would list every overload.
#pragma once

#include <clquilt/batch.hpp>
#include <clquilt/expression.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace clquilt::detail {

template <class T>
inline constexpr bool is_complex_number = false;
template <class T>
inline constexpr bool is_complex_number<std::complex<T>> = true;

template <class A>
concept Number = std::is_arithmetic_v<A> || Floating<A>;

template <class A>
concept AnExpression = std::same_as<A, Expression<typename A::value_type>>;

template <class A>
concept AVector =
    std::same_as<A, Vector<typename A::value_type>> || std::same_as<A, Vector<const typename A::value_type>>;

// Every handle counts, so that a missing array() gets its own message.
template <class A>
concept Argument = AnExpression<A> || Number<A> || requires(const A& handle) {
  view_of(handle);
};

// The two arguments of an operator.
template <class B, class A>
concept Joins = Argument<A> && Argument<B> &&(AnExpression<A> || AnExpression<B>);

// The argument with the highest rank gives an operation its element type.
template <class A>
constexpr std::size_t rank_of() {
  if constexpr (Number<A>) {
    return std::integral<A> ? 0 : sizeof(A) + (is_complex_number<A> ? 1 : 0);
  } else {
    return AnExpression<A> ? 64 : 32;
  }
}

// Clang 14 forms an operator's return type before it checks the constraints, so this must take any type.
template <class A>
struct ElementOf : std::conditional<std::integral<A>, std::int64_t, A> {};
template <class A>
requires(Argument<A> && !Number<A>) struct ElementOf<A> : std::type_identity<typename A::value_type> {
};

template <class A, class B>
using Common = typename ElementOf<std::conditional_t<(rank_of<A>() >= rank_of<B>()), A, B>>::type;

// Of abs, real and imag.
template <class T>
struct PartOf : std::type_identity<T> {};
template <class T>
struct PartOf<std::complex<T>> : std::type_identity<T> {};
template <class T>
using Part = typename PartOf<T>::type;

// Of a sum, a minimum or a maximum. The sum of conditions counts those that hold.
template <class T>
using Total = Sum<std::conditional_t<std::same_as<T, bool>, std::int64_t, T>>;

// The element types that an operation takes.
enum class Takes { anything, numbers, floating, ordered, real_floating, conditions };

template <Takes takes, class T>
void check_element() {
  constexpr bool is_condition = std::same_as<T, bool>;
  static_assert(takes != Takes::conditions || is_condition, "this takes a condition, such as a.array() > 0");
  static_assert(takes == Takes::anything || takes == Takes::conditions || !is_condition,
                "a condition is no number: use where() or cast<T>()");
  static_assert((takes != Takes::floating && takes != Takes::real_floating) || !std::same_as<T, std::int64_t>,
                "this takes no integers: use cast<T>()");
  static_assert((takes != Takes::ordered && takes != Takes::real_floating) || !is_complex_number<T>,
                "this takes no complex values: use abs(), real() or imag()");
}

// An argument of an operation whose element type is T.
template <class T, class A>
Term term_as(const A& argument) {
  if constexpr (AnExpression<A>) {
    static_assert(std::same_as<typename A::value_type, T>,
                  "the expressions have different element types: use cast<T>()");
    return term_of(argument);
  } else if constexpr (std::same_as<T, bool>) {
    static_assert(AnExpression<A>, "a condition combines only with another condition");
    return Term::integer(0);
  } else if constexpr (!Number<A>) {
    using Held = typename A::value_type;
    static_assert(AVector<A>, "a matrix enters an expression through its array()");
    static_assert(std::same_as<Held, T> || std::same_as<Held, Real<T>>,
                  "the vector has another element type: use cast<T>() on its array()");
    if constexpr (AVector<A>)
      return Term::element(element_type<Held>, view_of(argument)).cast(element_type<Sum<T>>);
    return Term::integer(0);
  } else if constexpr (is_complex_number<A>) {
    static_assert(is_complex_number<T>, "a complex number needs a complex expression: use cast<T>()");
    return Term::number(element_type<T>, std::complex<double>(argument));
  } else if constexpr (std::same_as<T, std::int64_t>) {
    static_assert(std::integral<A>, "an expression of integers takes only integers: use cast<T>()");
    return Term::integer(static_cast<std::int64_t>(argument));
  } else {
    return Term::number(element_type<T>, static_cast<double>(argument));
  }
}

template <Takes takes, class T, class Result = T, class... Given>
Expression<Result> operate(Operator operation, const Given&... arguments) {
  check_element<takes, T>();
  return Expression<Result>(Term::apply(operation, {term_as<T>(arguments)...}));
}

}  // namespace clquilt::detail

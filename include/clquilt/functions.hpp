// What makes an expression from others, element by element. An argument is an Expression, a number, or a
// Vector of one element. An extent of 1 stretches to that of the other arguments; any other difference in
// shape throws. The 16-bit types compute in float.
#pragma once

#include <clquilt/detail/expression_types.hpp>

#include <cstdint>

namespace clquilt {

template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> operator+(const A& a, const B& b) {
  return detail::operate<detail::Takes::numbers, detail::Common<A, B>>(detail::Operator::add, a, b);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> operator-(const A& a, const B& b) {
  return detail::operate<detail::Takes::numbers, detail::Common<A, B>>(detail::Operator::subtract, a, b);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> operator*(const A& a, const B& b) {
  return detail::operate<detail::Takes::numbers, detail::Common<A, B>>(detail::Operator::multiply, a, b);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> operator/(const A& a, const B& b) {
  return detail::operate<detail::Takes::floating, detail::Common<A, B>>(detail::Operator::divide, a, b);
}
template <class T>
Expression<T> operator-(const Expression<T>& x) {
  return detail::operate<detail::Takes::numbers, T>(detail::Operator::negate, x);
}

// Conditions. A comparison with NaN is false, but for !=.

template <class A, detail::Joins<A> B>
Expression<bool> operator<(const A& a, const B& b) {
  return detail::operate<detail::Takes::ordered, detail::Common<A, B>, bool>(detail::Operator::less, a, b);
}
template <class A, detail::Joins<A> B>
Expression<bool> operator<=(const A& a, const B& b) {
  return detail::operate<detail::Takes::ordered, detail::Common<A, B>, bool>(detail::Operator::less_equal, a,
                                                                             b);
}
template <class A, detail::Joins<A> B>
Expression<bool> operator>(const A& a, const B& b) {
  return detail::operate<detail::Takes::ordered, detail::Common<A, B>, bool>(detail::Operator::less, b, a);
}
template <class A, detail::Joins<A> B>
Expression<bool> operator>=(const A& a, const B& b) {
  return detail::operate<detail::Takes::ordered, detail::Common<A, B>, bool>(detail::Operator::less_equal, b,
                                                                             a);
}
template <class A, detail::Joins<A> B>
Expression<bool> operator==(const A& a, const B& b) {
  return detail::operate<detail::Takes::numbers, detail::Common<A, B>, bool>(detail::Operator::equal, a, b);
}
template <class T>
Expression<T> operator!(const Expression<T>& x) {
  return detail::operate<detail::Takes::conditions, T>(detail::Operator::logical_not, x);
}
template <class A, detail::Joins<A> B>
Expression<bool> operator!=(const A& a, const B& b) {
  return !(a == b);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> operator&&(const A& a, const B& b) {
  return detail::operate<detail::Takes::conditions, detail::Common<A, B>>(detail::Operator::logical_and, a,
                                                                          b);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> operator||(const A& a, const B& b) {
  return detail::operate<detail::Takes::conditions, detail::Common<A, B>>(detail::Operator::logical_or, a, b);
}
/// For a complex x, whether either part is NaN.
template <class T>
Expression<bool> isnan(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T, bool>(detail::Operator::isnan, x);
}

/// a where the condition holds, and b elsewhere. The other one may be NaN there.
template <class Condition, detail::Argument A, detail::Argument B>
Expression<detail::Common<A, B>> where(const Expression<Condition>& condition, const A& a, const B& b) {
  using T = detail::Common<A, B>;
  detail::check_element<detail::Takes::conditions, Condition>();
  return Expression<T>(detail::Term::apply(
      detail::Operator::where, {term_of(condition), detail::term_as<T>(a), detail::term_as<T>(b)}));
}

// Functions, as in <cmath> and <complex>.

template <class T>
Expression<detail::Part<T>> abs(const Expression<T>& x) {
  return detail::operate<detail::Takes::numbers, T, detail::Part<T>>(detail::Operator::abs, x);
}
template <class T>
Expression<T> square(const Expression<T>& x) {
  return x * x;
}
template <class T>
Expression<T> sqrt(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::sqrt, x);
}
template <class T>
Expression<T> exp(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::exp, x);
}
template <class T>
Expression<T> expm1(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::expm1, x);
}
template <class T>
Expression<T> log(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::log, x);
}
template <class T>
Expression<T> log1p(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::log1p, x);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> pow(const A& a, const B& b) {
  return detail::operate<detail::Takes::floating, detail::Common<A, B>>(detail::Operator::pow, a, b);
}
template <class T>
Expression<T> sin(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::sin, x);
}
template <class T>
Expression<T> cos(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::cos, x);
}
template <class T>
Expression<T> tanh(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::tanh, x);
}
template <class T>
Expression<T> erf(const Expression<T>& x) {
  return detail::operate<detail::Takes::real_floating, T>(detail::Operator::erf, x);
}
template <class T>
Expression<T> floor(const Expression<T>& x) {
  return detail::operate<detail::Takes::real_floating, T>(detail::Operator::floor, x);
}
template <class T>
Expression<T> conj(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T>(detail::Operator::conj, x);
}
template <class T>
Expression<detail::Part<T>> real(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T, detail::Part<T>>(detail::Operator::real, x);
}
template <class T>
Expression<detail::Part<T>> imag(const Expression<T>& x) {
  return detail::operate<detail::Takes::floating, T, detail::Part<T>>(detail::Operator::imag, x);
}

/// These two give NaN if either argument is NaN, and take -0 as less than 0.
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> min(const A& a, const B& b) {
  return detail::operate<detail::Takes::ordered, detail::Common<A, B>>(detail::Operator::min, a, b);
}
template <class A, detail::Joins<A> B>
Expression<detail::Common<A, B>> max(const A& a, const B& b) {
  return detail::operate<detail::Takes::ordered, detail::Common<A, B>>(detail::Operator::max, a, b);
}
// Without these, std::min and std::max would win under `using namespace std`.
template <class T>
Expression<T> min(const Expression<T>& a, const Expression<T>& b) {
  return detail::operate<detail::Takes::ordered, T>(detail::Operator::min, a, b);
}
template <class T>
Expression<T> max(const Expression<T>& a, const Expression<T>& b) {
  return detail::operate<detail::Takes::ordered, T>(detail::Operator::max, a, b);
}

/// x in another element type, rounded to the nearest. A condition gives 1 or 0. To an integer it rounds
/// toward zero and saturates, and NaN gives 0.
template <class U, class T>
Expression<U> cast(const Expression<T>& x) {
  static_assert(detail::Element<U> && !std::is_const_v<U>, "cast<U>() takes an element type of a Matrix");
  static_assert(detail::is_complex_number<U> || !detail::is_complex_number<T>,
                "cast<U>() drops no imaginary part: use abs(), real() or imag()");
  return Expression<U>(term_of(x).cast(detail::element_type<U>));
}

// Sources, which read no memory.

/// The column 0, 1, ..., rows - 1.
inline Expression<std::int64_t> row_index(std::int64_t rows) {
  return Expression<std::int64_t>(detail::Term::row_index(rows));
}
/// The row 0, 1, ..., cols - 1.
inline Expression<std::int64_t> col_index(std::int64_t cols) {
  return Expression<std::int64_t>(detail::Term::col_index(cols));
}

/// Random values from 0 up to, but without, 1; for a complex T, in each part. Each depends only on the seed,
/// its row and its column.
template <detail::Floating T>
Expression<T> uniform(std::int64_t rows, std::int64_t cols, std::uint64_t seed) {
  return Expression<T>(detail::Term::uniform(detail::element_type<T>, rows, cols, seed));
}
/// The same for normal values of mean 0 and variance 1. Each part of a complex one has the variance 1/2.
template <detail::Floating T>
Expression<T> normal(std::int64_t rows, std::int64_t cols, std::uint64_t seed) {
  return Expression<T>(detail::Term::normal(detail::element_type<T>, rows, cols, seed));
}

}  // namespace clquilt

// The routines that compute an Expression. They run where its matrices live.
#pragma once

#include <clquilt/borrow.hpp>
#include <clquilt/detail/expression_types.hpp>
#include <clquilt/stream.hpp>

#include <cstdint>
#include <optional>

namespace clquilt {

/// What a reduction gives a value for: each row, or each column.
enum class Per { row, column };

namespace detail {

// The kernels know these by number: see cl/expression/reducers.cl.
enum class Reducer { sum, minimum, maximum, argmin, argmax, mean };

CLQUILT_API void evaluate(const Stream& stream, const Term& term, const View& out);
CLQUILT_API void evaluate(const Stream& stream, const Term& term, const BatchView& out);
CLQUILT_API void reduce(const Stream& stream, Reducer reducer, std::optional<Per> per, const Term& term,
                        const View& out);

template <Reducer reducer, class T>
using Reduced =
    std::conditional_t<reducer == Reducer::argmin || reducer == Reducer::argmax, std::int64_t, Total<T>>;

template <Reducer reducer, class T, template <class> class Kind, class Out>
void reduce_into(const Stream& stream, std::optional<Per> per, const Expression<T>& x, const Kind<Out>& out) {
  check_element<reducer == Reducer::sum    ? Takes::anything
                : reducer == Reducer::mean ? Takes::floating
                                           : Takes::ordered,
                T>();
  static_assert(std::derived_from<Kind<Out>, Handle<Out>>, "the output must be a Vector or a Matrix");
  static_assert(!std::is_const_v<Out>, "the output is read-only");
  using Result = Reduced<reducer, T>;
  static_assert(ReadsAs<Out, Result> || (ReadsAs<Out, T> && Floating<Result>),
                "the output needs the expression's element type, or std::int64_t for an index or a count");
  reduce(stream, reducer, per, term_of(x), view_of(out));
}

template <Reducer reducer, class T>
Reduced<reducer, T> reduce_to_value(const Stream& stream, const Expression<T>& x) {
  Reduced<reducer, T> value{};
  reduce_into<reducer>(stream, std::nullopt, x, borrow(&value, 1, 1));
  return value;
}

}  // namespace detail

/// out = x, in one kernel. `out` is a Matrix, a Vector or a Batch, and an extent of 1 in x stretches to fill
/// it. It may be the identical view of one of x's matrices, but may not overlap one otherwise.
template <class T, template <class> class Kind, class Out>
requires detail::Argument<Kind<Out>>
void evaluate(const Stream& stream, const Expression<T>& x, const Kind<Out>& out) {
  static_assert(!std::is_const_v<Out>, "the output is read-only");
  static_assert(detail::ReadsAs<Out, T>,
                "the output has another element type than the expression: use cast<T>()");
  detail::evaluate(stream, term_of(x), view_of(out));
}

// Each reduction has three forms. The first waits for the value of all elements, and the second leaves it in
// a vector of one element. The third leaves a value for each row or column in a Vector, or for a batch in a
// Matrix with a column for each member. The last two return at once. NaN among the elements gives NaN, and
// only a sum takes no elements at all. The 16-bit types give a float, which an output of their own type
// rounds.

/// Adds in a fixed order, at least as accurately as pairwise. The sum of conditions counts those that hold.
template <class T>
detail::Total<T> sum(const Stream& stream, const Expression<T>& x) {
  return detail::reduce_to_value<detail::Reducer::sum>(stream, x);
}
template <class T, class Out>
void sum(const Stream& stream, const Expression<T>& x, const Vector<Out>& out) {
  detail::reduce_into<detail::Reducer::sum>(stream, std::nullopt, x, out);
}
template <class T, template <class> class Kind, class Out>
void sum(const Stream& stream, Per per, const Expression<T>& x, const Kind<Out>& out) {
  detail::reduce_into<detail::Reducer::sum>(stream, per, x, out);
}

template <class T>
detail::Total<T> mean(const Stream& stream, const Expression<T>& x) {
  return detail::reduce_to_value<detail::Reducer::mean>(stream, x);
}
template <class T, class Out>
void mean(const Stream& stream, const Expression<T>& x, const Vector<Out>& out) {
  detail::reduce_into<detail::Reducer::mean>(stream, std::nullopt, x, out);
}
template <class T, template <class> class Kind, class Out>
void mean(const Stream& stream, Per per, const Expression<T>& x, const Kind<Out>& out) {
  detail::reduce_into<detail::Reducer::mean>(stream, per, x, out);
}

template <class T>
detail::Total<T> minimum(const Stream& stream, const Expression<T>& x) {
  return detail::reduce_to_value<detail::Reducer::minimum>(stream, x);
}
template <class T, class Out>
void minimum(const Stream& stream, const Expression<T>& x, const Vector<Out>& out) {
  detail::reduce_into<detail::Reducer::minimum>(stream, std::nullopt, x, out);
}
template <class T, template <class> class Kind, class Out>
void minimum(const Stream& stream, Per per, const Expression<T>& x, const Kind<Out>& out) {
  detail::reduce_into<detail::Reducer::minimum>(stream, per, x, out);
}

template <class T>
detail::Total<T> maximum(const Stream& stream, const Expression<T>& x) {
  return detail::reduce_to_value<detail::Reducer::maximum>(stream, x);
}
template <class T, class Out>
void maximum(const Stream& stream, const Expression<T>& x, const Vector<Out>& out) {
  detail::reduce_into<detail::Reducer::maximum>(stream, std::nullopt, x, out);
}
template <class T, template <class> class Kind, class Out>
void maximum(const Stream& stream, Per per, const Expression<T>& x, const Kind<Out>& out) {
  detail::reduce_into<detail::Reducer::maximum>(stream, per, x, out);
}

/// The index of the first smallest element, or of the first NaN. Among all elements, it is the position in
/// the order of read().
template <class T>
std::int64_t argmin(const Stream& stream, const Expression<T>& x) {
  return detail::reduce_to_value<detail::Reducer::argmin>(stream, x);
}
template <class T, class Out>
void argmin(const Stream& stream, const Expression<T>& x, const Vector<Out>& out) {
  detail::reduce_into<detail::Reducer::argmin>(stream, std::nullopt, x, out);
}
template <class T, template <class> class Kind, class Out>
void argmin(const Stream& stream, Per per, const Expression<T>& x, const Kind<Out>& out) {
  detail::reduce_into<detail::Reducer::argmin>(stream, per, x, out);
}

/// The same for the largest.
template <class T>
std::int64_t argmax(const Stream& stream, const Expression<T>& x) {
  return detail::reduce_to_value<detail::Reducer::argmax>(stream, x);
}
template <class T, class Out>
void argmax(const Stream& stream, const Expression<T>& x, const Vector<Out>& out) {
  detail::reduce_into<detail::Reducer::argmax>(stream, std::nullopt, x, out);
}
template <class T, template <class> class Kind, class Out>
void argmax(const Stream& stream, Per per, const Expression<T>& x, const Kind<Out>& out) {
  detail::reduce_into<detail::Reducer::argmax>(stream, per, x, out);
}

}  // namespace clquilt

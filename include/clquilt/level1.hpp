// The routines that make one pass over their operands, and run where those live. The element-wise ones take
// vectors or matrices of one shape. Their output may be the identical view of an input, but may not overlap
// it otherwise.
#pragma once

#include <clquilt/scalar.hpp>
#include <clquilt/stream.hpp>
#include <clquilt/triangle.hpp>

#include <complex>
#include <cstdint>
#include <optional>

namespace clquilt {

/// What `divide` makes of 0 / 0.
enum class ZeroByZero { nan, zero };

enum class Norm {
  one,        ///< The largest sum of a column's magnitudes.
  infinity,   ///< The largest sum of a row's magnitudes.
  max,        ///< The largest magnitude.
  frobenius,  ///< The root of the sum of the squared magnitudes.
};

namespace detail {

template <template <class> class Kind>
concept Array = std::derived_from<Kind<float>, Handle<float>>;

// No part is dropped, and the 16-bit types go only through float.
template <class From, class To>
concept Converts = ReadsAs<From, To> ||(Standard<From>&& Standard<To> &&
                                        (ReadsAs<From, Real<From>> || !std::same_as<To, Real<To>>)) ||
                   (Floating<From> && Floating<To> && sizeof(From) + sizeof(To) == 6);

// The norms come in the order of Norm.
enum class Measure { dot, dotc, nrm2, asum, iamax, norm_one, norm_infinity, norm_max, norm_frobenius };

CLQUILT_API void copy(const Stream& stream, const View& source, const View& target);
CLQUILT_API void convert(const Stream& stream, const View& source, const View& target,
                         std::optional<Uplo> uplo);
CLQUILT_API void symmetrize(const Stream& stream, Uplo uplo, const View& a, Symmetry symmetry);
CLQUILT_API void fill(const Stream& stream, const ScalarArgument& value, const View& x);
CLQUILT_API void scal(const Stream& stream, const ScalarArgument& alpha, const View& x);
CLQUILT_API void axpy(const Stream& stream, const ScalarArgument& alpha, const View& x, const View& y);
CLQUILT_API void multiply(const Stream& stream, const View& x, const View& y, const View& z);
CLQUILT_API void divide(const Stream& stream, const View& x, const View& y, const View& z,
                        ZeroByZero zero_by_zero);
CLQUILT_API void swap(const Stream& stream, const View& x, const View& y);
CLQUILT_API void rot(const Stream& stream, const View& x, const View& y, const ScalarArgument& c,
                     const ScalarArgument& s);
// Waits and returns the value, or with a result enqueues and returns 0.
CLQUILT_API std::complex<double> reduce(const Stream& stream, Measure measure, const View& x, const View* y,
                                        const View* result);

template <class Result>
Result reduce_to(const Stream& stream, Measure measure, const View& x, const View* y = nullptr) {
  const std::complex<double> value = reduce(stream, measure, x, y, nullptr);
  if constexpr (std::is_arithmetic_v<Result>) {
    return static_cast<Result>(value.real());
  } else {
    return Result(value);
  }
}

constexpr Measure measure_of(Norm norm) {
  return static_cast<Measure>(static_cast<int>(Measure::norm_one) + static_cast<int>(norm));
}

}  // namespace detail

/// target = source, between any two placements. The types may differ, if no imaginary part is dropped; half
/// and bfloat16 convert to and from float.
template <template <class> class Kind, class From, class To>
requires detail::Array<Kind> && detail::Converts<From, To> &&
    (!std::is_const_v<To>)void copy(const Stream& stream, const Kind<From>& source, const Kind<To>& target) {
  if constexpr (detail::ReadsAs<From, To>) {
    detail::copy(stream, view_of(source), view_of(target));
  } else {
    detail::convert(stream, view_of(source), view_of(target), std::nullopt);
  }
}

/// The same for one triangle, with the diagonal. The matrices need not be square.
template <detail::Floating From, class To>
requires detail::Converts<From, To> &&
    (!std::is_const_v<To>)void copy(const Stream& stream, Uplo uplo, const Matrix<From>& source,
                                    const Matrix<To>& target) {
  detail::convert(stream, view_of(source), view_of(target), uplo);
}

/// Mirrors the `uplo` triangle of a square matrix onto the other. With Symmetry::hermitian it conjugates, and
/// makes the diagonal real.
template <detail::Floating T>
requires(!std::is_const_v<T>) void symmetrize(const Stream& stream, Uplo uplo, const Matrix<T>& a,
                                              Symmetry symmetry = Symmetry::symmetric) {
  detail::symmetrize(stream, uplo, view_of(a), symmetry);
}

/// x = value, everywhere.
template <template <class> class Kind, detail::Output T>
requires detail::Array<Kind>
void fill(const Stream& stream, const detail::ScalarOf<T>& value, const Kind<T>& x) {
  detail::fill(stream, argument_of(value), view_of(x));
}

/// x = alpha x. With alpha == 0, NaN and infinity become NaN.
template <template <class> class Kind, detail::Output T>
requires detail::Array<Kind>
void scal(const Stream& stream, const detail::ScalarOf<T>& alpha, const Kind<T>& x) {
  detail::scal(stream, argument_of(alpha), view_of(x));
}

/// y = alpha x + y. With alpha == 0, y stays as it is.
template <template <class> class Kind, detail::Output T, detail::ReadsAs<T> X>
requires detail::Array<Kind>
void axpy(const Stream& stream, const detail::ScalarOf<T>& alpha, const Kind<X>& x, const Kind<T>& y) {
  detail::axpy(stream, argument_of(alpha), view_of(x), view_of(y));
}

/// z = x y, element by element.
template <template <class> class Kind, detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
requires detail::Array<Kind>
void multiply(const Stream& stream, const Kind<X>& x, const Kind<Y>& y, const Kind<T>& z) {
  detail::multiply(stream, view_of(x), view_of(y), view_of(z));
}

/// z = x / y, element by element.
template <template <class> class Kind, detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
requires detail::Array<Kind>
void divide(const Stream& stream, const Kind<X>& x, const Kind<Y>& y, const Kind<T>& z,
            ZeroByZero zero_by_zero = ZeroByZero::nan) {
  detail::divide(stream, view_of(x), view_of(y), view_of(z), zero_by_zero);
}

/// Exchanges the elements.
template <template <class> class Kind, detail::Output T>
requires detail::Array<Kind>
void swap(const Stream& stream, const Kind<T>& x, const Kind<T>& y) {
  detail::swap(stream, view_of(x), view_of(y));
}

/// x, y = c x + s y, c y - conj(s) x.
template <detail::Output T>
void rot(const Stream& stream, const Vector<T>& x, const Vector<T>& y, const Scalar<detail::Real<T>>& c,
         const detail::ScalarOf<T>& s) {
  detail::rot(stream, view_of(x), view_of(y), argument_of(c), argument_of(s));
}

// Each reduction adds in a fixed order, and has two forms. One waits for its value. The other returns at
// once, and leaves the value in a vector of one element, which later calls can take as a Scalar.

/// The sum of x[i] y[i], with nothing conjugated. It is a float for the 16-bit types.
template <detail::Floating X, detail::ReadsAs<std::remove_const_t<X>> Y>
detail::Sum<X> dot(const Stream& stream, const Vector<X>& x, const Vector<Y>& y) {
  return detail::reduce_to<detail::Sum<X>>(stream, detail::Measure::dot, view_of(x), &view_of(y));
}
template <detail::Floating X, detail::ReadsAs<std::remove_const_t<X>> Y>
void dot(const Stream& stream, const Vector<X>& x, const Vector<Y>& y, const Vector<detail::Sum<X>>& result) {
  detail::reduce(stream, detail::Measure::dot, view_of(x), &view_of(y), &view_of(result));
}

/// The sum of conj(x[i]) y[i].
template <detail::Standard X, detail::ReadsAs<std::remove_const_t<X>> Y>
detail::Sum<X> dotc(const Stream& stream, const Vector<X>& x, const Vector<Y>& y) {
  return detail::reduce_to<detail::Sum<X>>(stream, detail::Measure::dotc, view_of(x), &view_of(y));
}
template <detail::Standard X, detail::ReadsAs<std::remove_const_t<X>> Y>
void dotc(const Stream& stream, const Vector<X>& x, const Vector<Y>& y,
          const Vector<detail::Sum<X>>& result) {
  detail::reduce(stream, detail::Measure::dotc, view_of(x), &view_of(y), &view_of(result));
}

/// The Euclidean length. No step on the way overflows or underflows.
template <detail::Standard X>
detail::Real<X> nrm2(const Stream& stream, const Vector<X>& x) {
  return detail::reduce_to<detail::Real<X>>(stream, detail::Measure::nrm2, view_of(x));
}
template <detail::Standard X>
void nrm2(const Stream& stream, const Vector<X>& x, const Vector<detail::Real<X>>& result) {
  detail::reduce(stream, detail::Measure::nrm2, view_of(x), nullptr, &view_of(result));
}

/// The sum of |real part| + |imaginary part|.
template <detail::Standard X>
detail::Real<X> asum(const Stream& stream, const Vector<X>& x) {
  return detail::reduce_to<detail::Real<X>>(stream, detail::Measure::asum, view_of(x));
}
template <detail::Standard X>
void asum(const Stream& stream, const Vector<X>& x, const Vector<detail::Real<X>>& result) {
  detail::reduce(stream, detail::Measure::asum, view_of(x), nullptr, &view_of(result));
}

/// The index of the first largest |real part| + |imaginary part|, or of the first NaN; -1 if x is empty.
template <detail::Standard X>
std::int64_t iamax(const Stream& stream, const Vector<X>& x) {
  return detail::reduce_to<std::int64_t>(stream, detail::Measure::iamax, view_of(x));
}
template <detail::Standard X>
void iamax(const Stream& stream, const Vector<X>& x, const Vector<std::int64_t>& result) {
  detail::reduce(stream, detail::Measure::iamax, view_of(x), nullptr, &view_of(result));
}

/// 0 for an empty matrix, and NaN if it holds one.
template <detail::Standard A>
detail::Real<A> norm(const Stream& stream, Norm kind, const Matrix<A>& a) {
  return detail::reduce_to<detail::Real<A>>(stream, detail::measure_of(kind), view_of(a));
}
template <detail::Standard A>
void norm(const Stream& stream, Norm kind, const Matrix<A>& a, const Vector<detail::Real<A>>& result) {
  detail::reduce(stream, detail::measure_of(kind), view_of(a), nullptr, &view_of(result));
}

}  // namespace clquilt

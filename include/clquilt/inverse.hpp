// Inverses, determinants and condition numbers of square matrices. lapack.hpp says what `info` does.
#pragma once

#include <clquilt/matrix.hpp>
#include <clquilt/stream.hpp>
#include <clquilt/triangle.hpp>

#include <complex>
#include <cstdint>

namespace clquilt {

/// The determinant is sign * exp(log_abs). A complex sign has the modulus 1.
template <detail::Output T>
struct LogDeterminant {
  T sign;
  detail::Real<T> log_abs;
};

namespace detail {

// `info` may be null.
CLQUILT_API View inverse(const Stream& stream, ElementType type, const View& a, const View* info);
CLQUILT_API void getri(const Stream& stream, const View& a, const View& pivots, const View* info);
CLQUILT_API void potri(const Stream& stream, Uplo uplo, const View& a, const View* info);
CLQUILT_API std::complex<double> det(const Stream& stream, const View& a);
CLQUILT_API LogDeterminant<std::complex<double>> slogdet(const Stream& stream, const View& a);
CLQUILT_API double rcond(const Stream& stream, const View& a);

template <Output T>
T rounded_from(std::complex<double> value) {
  if constexpr (std::same_as<T, Real<T>>) {
    return static_cast<T>(value.real());
  } else {
    return T(value);
  }
}

}  // namespace detail

/// Replaces the results of getrf by the inverse of the matrix that was factored.
template <detail::Output T>
void getri(const Stream& stream, const Matrix<T>& a, const Vector<const std::int64_t>& pivots) {
  detail::getri(stream, view_of(a), view_of(pivots), nullptr);
}
template <detail::Output T>
void getri(const Stream& stream, const Matrix<T>& a, const Vector<const std::int64_t>& pivots,
           const Vector<std::int64_t>& info) {
  detail::getri(stream, view_of(a), view_of(pivots), &view_of(info));
}

/// Replaces the result of potrf by that triangle of the inverse of the matrix that was factored.
template <detail::Output T>
void potri(const Stream& stream, Uplo uplo, const Matrix<T>& a) {
  detail::potri(stream, uplo, view_of(a), nullptr);
}
template <detail::Output T>
void potri(const Stream& stream, Uplo uplo, const Matrix<T>& a, const Vector<std::int64_t>& info) {
  detail::potri(stream, uplo, view_of(a), &view_of(info));
}

// These factor a copy of a by LU, and leave a untouched.

/// The inverse, placed like a.
template <detail::Standard A>
[[nodiscard]] Matrix<std::remove_const_t<A>> inverse(const Stream& stream, const Matrix<A>& a) {
  return Matrix<std::remove_const_t<A>>(
      detail::inverse(stream, detail::element_type<A>, view_of(a), nullptr));
}
template <detail::Standard A>
[[nodiscard]] Matrix<std::remove_const_t<A>> inverse(const Stream& stream, const Matrix<A>& a,
                                                     const Vector<std::int64_t>& info) {
  return Matrix<std::remove_const_t<A>>(
      detail::inverse(stream, detail::element_type<A>, view_of(a), &view_of(info)));
}

/// The determinant. No partial product overflows or underflows. It is NaN if a holds NaN or infinity.
template <detail::Standard A>
[[nodiscard]] std::remove_const_t<A> det(const Stream& stream, const Matrix<A>& a) {
  return detail::rounded_from<std::remove_const_t<A>>(detail::det(stream, view_of(a)));
}

/// The same, for a determinant that may be out of the type's range. A singular a gives {0, -infinity}.
template <detail::Standard A>
[[nodiscard]] LogDeterminant<std::remove_const_t<A>> slogdet(const Stream& stream, const Matrix<A>& a) {
  const LogDeterminant<std::complex<double>> wide = detail::slogdet(stream, view_of(a));
  return {detail::rounded_from<std::remove_const_t<A>>(wide.sign),
          static_cast<detail::Real<A>>(wide.log_abs)};
}

/// An estimate of 1 / (|a| |inverse(a)|) in the 1-norm, from above. It is 0 if a is singular, and NaN if a
/// holds NaN or infinity.
template <detail::Standard A>
[[nodiscard]] detail::Real<A> rcond(const Stream& stream, const Matrix<A>& a) {
  return static_cast<detail::Real<A>>(detail::rcond(stream, view_of(a)));
}

}  // namespace clquilt

#pragma once

#include <clquilt/matrix.hpp>

#include <complex>
#include <optional>

namespace clquilt {

namespace detail {

// A Scalar, once templates have stopped.
struct ScalarArgument {
  std::complex<double> value{};
  std::optional<View> element{};  // if set, it holds the value
};

}  // namespace detail

/// What alpha and beta accept.
template <detail::Floating T>
class Scalar {
 public:
  /// Any number, rounded to T. Only a complex T takes a complex number.
  template <std::convertible_to<double> Number>
  Scalar(Number value) : argument_{static_cast<double>(value)} {}
  template <class Real>
  requires(!std::convertible_to<T, double>) Scalar(std::complex<Real> value) : argument_{value} {}
  /// A vector of one element, of type T or its real part. The routine takes the value that earlier calls
  /// leave there, and its caller does not wait for them.
  template <class Held>
  requires detail::ReadsAs<Held, T> || detail::ReadsAs<Held, detail::Real<T>> Scalar(
      const Vector<Held>& element)
      : argument_{{}, view_of(element)} {}

  friend const detail::ScalarArgument& argument_of(const Scalar& scalar) noexcept { return scalar.argument_; }

 private:
  detail::ScalarArgument argument_;
};

namespace detail {

// A parameter that takes no part in deducing T.
template <class T>
using ScalarOf = Scalar<Sum<T>>;

}  // namespace detail

}  // namespace clquilt

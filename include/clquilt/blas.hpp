// The routines. Each checks its operands before it enqueues anything, and throws ErrorKind::invalid_argument
// on mismatched shapes, a handle of another context, a mapped view, or an output that overlaps an input.
#pragma once

#include <clquilt/matrix.hpp>
#include <clquilt/stream.hpp>

#include <cstddef>
#include <iosfwd>
#include <string>
#include <vector>

namespace clquilt {

/// What alpha and beta accept: any number, rounded to T.
template <detail::Element T>
class Scalar {
 public:
  template <class Number>
  requires std::is_arithmetic_v<Number> Scalar(Number value) : value_(static_cast<T>(value)) {}

  friend double value_of(const Scalar& scalar) noexcept { return scalar.value_; }

 private:
  T value_;
};

/// How a product would run. Printing it gives the tiles, bytes, routes and estimated time.
class CLQUILT_API Plan {
 public:
  /// The Device::index() of each device that gets a part, in rising order.
  const std::vector<std::size_t>& devices() const noexcept { return devices_; }
  /// Modelled from the devices' properties.
  double estimated_seconds() const noexcept { return estimated_seconds_; }

  friend CLQUILT_API std::ostream& operator<<(std::ostream& out, const Plan& plan);

 private:
  friend detail::Internals;
  std::vector<std::size_t> devices_;
  double estimated_seconds_ = 0;
  std::string text_;
};

namespace detail {

struct GemmArguments {
  ElementType type;
  double alpha;
  const View& a;
  const View& b;
  double beta;
  const View& c;
};

CLQUILT_API void gemm(const Stream& stream, const GemmArguments& arguments);
CLQUILT_API Plan plan_gemm(const Stream& stream, const GemmArguments& arguments);
CLQUILT_API void copy(const Stream& stream, const View& from, const View& to);
CLQUILT_API double dot(const Stream& stream, const View& x, const View& y);

}  // namespace detail

/// c = alpha a b + beta c. With beta == 0, c is not read; with alpha == 0, a and b are not.
/// Returns at once, unless an operand is borrowed or a kernel has to be built.
template <class T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
void gemm(const Stream& stream, std::type_identity_t<Scalar<T>> alpha, const Matrix<A>& a, const Matrix<B>& b,
          std::type_identity_t<Scalar<T>> beta, const Matrix<T>& c) {
  detail::gemm(
      stream, {detail::element_type<T>, value_of(alpha), view_of(a), view_of(b), value_of(beta), view_of(c)});
}

/// c = a b.
template <class T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
void gemm(const Stream& stream, const Matrix<A>& a, const Matrix<B>& b, const Matrix<T>& c) {
  gemm(stream, 1, a, b, 0, c);
}

/// The plan that gemm would follow with these arguments. Nothing runs.
template <class T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
Plan plan_gemm(const Stream& stream, std::type_identity_t<Scalar<T>> alpha, const Matrix<A>& a,
               const Matrix<B>& b, std::type_identity_t<Scalar<T>> beta, const Matrix<T>& c) {
  return detail::plan_gemm(
      stream, {detail::element_type<T>, value_of(alpha), view_of(a), view_of(b), value_of(beta), view_of(c)});
}

template <class T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
Plan plan_gemm(const Stream& stream, const Matrix<A>& a, const Matrix<B>& b, const Matrix<T>& c) {
  return plan_gemm(stream, 1, a, b, 0, c);
}

/// to = from, between any two placements. The two may be the identical view.
template <class T, detail::ReadsAs<T> From>
void copy(const Stream& stream, const Matrix<From>& from, const Matrix<T>& to) {
  detail::copy(stream, view_of(from), view_of(to));
}

template <class T, detail::ReadsAs<T> From>
void copy(const Stream& stream, const Vector<From>& from, const Vector<T>& to) {
  copy(stream, from.as_matrix(), to.as_matrix());
}

/// The sum of x[i] y[i], added in a fixed order. Waits for the result.
template <class X, detail::ReadsAs<std::remove_const_t<X>> Y>
std::remove_const_t<X> dot(const Stream& stream, const Vector<X>& x, const Vector<Y>& y) {
  return static_cast<std::remove_const_t<X>>(detail::dot(stream, view_of(x), view_of(y)));
}

}  // namespace clquilt

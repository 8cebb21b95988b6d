// The general matrix product.
#pragma once

#include <clquilt/batch.hpp>
#include <clquilt/matrix.hpp>
#include <clquilt/scalar.hpp>
#include <clquilt/stream.hpp>

#include <complex>
#include <cstddef>
#include <iosfwd>
#include <string>
#include <string_view>
#include <vector>

namespace clquilt {

/// How a product would run. Printing it gives the tiles, bytes, routes and estimated time.
class CLQUILT_API Plan {
 public:
  /// The Device::index() of each device that gets a part, in rising order.
  const std::vector<std::size_t>& devices() const noexcept { return devices_; }
  /// Modelled, from the devices' measured rates as far as those are known.
  double estimated_seconds() const noexcept { return estimated_seconds_; }

  friend CLQUILT_API std::ostream& operator<<(std::ostream& out, const Plan& plan);

 private:
  friend detail::Internals;
  std::vector<std::size_t> devices_;
  double estimated_seconds_ = 0;
  std::string text_;
};

namespace detail {

// The inputs have one type. The output has it too, or is float where they have 16 bits.
template <class A, class B, class C>
concept Multipliable = Floating<A> && ReadsAs<B, std::remove_const_t<A>> &&
    (ReadsAs<A, C> || std::same_as<Sum<A>, C>);

template <class Operand>
struct GemmArguments {
  const ScalarArgument& alpha;
  const Operand& a;
  const Operand& b;
  const ScalarArgument& beta;
  const Operand& c;
  std::string_view routine = "gemm";
  std::string_view b_name = "b";
  std::string_view c_name = "c";
  // For a borrowed c, whose owner can do the rest after a failure: blocks of c in its own indices. A block
  // leaves the list when its result has arrived, and until then keeps its old values if those are needed.
  std::vector<Window>* unfinished = nullptr;
};

template <template <class> class Handle, class A, class B, class C>
auto gemm_arguments(const Scalar<Sum<C>>& alpha, const Handle<A>& a, const Handle<B>& b,
                    const Scalar<Sum<C>>& beta, const Handle<C>& c) {
  return GemmArguments<std::remove_cvref_t<decltype(view_of(a))>>{.alpha = argument_of(alpha),
                                                                  .a = view_of(a),
                                                                  .b = view_of(b),
                                                                  .beta = argument_of(beta),
                                                                  .c = view_of(c)};
}

CLQUILT_API void gemm(const Stream& stream, const GemmArguments<View>& arguments);
CLQUILT_API void gemm(const Stream& stream, const GemmArguments<BatchView>& arguments);
CLQUILT_API Plan plan_gemm(const Stream& stream, const GemmArguments<View>& arguments);

}  // namespace detail

/// c = alpha a b + beta c. With beta == 0, c is not read; with alpha == 0, a and b are not.
/// Products of half and bfloat16 are summed in float, and c may then be float.
/// Returns at once, unless an operand is borrowed or a kernel has to be built.
template <class A, class B, class C>
requires detail::Multipliable<A, B, C>
void gemm(const Stream& stream, const Scalar<detail::Sum<C>>& alpha, const Matrix<A>& a, const Matrix<B>& b,
          const Scalar<detail::Sum<C>>& beta, const Matrix<C>& c) {
  detail::gemm(stream, detail::gemm_arguments(alpha, a, b, beta, c));
}

/// c = a b.
template <class A, class B, class C>
requires detail::Multipliable<A, B, C>
void gemm(const Stream& stream, const Matrix<A>& a, const Matrix<B>& b, const Matrix<C>& c) {
  gemm(stream, 1, a, b, 0, c);
}

/// c[i] = alpha a[i] b[i] + beta c[i] for every i. An a or a b of one matrix serves every i. Devices take
/// whole products.
template <class A, class B, class C>
requires detail::Multipliable<A, B, C>
void gemm(const Stream& stream, const Scalar<detail::Sum<C>>& alpha, const Batch<A>& a, const Batch<B>& b,
          const Scalar<detail::Sum<C>>& beta, const Batch<C>& c) {
  detail::gemm(stream, detail::gemm_arguments(alpha, a, b, beta, c));
}

template <class A, class B, class C>
requires detail::Multipliable<A, B, C>
void gemm(const Stream& stream, const Batch<A>& a, const Batch<B>& b, const Batch<C>& c) {
  gemm(stream, 1, a, b, 0, c);
}

// For operands whose types do not go together, these two give one sentence in place of a list of overloads.
template <template <class> class Kind, class A, class B, class C>
requires(!detail::Multipliable<A, B, C>) void gemm(const Stream& /*stream*/, const Kind<A>& /*a*/,
                                                   const Kind<B>& /*b*/, const Kind<C>& /*c*/) {
  static_assert(!std::is_const_v<C>, "gemm: c is read-only");
  static_assert(std::is_const_v<C>,
                "gemm: a, b and c need one floating element type: convert with cast<T>()");
}
template <class Alpha, class Beta, template <class> class Kind, class A, class B, class C>
requires(!detail::Multipliable<A, B, C>) void gemm(const Stream& stream, const Alpha& /*alpha*/,
                                                   const Kind<A>& a, const Kind<B>& b, const Beta& /*beta*/,
                                                   const Kind<C>& c) {
  gemm(stream, a, b, c);
}

/// The plan that gemm would follow with these arguments. Nothing runs.
template <class A, class B, class C>
requires detail::Multipliable<A, B, C> Plan plan_gemm(const Stream& stream,
                                                      const Scalar<detail::Sum<C>>& alpha, const Matrix<A>& a,
                                                      const Matrix<B>& b, const Scalar<detail::Sum<C>>& beta,
                                                      const Matrix<C>& c) {
  return detail::plan_gemm(stream, detail::gemm_arguments(alpha, a, b, beta, c));
}

template <class A, class B, class C>
requires detail::Multipliable<A, B, C> Plan plan_gemm(const Stream& stream, const Matrix<A>& a,
                                                      const Matrix<B>& b, const Matrix<C>& c) {
  return plan_gemm(stream, 1, a, b, 0, c);
}

}  // namespace clquilt

// Cholesky, LU and the solvers, for each member of a batch. They compute what their namesakes in lapack.hpp
// and level3.hpp do. An input batch of one matrix serves every member.
//
// A failing member harms no other. A routine that can meet one waits, and throws ErrorKind::numerical with
// the first such member as index(). With a last argument `info` of an element for each member, it returns at
// once and leaves there 0, or the member's first failing column plus 1.
#pragma once

#include <clquilt/batch.hpp>
#include <clquilt/lapack.hpp>
#include <clquilt/scalar.hpp>
#include <clquilt/stream.hpp>
#include <clquilt/triangle.hpp>

#include <cstdint>

namespace clquilt {

namespace detail {

// `info` may be null.
CLQUILT_API void potrf(const Stream& stream, const BatchView& a, const View* info);
CLQUILT_API void potrs(const Stream& stream, const BatchView& a, const BatchView& b);
CLQUILT_API void getrf(const Stream& stream, const BatchView& a, const View& pivots, const View* info);
// With an Op, the side is the left.
CLQUILT_API void getrs(const Stream& stream, Side side, Op op, const BatchView& a, const View& pivots,
                       const BatchView& b);
CLQUILT_API void trsm(const Stream& stream, Side side, Uplo uplo, Diag diag, const ScalarArgument& alpha,
                      const BatchView& a, const BatchView& b);
// With a null b, the inverse.
CLQUILT_API BatchView solve_batch(const Stream& stream, ElementType type, const BatchView& a,
                                  const BatchView* b, const View* info);

// It takes no part in deducing T. With a second template parameter, `trsm<T, T>` would no longer name one
// function.
template <class T>
using InputBatch = std::type_identity_t<Batch<const T>>;

template <class T>
BatchView lower_of(Uplo uplo, const Batch<T>& a) {
  return view_of(uplo == Uplo::lower ? a : a.h());
}

}  // namespace detail

template <detail::Output T>
void potrf(const Stream& stream, Uplo uplo, const Batch<T>& a) {
  detail::potrf(stream, detail::lower_of(uplo, a), nullptr);
}
template <detail::Output T>
void potrf(const Stream& stream, Uplo uplo, const Batch<T>& a, const Vector<std::int64_t>& info) {
  detail::potrf(stream, detail::lower_of(uplo, a), &view_of(info));
}

template <detail::Output T>
void potrs(const Stream& stream, Uplo uplo, const detail::InputBatch<T>& a, const Batch<T>& b) {
  detail::potrs(stream, detail::lower_of(uplo, a), view_of(b));
}

/// `pivots` has min(rows, columns) rows, and a column for each member.
template <detail::Output T>
void getrf(const Stream& stream, const Batch<T>& a, const Matrix<std::int64_t>& pivots) {
  detail::getrf(stream, view_of(a), view_of(pivots), nullptr);
}
template <detail::Output T>
void getrf(const Stream& stream, const Batch<T>& a, const Matrix<std::int64_t>& pivots,
           const Vector<std::int64_t>& info) {
  detail::getrf(stream, view_of(a), view_of(pivots), &view_of(info));
}

template <detail::Output T>
void getrs(const Stream& stream, Side side, const detail::InputBatch<T>& a,
           const Matrix<const std::int64_t>& pivots, const Batch<T>& b) {
  detail::getrs(stream, side, Op::none, view_of(a), view_of(pivots), view_of(b));
}
template <detail::Output T>
void getrs(const Stream& stream, const detail::InputBatch<T>& a, const Matrix<const std::int64_t>& pivots,
           const Batch<T>& b) {
  getrs(stream, Side::left, a, pivots, b);
}
template <detail::Output T>
void getrs(const Stream& stream, std::same_as<Op> auto op, const detail::InputBatch<T>& a,
           const Matrix<const std::int64_t>& pivots, const Batch<T>& b) {
  detail::getrs(stream, Side::left, op, view_of(a), view_of(pivots), view_of(b));
}

template <detail::Output T>
void trsm(const Stream& stream, Side side, Uplo uplo, Diag diag, const detail::ScalarOf<T>& alpha,
          const detail::InputBatch<T>& a, const Batch<T>& b) {
  detail::trsm(stream, side, uplo, diag, argument_of(alpha), view_of(a), view_of(b));
}

// These leave a and b untouched.

template <detail::Standard A, detail::ReadsAs<std::remove_const_t<A>> B>
[[nodiscard]] Batch<std::remove_const_t<A>> solve(const Stream& stream, const Batch<A>& a,
                                                  const Batch<B>& b) {
  return Batch<std::remove_const_t<A>>(
      detail::solve_batch(stream, detail::element_type<A>, view_of(a), &view_of(b), nullptr));
}
template <detail::Standard A, detail::ReadsAs<std::remove_const_t<A>> B>
[[nodiscard]] Batch<std::remove_const_t<A>> solve(const Stream& stream, const Batch<A>& a, const Batch<B>& b,
                                                  const Vector<std::int64_t>& info) {
  return Batch<std::remove_const_t<A>>(
      detail::solve_batch(stream, detail::element_type<A>, view_of(a), &view_of(b), &view_of(info)));
}

template <detail::Standard A>
[[nodiscard]] Batch<std::remove_const_t<A>> inverse(const Stream& stream, const Batch<A>& a) {
  return Batch<std::remove_const_t<A>>(
      detail::solve_batch(stream, detail::element_type<A>, view_of(a), nullptr, nullptr));
}
template <detail::Standard A>
[[nodiscard]] Batch<std::remove_const_t<A>> inverse(const Stream& stream, const Batch<A>& a,
                                                    const Vector<std::int64_t>& info) {
  return Batch<std::remove_const_t<A>>(
      detail::solve_batch(stream, detail::element_type<A>, view_of(a), nullptr, &view_of(info)));
}

}  // namespace clquilt

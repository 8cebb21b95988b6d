// Cholesky, LU and QR, stored as in LAPACK, and the solvers on top of them.
//
// A routine that can meet a failing column waits, and throws ErrorKind::numerical with that column as
// index(). With a last argument `info` of one element, it returns at once and leaves there what LAPACK would:
// 0, or the column plus 1.
#pragma once

#include <clquilt/inverse.hpp>
#include <clquilt/matrix.hpp>
#include <clquilt/stream.hpp>
#include <clquilt/triangle.hpp>

#include <cstdint>

namespace clquilt {

/// How a routine takes a matrix that it knows only by its factors: as m, m.t() or m.h().
enum class Op { none, transpose, conjugate_transpose };

namespace detail {

// `info` may be null.
CLQUILT_API void potrf(const Stream& stream, Uplo uplo, const View& a, const View* info);
CLQUILT_API void getrf(const Stream& stream, const View& a, const View& pivots, const View* info);
CLQUILT_API void geqrf(const Stream& stream, const View& a, const View& tau);
CLQUILT_API void potrs(const Stream& stream, Uplo uplo, const View& a, const View& b);
CLQUILT_API void getrs(const Stream& stream, Side side, const View& a, const View& pivots, const View& b);
CLQUILT_API void getrs(const Stream& stream, Op op, const View& a, const View& pivots, const View& b);
CLQUILT_API void ormqr(const Stream& stream, Side side, Op op, const View& a, const View& tau, const View& c);
CLQUILT_API void orgqr(const Stream& stream, const View& a, const View& tau);

struct System {
  ElementType type;
  const View& a;
  const View& b;
  bool is_vector;
  const View* info;
  Uplo uplo = Uplo::lower;  // of a Hermitian a
};
CLQUILT_API View solve(const Stream& stream, const System& system);
CLQUILT_API View solve_positive_definite(const Stream& stream, const System& system);
CLQUILT_API View least_squares(const Stream& stream, const System& system);

}  // namespace detail

/// Replaces the lower triangle by the l of a = l l.h(), or the upper one by the u of a = u.h() u.
template <detail::Output T>
void potrf(const Stream& stream, Uplo uplo, const Matrix<T>& a) {
  detail::potrf(stream, uplo, view_of(a), nullptr);
}
template <detail::Output T>
void potrf(const Stream& stream, Uplo uplo, const Matrix<T>& a, const Vector<std::int64_t>& info) {
  detail::potrf(stream, uplo, view_of(a), &view_of(info));
}

/// Replaces b by the x of a x = b, given the result of potrf.
template <detail::Output T, detail::ReadsAs<T> A>
void potrs(const Stream& stream, Uplo uplo, const Matrix<A>& a, const detail::Handle<T>& b) {
  detail::potrs(stream, uplo, view_of(a), view_of(b));
}

/// Replaces a by the l and u of a = p l u. Row i was exchanged with row pivots[i], for i up to
/// min(rows, columns).
template <detail::Output T>
void getrf(const Stream& stream, const Matrix<T>& a, const Vector<std::int64_t>& pivots) {
  detail::getrf(stream, view_of(a), view_of(pivots), nullptr);
}
template <detail::Output T>
void getrf(const Stream& stream, const Matrix<T>& a, const Vector<std::int64_t>& pivots,
           const Vector<std::int64_t>& info) {
  detail::getrf(stream, view_of(a), view_of(pivots), &view_of(info));
}

/// Replaces b by the x of a x = b, or on the right of x a = b, given the results of getrf.
template <detail::Output T, detail::ReadsAs<T> A>
void getrs(const Stream& stream, Side side, const Matrix<A>& a, const Vector<const std::int64_t>& pivots,
           const detail::Handle<T>& b) {
  detail::getrs(stream, side, view_of(a), view_of(pivots), view_of(b));
}
template <detail::Output T, detail::ReadsAs<T> A>
void getrs(const Stream& stream, const Matrix<A>& a, const Vector<const std::int64_t>& pivots,
           const detail::Handle<T>& b) {
  getrs(stream, Side::left, a, pivots, b);
}
/// Replaces b by the x of op(a) x = b. The type of op is deduced, so that {} in its place is a Side.
template <detail::Output T, detail::ReadsAs<T> A>
void getrs(const Stream& stream, std::same_as<Op> auto op, const Matrix<A>& a,
           const Vector<const std::int64_t>& pivots, const detail::Handle<T>& b) {
  detail::getrs(stream, op, view_of(a), view_of(pivots), view_of(b));
}

/// Replaces a by the r of a = q r, with the reflectors of q below it. tau has min(rows, columns) elements.
template <detail::Output T>
void geqrf(const Stream& stream, const Matrix<T>& a, const Vector<T>& tau) {
  detail::geqrf(stream, view_of(a), view_of(tau));
}

/// c = op(q) c, or on the right c = c op(q), given the results of geqrf.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> Tau>
void ormqr(const Stream& stream, Side side, std::same_as<Op> auto op, const Matrix<A>& a,
           const Vector<Tau>& tau, const detail::Handle<T>& c) {
  detail::ormqr(stream, side, op, view_of(a), view_of(tau), view_of(c));
}
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> Tau>
void ormqr(const Stream& stream, Side side, const Matrix<A>& a, const Vector<Tau>& tau,
           const detail::Handle<T>& c) {
  ormqr(stream, side, Op::none, a, tau, c);
}

/// Replaces a, whose first tau.size() columns are from geqrf, by as many columns of q as it has.
template <detail::Output T, detail::ReadsAs<T> Tau>
void orgqr(const Stream& stream, const Matrix<T>& a, const Vector<Tau>& tau) {
  detail::orgqr(stream, view_of(a), view_of(tau));
}

namespace detail {

template <class A, class B>
concept RightSideOf = Standard<A> &&
    (std::same_as<B, Matrix<std::remove_const_t<A>>> || std::same_as<B, Matrix<const A>> ||
     std::same_as<B, Vector<std::remove_const_t<A>>> || std::same_as<B, Vector<const A>>);

template <class A, class B, class Solver>
auto solve_by(const Stream& stream, Solver& solver, const Matrix<A>& a, const B& b, const View* info,
              Uplo uplo = Uplo::lower) {
  using Solution = decltype(b.clone(b.placement()));
  constexpr bool is_vector = std::same_as<Solution, Vector<std::remove_const_t<A>>>;
  return Solution(solver(stream, {.type = element_type<A>,
                                  .a = view_of(a),
                                  .b = view_of(b),
                                  .is_vector = is_vector,
                                  .info = info,
                                  .uplo = uplo}));
}

}  // namespace detail

// These leave a and b untouched. b is a Matrix or a Vector, and so is the result.

/// The x of a x = b, by LU.
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto solve(const Stream& stream, const Matrix<A>& a, const B& b) {
  return detail::solve_by(stream, detail::solve, a, b, nullptr);
}
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto solve(const Stream& stream, const Matrix<A>& a, const B& b,
                         const Vector<std::int64_t>& info) {
  return detail::solve_by(stream, detail::solve, a, b, &view_of(info));
}

/// The x of a x = b, by Cholesky. It reads one triangle of a, with no `uplo` the lower.
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto solve_positive_definite(const Stream& stream, Uplo uplo, const Matrix<A>& a, const B& b) {
  return detail::solve_by(stream, detail::solve_positive_definite, a, b, nullptr, uplo);
}
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto solve_positive_definite(const Stream& stream, Uplo uplo, const Matrix<A>& a, const B& b,
                                           const Vector<std::int64_t>& info) {
  return detail::solve_by(stream, detail::solve_positive_definite, a, b, &view_of(info), uplo);
}
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto solve_positive_definite(const Stream& stream, const Matrix<A>& a, const B& b) {
  return detail::solve_by(stream, detail::solve_positive_definite, a, b, nullptr);
}
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto solve_positive_definite(const Stream& stream, const Matrix<A>& a, const B& b,
                                           const Vector<std::int64_t>& info) {
  return detail::solve_by(stream, detail::solve_positive_definite, a, b, &view_of(info));
}

/// The x that makes a x - b shortest, by QR. If a is wide, the shortest x of a x = b.
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto least_squares(const Stream& stream, const Matrix<A>& a, const B& b) {
  return detail::solve_by(stream, detail::least_squares, a, b, nullptr);
}
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto least_squares(const Stream& stream, const Matrix<A>& a, const B& b,
                                 const Vector<std::int64_t>& info) {
  return detail::solve_by(stream, detail::least_squares, a, b, &view_of(info));
}

}  // namespace clquilt

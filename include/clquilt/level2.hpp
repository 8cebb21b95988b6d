// The products with vectors. Triangles are taken as in level3.hpp.
#pragma once

#include <clquilt/gemm.hpp>
#include <clquilt/level3.hpp>

#include <optional>

namespace clquilt {

namespace detail {

struct VectorUpdate {
  std::string_view routine;
  Symmetry symmetry = Symmetry::symmetric;  // how y is turned into a row
  std::optional<Uplo> uplo{};
  bool adds_mirror = false;
  const ScalarArgument& alpha;
  const View& x;
  const View& y;
  const View& a;
};

CLQUILT_API void update_by_vectors(const Stream& stream, const VectorUpdate& update);

}  // namespace detail

/// y = alpha a x + beta y. With beta == 0, y is not read; with alpha == 0, a and x are not.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> X>
void gemv(const Stream& stream, const detail::ScalarOf<T>& alpha, const Matrix<A>& a, const Vector<X>& x,
          const detail::ScalarOf<T>& beta, const Vector<T>& y) {
  detail::gemm(stream, detail::GemmArguments<detail::View>{.alpha = argument_of(alpha),
                                                           .a = view_of(a),
                                                           .b = view_of(x.as_matrix()),
                                                           .beta = argument_of(beta),
                                                           .c = view_of(y.as_matrix()),
                                                           .routine = "gemv",
                                                           .b_name = "x",
                                                           .c_name = "y"});
}

/// a += alpha x y.t().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void ger(const Stream& stream, const detail::ScalarOf<T>& alpha, const Vector<X>& x, const Vector<Y>& y,
         const Matrix<T>& a) {
  detail::update_by_vectors(
      stream,
      {.routine = "ger", .alpha = argument_of(alpha), .x = view_of(x), .y = view_of(y), .a = view_of(a)});
}

/// y = alpha a x + beta y, where a is symmetric.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> X>
void symv(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const Vector<X>& x, const detail::ScalarOf<T>& beta, const Vector<T>& y) {
  detail::multiply_symmetric(stream, {.routine = "symv",
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .b = view_of(x.as_matrix()),
                                      .beta = argument_of(beta),
                                      .c = view_of(y.as_matrix()),
                                      .b_name = "x",
                                      .c_name = "y"});
}

/// a += alpha x x.t().
template <detail::Output T, detail::ReadsAs<T> X>
void syr(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Vector<X>& x,
         const Matrix<T>& a) {
  detail::update_by_vectors(stream, {.routine = "syr",
                                     .uplo = uplo,
                                     .alpha = argument_of(alpha),
                                     .x = view_of(x),
                                     .y = view_of(x),
                                     .a = view_of(a)});
}

/// a += alpha x y.t() + alpha y x.t().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void syr2(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Vector<X>& x,
          const Vector<Y>& y, const Matrix<T>& a) {
  detail::update_by_vectors(stream, {.routine = "syr2",
                                     .uplo = uplo,
                                     .adds_mirror = true,
                                     .alpha = argument_of(alpha),
                                     .x = view_of(x),
                                     .y = view_of(y),
                                     .a = view_of(a)});
}

/// a += alpha x y.h().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void gerc(const Stream& stream, const detail::ScalarOf<T>& alpha, const Vector<X>& x, const Vector<Y>& y,
          const Matrix<T>& a) {
  detail::update_by_vectors(stream, {.routine = "gerc",
                                     .symmetry = detail::Symmetry::hermitian,
                                     .alpha = argument_of(alpha),
                                     .x = view_of(x),
                                     .y = view_of(y),
                                     .a = view_of(a)});
}

/// y = alpha a x + beta y, where a is Hermitian.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> X>
void hemv(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const Vector<X>& x, const detail::ScalarOf<T>& beta, const Vector<T>& y) {
  detail::multiply_symmetric(stream, {.routine = "hemv",
                                      .symmetry = detail::Symmetry::hermitian,
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .b = view_of(x.as_matrix()),
                                      .beta = argument_of(beta),
                                      .c = view_of(y.as_matrix()),
                                      .b_name = "x",
                                      .c_name = "y"});
}

/// a += alpha x x.h().
template <detail::Output T, detail::ReadsAs<T> X>
void her(const Stream& stream, Uplo uplo, const Scalar<detail::Real<T>>& alpha, const Vector<X>& x,
         const Matrix<T>& a) {
  detail::update_by_vectors(stream, {.routine = "her",
                                     .symmetry = detail::Symmetry::hermitian,
                                     .uplo = uplo,
                                     .alpha = argument_of(alpha),
                                     .x = view_of(x),
                                     .y = view_of(x),
                                     .a = view_of(a)});
}

/// a += alpha x y.h() + conj(alpha) y x.h().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void her2(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Vector<X>& x,
          const Vector<Y>& y, const Matrix<T>& a) {
  detail::update_by_vectors(stream, {.routine = "her2",
                                     .symmetry = detail::Symmetry::hermitian,
                                     .uplo = uplo,
                                     .adds_mirror = true,
                                     .alpha = argument_of(alpha),
                                     .x = view_of(x),
                                     .y = view_of(y),
                                     .a = view_of(a)});
}

/// x = a x, where a is triangular.
template <detail::Output T, detail::ReadsAs<T> A>
void trmv(const Stream& stream, Uplo uplo, Diag diag, const Matrix<A>& a, const Vector<T>& x) {
  detail::apply_triangular(stream, {.routine = "trmv",
                                    .uplo = uplo,
                                    .diag = diag,
                                    .alpha = {1},
                                    .a = view_of(a),
                                    .b = view_of(x.as_matrix()),
                                    .b_name = "x"});
}

/// Replaces x by inverse(a) x, where a is triangular.
template <detail::Output T, detail::ReadsAs<T> A>
void trsv(const Stream& stream, Uplo uplo, Diag diag, const Matrix<A>& a, const Vector<T>& x) {
  detail::apply_triangular(stream, {.routine = "trsv",
                                    .solves = true,
                                    .uplo = uplo,
                                    .diag = diag,
                                    .alpha = {1},
                                    .a = view_of(a),
                                    .b = view_of(x.as_matrix()),
                                    .b_name = "x"});
}

}  // namespace clquilt

// The products with a symmetric, Hermitian or triangular matrix. They read and write only the triangle that
// `uplo` names. The imaginary parts of a Hermitian matrix's diagonal count as 0, and an update sets them to
// 0.
#pragma once

#include <clquilt/scalar.hpp>
#include <clquilt/stream.hpp>
#include <clquilt/triangle.hpp>

#include <string_view>

namespace clquilt {

namespace detail {

struct SymmetricProduct {
  std::string_view routine;
  Symmetry symmetry = Symmetry::symmetric;
  Side side = Side::left;
  Uplo uplo;
  const ScalarArgument& alpha;
  const View& a;
  const View& b;
  const ScalarArgument& beta;
  const View& c;
  std::string_view b_name = "b";
  std::string_view c_name = "c";
};

struct RankUpdate {
  std::string_view routine;
  Symmetry symmetry = Symmetry::symmetric;
  Uplo uplo;
  const ScalarArgument& alpha;
  const View& a;
  const View* b = nullptr;  // null for one factor
  const ScalarArgument& beta;
  const View& c;
};

struct TriangularProduct {
  std::string_view routine;
  bool solves = false;
  Side side = Side::left;
  Uplo uplo;
  Diag diag;
  const ScalarArgument& alpha;
  const View& a;
  const View& b;
  std::string_view b_name = "b";
};

CLQUILT_API void multiply_symmetric(const Stream& stream, const SymmetricProduct& product);
CLQUILT_API void update_by_matrices(const Stream& stream, const RankUpdate& update);
CLQUILT_API void apply_triangular(const Stream& stream, const TriangularProduct& product);

}  // namespace detail

/// c = alpha a b + beta c, or on the right c = alpha b a + beta c, where a is symmetric.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
void symm(const Stream& stream, Side side, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const Matrix<B>& b, const detail::ScalarOf<T>& beta, const Matrix<T>& c) {
  detail::multiply_symmetric(stream, {.routine = "symm",
                                      .side = side,
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .b = view_of(b),
                                      .beta = argument_of(beta),
                                      .c = view_of(c)});
}

/// c = alpha a a.t() + beta c.
template <detail::Output T, detail::ReadsAs<T> A>
void syrk(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const detail::ScalarOf<T>& beta, const Matrix<T>& c) {
  detail::update_by_matrices(stream, {.routine = "syrk",
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .beta = argument_of(beta),
                                      .c = view_of(c)});
}

/// c = alpha a b.t() + alpha b a.t() + beta c.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
void syr2k(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
           const Matrix<B>& b, const detail::ScalarOf<T>& beta, const Matrix<T>& c) {
  detail::update_by_matrices(stream, {.routine = "syr2k",
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .b = &view_of(b),
                                      .beta = argument_of(beta),
                                      .c = view_of(c)});
}

/// c = alpha a b + beta c, or on the right c = alpha b a + beta c, where a is Hermitian.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
void hemm(const Stream& stream, Side side, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const Matrix<B>& b, const detail::ScalarOf<T>& beta, const Matrix<T>& c) {
  detail::multiply_symmetric(stream, {.routine = "hemm",
                                      .symmetry = detail::Symmetry::hermitian,
                                      .side = side,
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .b = view_of(b),
                                      .beta = argument_of(beta),
                                      .c = view_of(c)});
}

/// c = alpha a a.h() + beta c.
template <detail::Output T, detail::ReadsAs<T> A>
void herk(const Stream& stream, Uplo uplo, const Scalar<detail::Real<T>>& alpha, const Matrix<A>& a,
          const Scalar<detail::Real<T>>& beta, const Matrix<T>& c) {
  detail::update_by_matrices(stream, {.routine = "herk",
                                      .symmetry = detail::Symmetry::hermitian,
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .beta = argument_of(beta),
                                      .c = view_of(c)});
}

/// c = alpha a b.h() + conj(alpha) b a.h() + beta c.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> B>
void her2k(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
           const Matrix<B>& b, const Scalar<detail::Real<T>>& beta, const Matrix<T>& c) {
  detail::update_by_matrices(stream, {.routine = "her2k",
                                      .symmetry = detail::Symmetry::hermitian,
                                      .uplo = uplo,
                                      .alpha = argument_of(alpha),
                                      .a = view_of(a),
                                      .b = &view_of(b),
                                      .beta = argument_of(beta),
                                      .c = view_of(c)});
}

/// b = alpha a b, or on the right b = alpha b a, where a is triangular.
template <detail::Output T, detail::ReadsAs<T> A>
void trmm(const Stream& stream, Side side, Uplo uplo, Diag diag, const detail::ScalarOf<T>& alpha,
          const Matrix<A>& a, const Matrix<T>& b) {
  detail::apply_triangular(stream, {.routine = "trmm",
                                    .side = side,
                                    .uplo = uplo,
                                    .diag = diag,
                                    .alpha = argument_of(alpha),
                                    .a = view_of(a),
                                    .b = view_of(b)});
}

/// Replaces b by the x of a x = alpha b, or on the right of x a = alpha b, where a is triangular. A zero on
/// the diagonal gives infinities or NaN, as in BLAS.
template <detail::Output T, detail::ReadsAs<T> A>
void trsm(const Stream& stream, Side side, Uplo uplo, Diag diag, const detail::ScalarOf<T>& alpha,
          const Matrix<A>& a, const Matrix<T>& b) {
  detail::apply_triangular(stream, {.routine = "trsm",
                                    .solves = true,
                                    .side = side,
                                    .uplo = uplo,
                                    .diag = diag,
                                    .alpha = argument_of(alpha),
                                    .a = view_of(a),
                                    .b = view_of(b)});
}

}  // namespace clquilt

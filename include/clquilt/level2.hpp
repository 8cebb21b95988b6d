// The products with vectors. Triangles are taken as in level3.hpp.
#pragma once

#include <clquilt/gemm.hpp>
#include <clquilt/level3.hpp>

#include <optional>

namespace clquilt {

namespace detail {

struct VectorUpdate {
  std::string_view routine;
  Symmetry symmetry;  // how y is turned into a row
  std::optional<Uplo> uplo;
  bool adds_mirror;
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
  constexpr detail::ElementType type = detail::element_type<T>;
  detail::gemm(stream, detail::GemmArguments<detail::View>{type, type, argument_of(alpha), view_of(a),
                                                           view_of(x.as_matrix()), argument_of(beta),
                                                           view_of(y.as_matrix()), "gemv", "x", "y"});
}

/// a += alpha x y.t().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void ger(const Stream& stream, const detail::ScalarOf<T>& alpha, const Vector<X>& x, const Vector<Y>& y,
         const Matrix<T>& a) {
  detail::update_by_vectors(stream, {"ger", detail::Symmetry::symmetric, std::nullopt, false,
                                     argument_of(alpha), view_of(x), view_of(y), view_of(a)});
}

/// y = alpha a x + beta y, where a is symmetric.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> X>
void symv(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const Vector<X>& x, const detail::ScalarOf<T>& beta, const Vector<T>& y) {
  detail::multiply_symmetric(
      stream, {"symv", detail::Symmetry::symmetric, Side::left, uplo, argument_of(alpha), view_of(a),
               view_of(x.as_matrix()), argument_of(beta), view_of(y.as_matrix()), "x", "y"});
}

/// a += alpha x x.t().
template <detail::Output T, detail::ReadsAs<T> X>
void syr(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Vector<X>& x,
         const Matrix<T>& a) {
  detail::update_by_vectors(stream, {"syr", detail::Symmetry::symmetric, uplo, false, argument_of(alpha),
                                     view_of(x), view_of(x), view_of(a)});
}

/// a += alpha x y.t() + alpha y x.t().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void syr2(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Vector<X>& x,
          const Vector<Y>& y, const Matrix<T>& a) {
  detail::update_by_vectors(stream, {"syr2", detail::Symmetry::symmetric, uplo, true, argument_of(alpha),
                                     view_of(x), view_of(y), view_of(a)});
}

/// a += alpha x y.h().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void gerc(const Stream& stream, const detail::ScalarOf<T>& alpha, const Vector<X>& x, const Vector<Y>& y,
          const Matrix<T>& a) {
  detail::update_by_vectors(stream, {"gerc", detail::Symmetry::hermitian, std::nullopt, false,
                                     argument_of(alpha), view_of(x), view_of(y), view_of(a)});
}

/// y = alpha a x + beta y, where a is Hermitian.
template <detail::Output T, detail::ReadsAs<T> A, detail::ReadsAs<T> X>
void hemv(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Matrix<A>& a,
          const Vector<X>& x, const detail::ScalarOf<T>& beta, const Vector<T>& y) {
  detail::multiply_symmetric(
      stream, {"hemv", detail::Symmetry::hermitian, Side::left, uplo, argument_of(alpha), view_of(a),
               view_of(x.as_matrix()), argument_of(beta), view_of(y.as_matrix()), "x", "y"});
}

/// a += alpha x x.h().
template <detail::Output T, detail::ReadsAs<T> X>
void her(const Stream& stream, Uplo uplo, const Scalar<detail::Real<T>>& alpha, const Vector<X>& x,
         const Matrix<T>& a) {
  detail::update_by_vectors(stream, {"her", detail::Symmetry::hermitian, uplo, false, argument_of(alpha),
                                     view_of(x), view_of(x), view_of(a)});
}

/// a += alpha x y.h() + conj(alpha) y x.h().
template <detail::Output T, detail::ReadsAs<T> X, detail::ReadsAs<T> Y>
void her2(const Stream& stream, Uplo uplo, const detail::ScalarOf<T>& alpha, const Vector<X>& x,
          const Vector<Y>& y, const Matrix<T>& a) {
  detail::update_by_vectors(stream, {"her2", detail::Symmetry::hermitian, uplo, true, argument_of(alpha),
                                     view_of(x), view_of(y), view_of(a)});
}

/// x = a x, where a is triangular.
template <detail::Output T, detail::ReadsAs<T> A>
void trmv(const Stream& stream, Uplo uplo, Diag diag, const Matrix<A>& a, const Vector<T>& x) {
  detail::apply_triangular(
      stream, {"trmv", false, Side::left, uplo, diag, {1}, view_of(a), view_of(x.as_matrix()), "x"});
}

/// Replaces x by inverse(a) x, where a is triangular.
template <detail::Output T, detail::ReadsAs<T> A>
void trsv(const Stream& stream, Uplo uplo, Diag diag, const Matrix<A>& a, const Vector<T>& x) {
  detail::apply_triangular(
      stream, {"trsv", true, Side::left, uplo, diag, {1}, view_of(a), view_of(x.as_matrix()), "x"});
}

}  // namespace clquilt

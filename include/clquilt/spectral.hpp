// Eigenvalues of Hermitian matrices, singular values, and the solvers on top of them.
//
// Each routine leaves its inputs untouched. It waits, and throws ErrorKind::numerical if an input holds NaN
// or infinity. With a last argument `info` of one element, it returns at once and leaves there 0, or else a
// positive number.
#pragma once

#include <clquilt/lapack.hpp>

#include <cstdint>
#include <optional>

namespace clquilt {

/// a = vectors diag(values) vectors.h(), with ascending values.
template <detail::Output T>
struct Eigensystem {
  Vector<detail::Real<T>> values;
  Matrix<T> vectors;
};

/// a = u diag(s) v.h(), with descending s.
template <detail::Output T>
struct SingularSystem {
  Matrix<T> u;
  Vector<detail::Real<T>> s;
  Matrix<T> v;
};

/// `Solution` is a Matrix or a Vector. `rank` counts the singular values above the cutoff.
template <class Solution>
struct MinimumNorm {
  Solution x;
  std::int64_t rank;
};

/// Whether u and v have a column for each singular value, or are square.
enum class Svd { thin, full };

struct TruncatedSvdOptions {
  std::int64_t oversampling = 10;  ///< The random vectors beyond the rank.
  std::int64_t iterations = 2;     ///< Each reads a twice more, and sharpens a spectrum that falls slowly.
  std::uint64_t seed = 0;
};

namespace detail {

using OptionalInfo = std::optional<Vector<std::int64_t>>;

struct SpectralInput {
  template <Standard A>
  SpectralInput(const Matrix<A>& matrix, const OptionalInfo& given)
      : type(element_type<A>), a(view_of(matrix)), info(given ? &view_of(*given) : nullptr) {}
  SpectralInput(ElementType its_type, const View& matrix, const View* given)
      : type(its_type), a(matrix), info(given) {}

  ElementType type;
  const View& a;
  const View* info;  // or null
};

// The eigenvectors are `left`. Vectors that were not asked for are empty.
struct Spectrum {
  View values;
  View left{};
  View right{};

  template <Standard A>
  Eigensystem<std::remove_const_t<A>> as_eigensystem() const {
    return {Vector<Real<A>>(values), Matrix<std::remove_const_t<A>>(left)};
  }
  template <Standard A>
  SingularSystem<std::remove_const_t<A>> as_singular_system() const {
    using Columns = Matrix<std::remove_const_t<A>>;
    return {Columns(left), Vector<Real<A>>(values), Columns(right)};
  }
};

// `b` may be null.
CLQUILT_API Spectrum eigh(const Stream& stream, Uplo uplo, const SpectralInput& input, const View* b);
CLQUILT_API View eigvalsh(const Stream& stream, Uplo uplo, const SpectralInput& input);
CLQUILT_API Spectrum svd(const Stream& stream, const SpectralInput& input, Svd shape);
CLQUILT_API View svdvals(const Stream& stream, const SpectralInput& input);
CLQUILT_API Spectrum truncated_svd(const Stream& stream, const SpectralInput& input, std::int64_t rank,
                                   const TruncatedSvdOptions& options);
CLQUILT_API MinimumNorm<View> minimum_norm(const Stream& stream, const System& system,
                                           std::optional<double> cutoff);
CLQUILT_API View pinv(const Stream& stream, const SpectralInput& input, std::optional<double> cutoff);

}  // namespace detail

/// The eigenvalues and orthonormal eigenvectors of the Hermitian matrix in that triangle of a.
template <detail::Standard A>
[[nodiscard]] Eigensystem<std::remove_const_t<A>> eigh(const Stream& stream, Uplo uplo, const Matrix<A>& a,
                                                       const detail::OptionalInfo& info = {}) {
  return detail::eigh(stream, uplo, {a, info}, nullptr).template as_eigensystem<A>();
}

/// The solutions of a x = value b x, with vectors.h() b vectors = 1. Both are Hermitian and in that triangle.
/// It also fails if b is not positive definite.
template <detail::Standard A, detail::ReadsAs<std::remove_const_t<A>> B>
[[nodiscard]] Eigensystem<std::remove_const_t<A>> eigh(const Stream& stream, Uplo uplo, const Matrix<A>& a,
                                                       const Matrix<B>& b,
                                                       const detail::OptionalInfo& info = {}) {
  return detail::eigh(stream, uplo, {a, info}, &view_of(b)).template as_eigensystem<A>();
}

/// The eigenvalues alone.
template <detail::Standard A>
[[nodiscard]] Vector<detail::Real<A>> eigvalsh(const Stream& stream, Uplo uplo, const Matrix<A>& a,
                                               const detail::OptionalInfo& info = {}) {
  return Vector<detail::Real<A>>(detail::eigvalsh(stream, uplo, {a, info}));
}

/// The singular value decomposition. The columns of u and of v are orthonormal, whatever the rank of a.
template <detail::Standard A>
[[nodiscard]] SingularSystem<std::remove_const_t<A>> svd(const Stream& stream, const Matrix<A>& a,
                                                         Svd shape = Svd::thin,
                                                         const detail::OptionalInfo& info = {}) {
  return detail::svd(stream, {a, info}, shape).template as_singular_system<A>();
}
template <detail::Standard A>
[[nodiscard]] SingularSystem<std::remove_const_t<A>> svd(const Stream& stream, const Matrix<A>& a,
                                                         const Vector<std::int64_t>& info) {
  return svd(stream, a, Svd::thin, info);
}

/// The singular values alone.
template <detail::Standard A>
[[nodiscard]] Vector<detail::Real<A>> svdvals(const Stream& stream, const Matrix<A>& a,
                                              const detail::OptionalInfo& info = {}) {
  return Vector<detail::Real<A>>(detail::svdvals(stream, {a, info}));
}

/// An estimate of the `rank` largest singular values and their vectors, from products with random vectors. a
/// may be larger than the devices.
template <detail::Standard A>
[[nodiscard]] SingularSystem<std::remove_const_t<A>> truncated_svd(const Stream& stream, const Matrix<A>& a,
                                                                   std::int64_t rank,
                                                                   const TruncatedSvdOptions& options = {},
                                                                   const detail::OptionalInfo& info = {}) {
  return detail::truncated_svd(stream, {a, info}, rank, options).template as_singular_system<A>();
}

// These two take the singular values up to `cutoff` times the largest as 0. With no cutoff, that is
// max(rows, columns) times the type's epsilon.

/// The shortest x among those that make a x - b shortest. b is a Matrix or a Vector, and so is x. It waits
/// for the rank, also with `info`.
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto minimum_norm(const Stream& stream, const Matrix<A>& a, const B& b,
                                std::optional<double> cutoff = {}, const detail::OptionalInfo& info = {}) {
  std::int64_t rank = 0;
  const auto solver = [&](const Stream& on, const detail::System& system) {
    MinimumNorm<detail::View> result = detail::minimum_norm(on, system, cutoff);
    rank = result.rank;
    return std::move(result.x);
  };
  auto x = detail::solve_by(stream, solver, a, b, info ? &view_of(*info) : nullptr);
  return MinimumNorm<decltype(x)>{std::move(x), rank};
}
template <class A, class B>
requires detail::RightSideOf<A, B>
[[nodiscard]] auto minimum_norm(const Stream& stream, const Matrix<A>& a, const B& b,
                                const Vector<std::int64_t>& info) {
  return minimum_norm(stream, a, b, std::nullopt, info);
}

/// The pseudo-inverse.
template <detail::Standard A>
[[nodiscard]] Matrix<std::remove_const_t<A>> pinv(const Stream& stream, const Matrix<A>& a,
                                                  std::optional<double> cutoff = {},
                                                  const detail::OptionalInfo& info = {}) {
  return Matrix<std::remove_const_t<A>>(detail::pinv(stream, {a, info}, cutoff));
}
template <detail::Standard A>
[[nodiscard]] Matrix<std::remove_const_t<A>> pinv(const Stream& stream, const Matrix<A>& a,
                                                  const Vector<std::int64_t>& info) {
  return pinv(stream, a, std::nullopt, info);
}

}  // namespace clquilt

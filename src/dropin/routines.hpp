// The routines of the drop-in, and their parameters.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>

// Each row gives the types (ANY, REAL or COMPLEX), the Routine, the name after the type's letter, and the
// parameters in Fortran's order. The b that trmm and trsm overwrite is called c, as all outputs of BLAS are.
// clang-format off
#define CLQUILT_BLAS_TABLE(ROW)                                                                              \
  ROW(ANY,     gemm,  gemm,  trans, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc)                   \
  ROW(ANY,     symm,  symm,  side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)                          \
  ROW(COMPLEX, hemm,  hemm,  side, uplo, m, n, alpha, a, lda, b, ldb, beta, c, ldc)                          \
  ROW(ANY,     syrk,  syrk,  uplo, trans, n, k, alpha, a, lda, beta, c, ldc)                                 \
  ROW(COMPLEX, herk,  herk,  uplo, trans, n, k, alpha, a, lda, beta, c, ldc)                                 \
  ROW(ANY,     syr2k, syr2k, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc)                         \
  ROW(COMPLEX, her2k, her2k, uplo, trans, n, k, alpha, a, lda, b, ldb, beta, c, ldc)                         \
  ROW(ANY,     trmm,  trmm,  side, uplo, trans, diag, m, n, alpha, a, lda, c, ldc)                           \
  ROW(ANY,     trsm,  trsm,  side, uplo, trans, diag, m, n, alpha, a, lda, c, ldc)

#define CLQUILT_LAPACK_TABLE(ROW)                                                                            \
  ROW(ANY,     getrf, getrf, m, n, a, lda, ipiv, info)                                                       \
  ROW(ANY,     getrs, getrs, trans, n, nrhs, a, lda, ipiv, b, ldb, info)                                     \
  ROW(ANY,     gesv,  gesv,  n, nrhs, a, lda, ipiv, b, ldb, info)                                            \
  ROW(ANY,     getri, getri, n, a, lda, ipiv, work, lwork, info)                                             \
  ROW(ANY,     potrf, potrf, uplo, n, a, lda, info)                                                          \
  ROW(ANY,     potrs, potrs, uplo, n, nrhs, a, lda, b, ldb, info)                                            \
  ROW(ANY,     posv,  posv,  uplo, n, nrhs, a, lda, b, ldb, info)                                            \
  ROW(ANY,     potri, potri, uplo, n, a, lda, info)                                                          \
  ROW(ANY,     trtrs, trtrs, uplo, trans, diag, n, nrhs, a, lda, b, ldb, info)                               \
  ROW(ANY,     geqrf, geqrf, m, n, a, lda, tau, work, lwork, info)                                           \
  ROW(REAL,    orgqr, orgqr, m, n, k, a, lda, tau, work, lwork, info)                                        \
  ROW(COMPLEX, orgqr, ungqr, m, n, k, a, lda, tau, work, lwork, info)                                        \
  ROW(REAL,    ormqr, ormqr, side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, info)                   \
  ROW(COMPLEX, ormqr, unmqr, side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, info)                   \
  ROW(ANY,     gels,  gels,  trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)                           \
  ROW(REAL,    gelsd, gelsd, m, n, nrhs, a, lda, b, ldb, s, rcond, rank, work, lwork, iwork, info)           \
  ROW(COMPLEX, gelsd, gelsd, m, n, nrhs, a, lda, b, ldb, s, rcond, rank, work, lwork, rwork, iwork, info)    \
  ROW(REAL,    syevd, syevd, jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork, info)                     \
  ROW(COMPLEX, syevd, heevd, jobz, uplo, n, a, lda, w, work, lwork, rwork, lrwork, iwork, liwork, info)      \
  ROW(REAL,    syevr, syevr, jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, found, w, z, ldz, isuppz, \
                             work, lwork, iwork, liwork, info)                                               \
  ROW(COMPLEX, syevr, heevr, jobz, range, uplo, n, a, lda, vl, vu, il, iu, abstol, found, w, z, ldz, isuppz, \
                             work, lwork, rwork, lrwork, iwork, liwork, info)                                \
  ROW(REAL,    gesdd, gesdd, jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork, info)              \
  ROW(COMPLEX, gesdd, gesdd, jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, rwork, iwork, info)

namespace clquilt::dropin {

enum class Routine : std::uint8_t {
  gemm, symm, hemm, syrk, herk, syr2k, her2k, trmm, trsm,
  getrf, getrs, gesv, getri, potrf, potrs, posv, potri, trtrs, geqrf, orgqr, ormqr, gels, gelsd, syevd, syevr, gesdd
};

// CBLAS puts `layout` before the others. `found` is the m of syevr.
enum class Field : std::uint8_t {
  layout, side, uplo, trans, trans_b, diag, jobz, range,
  m, n, k, nrhs, lda, ldb, ldc, ldu, ldvt, ldz, il, iu, lwork, lrwork, liwork,
  alpha, beta, rcond, vl, vu, abstol,
  a, b, c, u, vt, z, s, w, tau, ipiv, isuppz, work, rwork, iwork, found, rank, info
};
// clang-format on

constexpr bool is_lapack(Routine routine) { return routine >= Routine::getrf; }
constexpr bool is_letter_or_integer(Field field) { return field < Field::alpha; }

// Where each parameter stands in a routine's list.
class Signature {
 public:
  constexpr Signature(std::initializer_list<Field> fields) {
    for (const Field field : fields) numbers_[static_cast<std::size_t>(field)] = ++count_;
  }

  // From 1, or 0 if the routine lacks it.
  constexpr std::size_t number_of(Field field) const { return numbers_[static_cast<std::size_t>(field)]; }
  constexpr bool has(Field field) const { return number_of(field) != 0; }
  constexpr std::size_t count() const { return count_; }

  static constexpr std::size_t max_count = 23;

 private:
  std::array<std::uint8_t, static_cast<std::size_t>(Field::info) + 1> numbers_{};
  std::uint8_t count_ = 0;
};

}  // namespace clquilt::dropin

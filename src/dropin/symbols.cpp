// The exported symbols. The macros only spell out signatures.
#include "dropin/dispatch.hpp"
#include "dropin/next_blas.hpp"

namespace clquilt::dropin {
namespace {

constexpr int cblas_row_major = 101;
constexpr int cblas_column_major = 102;

void enter_fortran(Routine routine, ElementType type, std::initializer_list<Argument> arguments) noexcept {
  const BlasCall call = read_call(routine, type, Interface::fortran, arguments);
  if (const auto position = find_bad_parameter(call, false))
    return report_bad_parameter(call, Interface::fortran, *position);
  dispatch(call);
}

void enter_cblas(Routine routine, ElementType type, int layout,
                 std::initializer_list<Argument> arguments) noexcept {
  const BlasCall call = read_call(routine, type, Interface::cblas, arguments);
  const bool is_row_major = layout == cblas_row_major;
  if (!is_row_major && layout != cblas_column_major) return report_bad_parameter(call, Interface::cblas, 1);
  if (const auto position = find_bad_parameter(call, is_row_major))
    return report_bad_parameter(call, Interface::cblas, *position + 1);
  dispatch(is_row_major ? from_row_major(call) : call);
}

// CBLAS passes integers and real numbers by value.
template <class Value>
Argument place_of(const Value& value) {
  return &value;
}
Argument place_of(const Argument& pointer) { return pointer; }

template <class... Values>
void enter_cblas(Routine routine, ElementType type, int layout, const Values&... values) noexcept {
  enter_cblas(routine, type, layout, {place_of(values)...});
}

using P = Argument;

}  // namespace

#define EXPORTED extern "C" __attribute__((visibility("default"))) void

// `A` and `B` are the types of alpha and beta in CBLAS.
#define GENERAL(x, name, type, A, B)                                                                         \
  EXPORTED x##name##_(P ta, P tb, P m, P n, P k, P alpha, P a, P lda, P b, P ldb, P beta, P c, P ldc) {      \
    enter_fortran(Routine::name, ElementType::type, {ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc}); \
  }                                                                                                          \
  EXPORTED cblas_##x##name(int layout, int ta, int tb, int m, int n, int k, A alpha, P a, int lda, P b,      \
                           int ldb, B beta, P c, int ldc) {                                                  \
    enter_cblas(Routine::name, ElementType::type, layout, ta, tb, m, n, k, alpha, a, lda, b, ldb, beta, c,   \
                ldc);                                                                                        \
  }

// symm, hemm, syr2k and her2k: two letters and two extents.
#define TWO_INPUTS(x, name, type, A, B)                                                                     \
  EXPORTED x##name##_(P u, P v, P m, P n, P alpha, P a, P lda, P b, P ldb, P beta, P c, P ldc) {            \
    enter_fortran(Routine::name, ElementType::type, {u, v, m, n, alpha, a, lda, b, ldb, beta, c, ldc});     \
  }                                                                                                         \
  EXPORTED cblas_##x##name(int layout, int u, int v, int m, int n, A alpha, P a, int lda, P b, int ldb,     \
                           B beta, P c, int ldc) {                                                          \
    enter_cblas(Routine::name, ElementType::type, layout, u, v, m, n, alpha, a, lda, b, ldb, beta, c, ldc); \
  }

#define ONE_INPUT(x, name, type, A, B)                                                                     \
  EXPORTED x##name##_(P uplo, P trans, P n, P k, P alpha, P a, P lda, P beta, P c, P ldc) {                \
    enter_fortran(Routine::name, ElementType::type, {uplo, trans, n, k, alpha, a, lda, beta, c, ldc});     \
  }                                                                                                        \
  EXPORTED cblas_##x##name(int layout, int uplo, int trans, int n, int k, A alpha, P a, int lda, B beta,   \
                           P c, int ldc) {                                                                 \
    enter_cblas(Routine::name, ElementType::type, layout, uplo, trans, n, k, alpha, a, lda, beta, c, ldc); \
  }

#define TRIANGULAR(x, name, type, A)                                                                         \
  EXPORTED x##name##_(P side, P uplo, P trans, P diag, P m, P n, P alpha, P a, P lda, P b, P ldb) {          \
    enter_fortran(Routine::name, ElementType::type, {side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb}); \
  }                                                                                                          \
  EXPORTED cblas_##x##name(int layout, int side, int uplo, int trans, int diag, int m, int n, A alpha, P a,  \
                           int lda, P b, int ldb) {                                                          \
    enter_cblas(Routine::name, ElementType::type, layout, side, uplo, trans, diag, m, n, alpha, a, lda, b,   \
                ldb);                                                                                        \
  }

#define FOR_ANY_TYPE(x, type, Scalar)        \
  GENERAL(x, gemm, type, Scalar, Scalar)     \
  TWO_INPUTS(x, symm, type, Scalar, Scalar)  \
  ONE_INPUT(x, syrk, type, Scalar, Scalar)   \
  TWO_INPUTS(x, syr2k, type, Scalar, Scalar) \
  TRIANGULAR(x, trmm, type, Scalar)          \
  TRIANGULAR(x, trsm, type, Scalar)

#define FOR_COMPLEX_TYPE(x, type, Real) \
  FOR_ANY_TYPE(x, type, P)              \
  TWO_INPUTS(x, hemm, type, P, P)       \
  ONE_INPUT(x, herk, type, Real, Real)  \
  TWO_INPUTS(x, her2k, type, P, Real)

FOR_ANY_TYPE(s, float32, float)
FOR_ANY_TYPE(d, float64, double)
FOR_COMPLEX_TYPE(c, complex64, float)
FOR_COMPLEX_TYPE(z, complex128, double)

}  // namespace clquilt::dropin

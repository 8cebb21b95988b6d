// The products of matrices.
#include <clquilt/gemm.hpp>
#include <clquilt/level3.hpp>

#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;

namespace {

void symmetric_times_matrix(std::string_view routine, Symmetry symmetry, const clq_stream* stream,
                            clq_side side, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                            const clq_matrix* b, const clq_scalar* beta, const clq_matrix* c) {
  const Operands operands("a", a);
  detail::multiply_symmetric(stream_of(stream), {.routine = routine,
                                                 .symmetry = symmetry,
                                                 .side = to_side(side),
                                                 .uplo = to_uplo(uplo),
                                                 .alpha = operands.scalar("alpha", alpha),
                                                 .a = operands.input("a", a),
                                                 .b = operands.input("b", b),
                                                 .beta = operands.scalar("beta", beta),
                                                 .c = operands.output("c", c)});
}

// `b` is null for one factor.
void rank_update(std::string_view routine, Symmetry symmetry, const clq_stream* stream, clq_uplo uplo,
                 const clq_scalar* alpha, const clq_matrix* a, const clq_matrix* b, const clq_scalar* beta,
                 const clq_matrix* c) {
  const Operands operands("a", a);
  detail::update_by_matrices(stream_of(stream), {.routine = routine,
                                                 .symmetry = symmetry,
                                                 .uplo = to_uplo(uplo),
                                                 .alpha = operands.scalar("alpha", alpha),
                                                 .a = operands.input("a", a),
                                                 .b = b != nullptr ? &operands.input("b", b) : nullptr,
                                                 .beta = operands.scalar("beta", beta),
                                                 .c = operands.output("c", c)});
}

void triangle_on_matrix(std::string_view routine, const clq_stream* stream, clq_side side, clq_uplo uplo,
                        clq_diag diag, const clq_scalar* alpha, const clq_matrix* a, const clq_matrix* b) {
  const Operands operands("a", a);
  detail::apply_triangular(stream_of(stream), {.routine = routine,
                                               .solves = routine == "trsm",
                                               .side = to_side(side),
                                               .uplo = to_uplo(uplo),
                                               .diag = to_diag(diag),
                                               .alpha = operands.scalar("alpha", alpha),
                                               .a = operands.input("a", a),
                                               .b = operands.output("b", b)});
}

}  // namespace

clq_status clq_gemm(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* a, const clq_matrix* b,
                    const clq_scalar* beta, clq_matrix* c) {
  return status_of(__func__, [&] {
    const Operands operands("a", a, Types::floating);
    const bool holds_sums = writable("c", c).type == sum_type(operands.type());
    detail::gemm(stream_of(stream),
                 detail::GemmArguments<detail::View>{.alpha = operands.scalar("alpha", alpha),
                                                     .a = operands.input("a", a),
                                                     .b = operands.input("b", b),
                                                     .beta = operands.scalar("beta", beta),
                                                     .c = holds_sums ? c->view : operands.output("c", c)});
  });
}

clq_status clq_symm(clq_stream* stream, clq_side side, clq_uplo uplo, const clq_scalar* alpha,
                    const clq_matrix* a, const clq_matrix* b, const clq_scalar* beta, clq_matrix* c) {
  return status_of(__func__, [&] {
    symmetric_times_matrix("symm", Symmetry::symmetric, stream, side, uplo, alpha, a, b, beta, c);
  });
}

clq_status clq_hemm(clq_stream* stream, clq_side side, clq_uplo uplo, const clq_scalar* alpha,
                    const clq_matrix* a, const clq_matrix* b, const clq_scalar* beta, clq_matrix* c) {
  return status_of(__func__, [&] {
    symmetric_times_matrix("hemm", Symmetry::hermitian, stream, side, uplo, alpha, a, b, beta, c);
  });
}

clq_status clq_syrk(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                    const clq_scalar* beta, clq_matrix* c) {
  return status_of(
      __func__, [&] { rank_update("syrk", Symmetry::symmetric, stream, uplo, alpha, a, nullptr, beta, c); });
}

clq_status clq_herk(clq_stream* stream, clq_uplo uplo, double alpha, const clq_matrix* a, double beta,
                    clq_matrix* c) {
  return status_of(__func__, [&] {
    const clq_scalar real_alpha{alpha, 0};
    const clq_scalar real_beta{beta, 0};
    rank_update("herk", Symmetry::hermitian, stream, uplo, &real_alpha, a, nullptr, &real_beta, c);
  });
}

clq_status clq_syr2k(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                     const clq_matrix* b, const clq_scalar* beta, clq_matrix* c) {
  return status_of(__func__, [&] {
    rank_update("syr2k", Symmetry::symmetric, stream, uplo, alpha, a, &required("b", b), beta, c);
  });
}

clq_status clq_her2k(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                     const clq_matrix* b, double beta, clq_matrix* c) {
  return status_of(__func__, [&] {
    const clq_scalar real_beta{beta, 0};
    rank_update("her2k", Symmetry::hermitian, stream, uplo, alpha, a, &required("b", b), &real_beta, c);
  });
}

clq_status clq_trmm(clq_stream* stream, clq_side side, clq_uplo uplo, clq_diag diag, const clq_scalar* alpha,
                    const clq_matrix* a, clq_matrix* b) {
  return status_of(__func__, [&] { triangle_on_matrix("trmm", stream, side, uplo, diag, alpha, a, b); });
}

clq_status clq_trsm(clq_stream* stream, clq_side side, clq_uplo uplo, clq_diag diag, const clq_scalar* alpha,
                    const clq_matrix* a, clq_matrix* b) {
  return status_of(__func__, [&] { triangle_on_matrix("trsm", stream, side, uplo, diag, alpha, a, b); });
}

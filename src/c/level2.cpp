// The products with vectors.
#include <clquilt/level2.hpp>

#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;

namespace {

void symmetric_times_vector(std::string_view routine, Symmetry symmetry, const clq_stream* stream,
                            clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a, const clq_matrix* x,
                            const clq_scalar* beta, const clq_matrix* y) {
  const Operands operands("a", a);
  detail::multiply_symmetric(stream_of(stream), {.routine = routine,
                                                 .symmetry = symmetry,
                                                 .uplo = to_uplo(uplo),
                                                 .alpha = operands.scalar("alpha", alpha),
                                                 .a = operands.input("a", a),
                                                 .b = operands.input_vector("x", x),
                                                 .beta = operands.scalar("beta", beta),
                                                 .c = operands.output_vector("y", y),
                                                 .b_name = "x",
                                                 .c_name = "y"});
}

// What tells the six updates by outer products apart.
struct OuterProduct {
  std::string_view routine;
  Symmetry symmetry;
  std::optional<Uplo> uplo{};
  bool adds_mirror = false;
};

void add_outer_product(const OuterProduct& kind, const clq_stream* stream, const clq_scalar* alpha,
                       const clq_matrix* x, const clq_matrix* y, const clq_matrix* a) {
  const Operands operands("a", a);
  detail::update_by_vectors(stream_of(stream), {.routine = kind.routine,
                                                .symmetry = kind.symmetry,
                                                .uplo = kind.uplo,
                                                .adds_mirror = kind.adds_mirror,
                                                .alpha = operands.scalar("alpha", alpha),
                                                .x = operands.input_vector("x", x),
                                                .y = operands.input_vector("y", y),
                                                .a = operands.output("a", a)});
}

void triangle_on_vector(std::string_view routine, const clq_stream* stream, clq_uplo uplo, clq_diag diag,
                        const clq_matrix* a, const clq_matrix* x) {
  const Operands operands("a", a);
  detail::apply_triangular(stream_of(stream), {.routine = routine,
                                               .solves = routine == "trsv",
                                               .uplo = to_uplo(uplo),
                                               .diag = to_diag(diag),
                                               .alpha = {1},
                                               .a = operands.input("a", a),
                                               .b = operands.output_vector("x", x),
                                               .b_name = "x"});
}

}  // namespace

clq_status clq_gemv(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* a, const clq_matrix* x,
                    const clq_scalar* beta, clq_matrix* y) {
  return status_of(__func__, [&] {
    const Operands operands("a", a);
    detail::gemm(stream_of(stream),
                 detail::GemmArguments<detail::View>{.alpha = operands.scalar("alpha", alpha),
                                                     .a = operands.input("a", a),
                                                     .b = operands.input_vector("x", x),
                                                     .beta = operands.scalar("beta", beta),
                                                     .c = operands.output_vector("y", y),
                                                     .routine = "gemv",
                                                     .b_name = "x",
                                                     .c_name = "y"});
  });
}

clq_status clq_symv(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                    const clq_matrix* x, const clq_scalar* beta, clq_matrix* y) {
  return status_of(__func__, [&] {
    symmetric_times_vector("symv", Symmetry::symmetric, stream, uplo, alpha, a, x, beta, y);
  });
}

clq_status clq_hemv(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* a,
                    const clq_matrix* x, const clq_scalar* beta, clq_matrix* y) {
  return status_of(__func__, [&] {
    symmetric_times_vector("hemv", Symmetry::hermitian, stream, uplo, alpha, a, x, beta, y);
  });
}

clq_status clq_ger(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* x, const clq_matrix* y,
                   clq_matrix* a) {
  return status_of(__func__, [&] {
    add_outer_product({"ger", Symmetry::symmetric}, stream, alpha, x, y, a);
  });
}

clq_status clq_gerc(clq_stream* stream, const clq_scalar* alpha, const clq_matrix* x, const clq_matrix* y,
                    clq_matrix* a) {
  return status_of(__func__, [&] {
    add_outer_product({"gerc", Symmetry::hermitian}, stream, alpha, x, y, a);
  });
}

clq_status clq_syr(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* x,
                   clq_matrix* a) {
  return status_of(__func__, [&] {
    add_outer_product({"syr", Symmetry::symmetric, to_uplo(uplo)}, stream, alpha, x, x, a);
  });
}

clq_status clq_her(clq_stream* stream, clq_uplo uplo, double alpha, const clq_matrix* x, clq_matrix* a) {
  return status_of(__func__, [&] {
    const clq_scalar real_alpha{alpha, 0};
    add_outer_product({"her", Symmetry::hermitian, to_uplo(uplo)}, stream, &real_alpha, x, x, a);
  });
}

clq_status clq_syr2(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* x,
                    const clq_matrix* y, clq_matrix* a) {
  return status_of(__func__, [&] {
    add_outer_product(
        {.routine = "syr2", .symmetry = Symmetry::symmetric, .uplo = to_uplo(uplo), .adds_mirror = true},
        stream, alpha, x, y, a);
  });
}

clq_status clq_her2(clq_stream* stream, clq_uplo uplo, const clq_scalar* alpha, const clq_matrix* x,
                    const clq_matrix* y, clq_matrix* a) {
  return status_of(__func__, [&] {
    add_outer_product(
        {.routine = "her2", .symmetry = Symmetry::hermitian, .uplo = to_uplo(uplo), .adds_mirror = true},
        stream, alpha, x, y, a);
  });
}

clq_status clq_trmv(clq_stream* stream, clq_uplo uplo, clq_diag diag, const clq_matrix* a, clq_matrix* x) {
  return status_of(__func__, [&] { triangle_on_vector("trmv", stream, uplo, diag, a, x); });
}

clq_status clq_trsv(clq_stream* stream, clq_uplo uplo, clq_diag diag, const clq_matrix* a, clq_matrix* x) {
  return status_of(__func__, [&] { triangle_on_vector("trsv", stream, uplo, diag, a, x); });
}

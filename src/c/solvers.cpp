// Solutions, inverses, determinants and condition numbers.
#include <clquilt/spectral.hpp>

#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;

namespace {

detail::System system_of(const clq_matrix* a, const clq_matrix* b, const clq_matrix* info,
                         Uplo uplo = Uplo::lower) {
  const Operands operands("a", a);
  return {.type = operands.type(),
          .a = operands.input("a", a),
          .b = operands.input("b", b),
          .is_vector = false,
          .info = optional_info(info),
          .uplo = uplo};
}

void solve_with(decltype(detail::solve)& solver, const clq_stream* stream, const detail::System& system,
                clq_matrix** x) {
  required("x", x);
  *x = new_handle(solver(stream_of(stream), system), system.type).release();
}

}  // namespace

clq_status clq_solve(clq_stream* stream, const clq_matrix* a, const clq_matrix* b, clq_matrix* info,
                     clq_matrix** x) {
  return status_of(__func__, [&] { solve_with(detail::solve, stream, system_of(a, b, info), x); });
}

clq_status clq_solve_positive_definite(clq_stream* stream, clq_uplo uplo, const clq_matrix* a,
                                       const clq_matrix* b, clq_matrix* info, clq_matrix** x) {
  return status_of(__func__, [&] {
    solve_with(detail::solve_positive_definite, stream, system_of(a, b, info, to_uplo(uplo)), x);
  });
}

clq_status clq_least_squares(clq_stream* stream, const clq_matrix* a, const clq_matrix* b, clq_matrix* info,
                             clq_matrix** x) {
  return status_of(__func__, [&] { solve_with(detail::least_squares, stream, system_of(a, b, info), x); });
}

clq_status clq_minimum_norm(clq_stream* stream, const clq_matrix* a, const clq_matrix* b, double cutoff,
                            clq_matrix* info, clq_matrix** x, int64_t* rank) {
  return status_of(__func__, [&] {
    required("x", x);
    required("rank", rank);
    const detail::System system = system_of(a, b, info);
    const MinimumNorm<detail::View> solution =
        detail::minimum_norm(stream_of(stream), system, cutoff < 0 ? std::nullopt : std::optional(cutoff));
    *x = new_handle(solution.x, system.type).release();
    *rank = solution.rank;
  });
}

clq_status clq_inverse(clq_stream* stream, const clq_matrix* a, clq_matrix* info, clq_matrix** inverse) {
  return status_of(__func__, [&] {
    required("inverse", inverse);
    const detail::ElementType type = check_type("a", a);
    *inverse =
        new_handle(detail::inverse(stream_of(stream), type, a->view, optional_info(info)), type).release();
  });
}

clq_status clq_det(clq_stream* stream, const clq_matrix* a, clq_scalar* result) {
  return status_of(__func__, [&] {
    required("result", result);
    const Operands operands("a", a);
    *result = operands.result(detail::det(stream_of(stream), a->view));
  });
}

clq_status clq_slogdet(clq_stream* stream, const clq_matrix* a, clq_scalar* sign, double* log_abs) {
  return status_of(__func__, [&] {
    required("sign", sign);
    required("log_abs", log_abs);
    const Operands operands("a", a);
    const LogDeterminant<std::complex<double>> determinant = detail::slogdet(stream_of(stream), a->view);
    *sign = operands.result(determinant.sign);
    *log_abs = determinant.log_abs;
  });
}

clq_status clq_rcond(clq_stream* stream, const clq_matrix* a, double* result) {
  return status_of(__func__, [&] {
    required("result", result);
    check_type("a", a);
    *result = detail::rcond(stream_of(stream), a->view);
  });
}

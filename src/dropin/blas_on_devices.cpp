#include "dropin/blas_on_devices.hpp"

#include <clquilt/gemm.hpp>
#include <clquilt/level3.hpp>

#include "dropin/devices.hpp"

namespace clquilt::dropin {
namespace {

using detail::View;

constexpr std::array<std::string_view, 9> blas_names{"gemm",  "symm",  "hemm", "syrk", "herk",
                                                     "syr2k", "her2k", "trmm", "trsm"};

View borrowed(const BlasCall& call, const std::byte* data, Shape shape, std::int64_t leading,
              char trans = 'N') {
  View view = View::borrowed({.type = call.type,
                              .rows = shape.rows,
                              .cols = shape.cols,
                              .row_major = false,
                              .ld = leading,
                              .offset = 0},
                             data);
  if (trans == 'N') return view;
  return trans == 'C' ? view.transposed().conjugated() : view.transposed();
}

}  // namespace

void run_on_devices(BlasCall call, std::vector<detail::Window>* unfinished) {
  if (call.alpha == 0.0) call.k = 0;  // then the inputs' pointers may be null
  const std::string_view routine = blas_names[static_cast<std::size_t>(call.routine)];
  const Stream stream(open_devices());
  const detail::ScalarArgument alpha{call.alpha};
  const detail::ScalarArgument beta{call.beta};
  const View a = borrowed(call, call.a, call.a_shape(), call.lda, call.trans_a);
  const View b = call.has_b() ? borrowed(call, call.b, call.b_shape(), call.ldb,
                                         call.is_rank_update() ? call.trans_a : call.trans_b)
                              : View();
  const View c = borrowed(call, call.c, call.c_shape(), call.ldc);
  const auto symmetry = call.is_hermitian() ? detail::Symmetry::hermitian : detail::Symmetry::symmetric;
  const Side side = call.side == 'L' ? Side::left : Side::right;
  const Uplo uplo =
      (call.uplo == 'L') != (call.is_triangular() && call.trans_a != 'N') ? Uplo::lower : Uplo::upper;

  if (call.routine == Routine::gemm) {
    detail::gemm(stream, detail::GemmArguments<View>{
                             .alpha = alpha, .a = a, .b = b, .beta = beta, .c = c, .unfinished = unfinished});
  } else if (call.is_rank_update()) {
    detail::update_by_matrices(stream, {.routine = routine,
                                        .symmetry = symmetry,
                                        .uplo = uplo,
                                        .alpha = alpha,
                                        .a = a,
                                        .b = call.has_b() ? &b : nullptr,
                                        .beta = beta,
                                        .c = c});
  } else if (call.is_triangular()) {
    detail::apply_triangular(stream, {.routine = routine,
                                      .solves = call.routine == Routine::trsm,
                                      .side = side,
                                      .uplo = uplo,
                                      .diag = call.diag == 'U' ? Diag::unit : Diag::non_unit,
                                      .alpha = alpha,
                                      .a = a,
                                      .b = c});
  } else {
    detail::multiply_symmetric(stream, {.routine = routine,
                                        .symmetry = symmetry,
                                        .side = side,
                                        .uplo = uplo,
                                        .alpha = alpha,
                                        .a = a,
                                        .b = b,
                                        .beta = beta,
                                        .c = c});
  }
  stream.wait();
}

}  // namespace clquilt::dropin

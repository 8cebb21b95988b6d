#include "dropin/on_devices.hpp"

#include <pthread.h>

#include <atomic>
#include <clquilt/gemm.hpp>
#include <clquilt/level3.hpp>

namespace clquilt::dropin {
namespace {

using detail::View;

struct Devices {
  std::optional<Context> context;
  std::string obstacle;
};

// Set in a child that was forked once the opening had begun. Another thread may have been in the midst of it.
std::atomic<bool> was_forked{false};

// Never destroyed, since a program may multiply in its own destructors.
const Devices& devices() {
  static const auto* const opened = [] {
    pthread_atfork(nullptr, nullptr, [] { was_forked = true; });
    auto* const result = new Devices;
    try {
      result->context.emplace();
    } catch (const std::exception& error) {
      result->obstacle = error.what();
    }
    return result;
  }();
  return *opened;
}

View borrowed(const BlasCall& call, const std::byte* data, Extents extents, int leading, char trans = 'N') {
  View view = View::borrowed({.type = call.type,
                              .rows = extents.rows,
                              .cols = extents.cols,
                              .row_major = false,
                              .ld = leading,
                              .offset = 0},
                             data);
  if (trans == 'N') return view;
  return trans == 'C' ? view.transposed().conjugated() : view.transposed();
}

}  // namespace

const char* find_obstacle() {
  if (was_forked) return "this is a forked child, which has no driver threads";
  return devices().context ? nullptr : devices().obstacle.c_str();
}

void run_on_devices(const BlasCall& given, std::vector<detail::Window>* unfinished) {
  BlasCall call = given;
  if (call.alpha == 0.0) call.k = 0;  // then the inputs' pointers may be null
  const std::string_view routine = routine_names[static_cast<std::size_t>(call.routine)];
  const Stream stream(*devices().context);
  const detail::ScalarArgument alpha{call.alpha};
  const detail::ScalarArgument beta{call.beta};
  const View a = borrowed(call, call.a, call.a_extents(), call.lda, call.trans_a);
  const View b = call.has_b() ? borrowed(call, call.b, call.b_extents(), call.ldb,
                                         call.is_rank_update() ? call.trans_a : call.trans_b)
                              : View();
  const View c = borrowed(call, call.c, call.c_extents(), call.ldc);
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

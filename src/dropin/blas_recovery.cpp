#include "dropin/blas_recovery.hpp"

#include "core/element.hpp"
#include "dropin/backup.hpp"
#include "dropin/blas_on_devices.hpp"
#include "dropin/devices.hpp"
#include "dropin/report.hpp"

namespace clquilt::dropin {
namespace {

constexpr std::int64_t max_backup_bytes = std::int64_t{256} << 20;

std::byte* element_at(std::byte* first, const BlasCall& call, std::int64_t leading, std::int64_t row,
                      std::int64_t col) {
  return first + (row + col * leading) * size_of(call.type);
}

// Where the given row of op(x) starts.
std::byte* row_of(const BlasCall& call, std::byte* x, std::int64_t leading, bool is_plain, std::int64_t row) {
  return element_at(x, call, leading, is_plain ? row : 0, is_plain ? 0 : row);
}

// The call for one block of the output. Only gemm can be cut both ways, and no rank update at all.
BlasCall part_of(BlasCall call, std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) {
  call.m = rows;
  call.n = cols;
  call.c = element_at(call.c, call, call.ldc, row, col);
  if (call.routine == Routine::gemm) {
    call.a = row_of(call, call.a, call.lda, call.trans_a == 'N', row);
    call.b = row_of(call, call.b, call.ldb, call.trans_b != 'N', col);
  } else if (call.has_b()) {
    call.b = element_at(call.b, call, call.ldb, row, col);
  }
  return call;
}

// Two updates on the diagonal, and products for the block between them.
std::vector<BlasCall> halves_of_rank_update(const BlasCall& call) {
  const std::int64_t half = call.n / 2;
  const bool is_plain = call.trans_a == 'N';
  BlasCall first = call;
  first.n = half;
  BlasCall last = call;
  last.n = call.n - half;
  last.a = row_of(call, call.a, call.lda, is_plain, half);
  if (call.has_b()) last.b = row_of(call, call.b, call.ldb, is_plain, half);
  last.c = element_at(call.c, call, call.ldc, half, half);

  const BlasCall& rows = call.uplo == 'L' ? last : first;
  const BlasCall& cols = call.uplo == 'L' ? first : last;
  const char mirror = call.is_hermitian() ? 'C' : 'T';
  const BlasCall product{
      .routine = Routine::gemm,
      .type = call.type,
      .trans_a = is_plain ? 'N' : mirror,
      .trans_b = is_plain ? mirror : 'N',
      .m = rows.n,
      .n = cols.n,
      .k = call.k,
      .alpha = call.alpha,
      .beta = call.beta,
      .a = rows.a,
      .b = call.has_b() ? cols.b : cols.a,
      .c = element_at(call.c, call, call.ldc, call.uplo == 'L' ? half : 0, call.uplo == 'L' ? 0 : half),
      .lda = call.lda,
      .ldb = call.has_b() ? call.ldb : call.lda,
      .ldc = call.ldc};
  if (!call.has_b()) return {first, last, product};
  BlasCall mirrored = product;
  mirrored.alpha = call.is_hermitian() ? std::conj(call.alpha) : call.alpha;
  mirrored.beta = 1;
  mirrored.a = rows.b;
  mirrored.b = cols.a;
  std::swap(mirrored.lda, mirrored.ldb);
  return {first, last, product, mirrored};
}

// None if the output's columns, or on the right its rows, are too few to halve.
std::vector<BlasCall> halves_of(const BlasCall& call) {
  const std::int64_t extent = call.side == 'L' || call.is_rank_update() ? call.n : call.m;
  const std::int64_t half = extent / 2;
  if (half == 0) return {};
  if (call.is_rank_update()) return halves_of_rank_update(call);
  if (call.side == 'L')
    return {part_of(call, 0, 0, call.m, half), part_of(call, 0, half, call.m, extent - half)};
  return {part_of(call, 0, 0, half, call.n), part_of(call, half, 0, extent - half, call.n)};
}

Region output_of(const BlasCall& call) {
  Region output{call.c, size_of(call.type), call.c_shape().rows, call.n, call.ldc};
  if (call.is_rank_update()) output.triangle = call.uplo == 'L' ? Uplo::lower : Uplo::upper;
  return output;
}

// gemm knows which tiles it has committed.
Runner run_gemm(const Symbol& symbol, const BlasCall& call, const Next* next) {
  std::vector<detail::Window> unfinished{{.rows = call.m, .cols = call.n}};
  try {
    run_on_devices(call, next != nullptr ? &unfinished : nullptr);
    return Runner::devices;
  } catch (const std::exception& error) {
    report_failure(symbol, next, error.what());
  }
  for (const detail::Window& block : unfinished)
    call_next(part_of(call, block.origin.row, block.origin.col, block.rows, block.cols), *next);
  return Runner::next_library;
}

// The others change their output step by step, so the old values are kept aside, a bounded part at a time.
Runner run_with_backup(const Symbol& symbol, const BlasCall& call, const Next* next) {
  const bool needs_backup = (call.is_triangular() || call.beta != 0.0) && next != nullptr;
  Backup backup;
  try {
    open_devices();
    const bool is_too_large = needs_backup && output_of(call).bytes() > max_backup_bytes;
    if (const auto parts = is_too_large ? halves_of(call) : std::vector<BlasCall>(); !parts.empty()) {
      const Next* const gemm = find_gemm_beside(*next);
      Runner runner = Runner::devices;
      for (const BlasCall& part : parts)
        runner = run_blas(symbol, part, part.routine == call.routine ? next : gemm);
      return runner;
    }
    if (needs_backup) backup.keep(output_of(call));
    run_on_devices(call, nullptr);
    return Runner::devices;
  } catch (const std::exception& error) {
    report_failure(symbol, next, error.what());
  }
  backup.restore();
  call_next(call, *next);
  return Runner::next_library;
}

}  // namespace

Runner run_blas(const Symbol& symbol, const BlasCall& call, const Next* next) noexcept {
  if (call.n == 0 || call.c_shape().rows == 0) return Runner::devices;
  return call.routine == Routine::gemm ? run_gemm(symbol, call, next) : run_with_backup(symbol, call, next);
}

}  // namespace clquilt::dropin

// Who runs a call, and who finishes it after a failure.
#include "dropin/dispatch.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "core/element.hpp"
#include "core/text.hpp"
#include "dropin/next_blas.hpp"
#include "dropin/on_devices.hpp"

namespace clquilt::dropin {
namespace {

constexpr std::int64_t default_min_size = 512;
constexpr std::int64_t max_backup_bytes = std::int64_t{256} << 20;

bool may_warn() { return detail::normalized(detail::environment("CLQUILT_LOG").value_or("")) != "off"; }

double min_size() {
  static const std::int64_t size = [] {
    const auto text = detail::environment("CLQUILT_BLAS_MIN_SIZE");
    const auto count = text ? detail::parse_count(detail::normalized(*text)) : default_min_size;
    if (!count && may_warn()) {
      std::fprintf(stderr,
                   "clquilt: CLQUILT_BLAS_MIN_SIZE is \"%s\", but must be a whole number; using %ld\n",
                   text->c_str(), default_min_size);
    }
    return count.value_or(default_min_size);
  }();
  return static_cast<double>(size);
}

// The harmonic mean of the extents is n for a square, and tells how often each element that moves is used.
bool is_large(const BlasCall& call) {
  const double m = call.c_extents().rows;
  const double n = call.n;
  const double k = call.depth();
  return 3 * m * n * k >= min_size() * (m * n + n * k + k * m);
}

void give_up(const BlasCall& call, const char* cause) {
  const std::string name = name_of(call.routine, call.type);
  if (!has_next_blas(call)) {
    std::fprintf(stderr, "clquilt: %s cannot run on the devices, and the process has no other BLAS: %s\n",
                 name.c_str(), cause);
    std::abort();
  }
  static std::atomic_flag has_warned;
  if (!has_warned.test_and_set() && may_warn())
    std::fprintf(stderr, "clquilt: passing %s to the next BLAS, and any later call that fails: %s\n",
                 name.c_str(), cause);
}

template <class Byte>
Byte* element_at(Byte* first, const BlasCall& call, int leading, std::int64_t row, std::int64_t col) {
  return first + (row + col * leading) * size_of(call.type);
}

// Where the given row of op(x) starts.
const std::byte* row_of(const BlasCall& call, const std::byte* x, int leading, bool is_plain,
                        std::int64_t row) {
  return element_at(x, call, leading, is_plain ? row : 0, is_plain ? 0 : row);
}

// The call for one block of the output. Only gemm can be cut both ways, and no rank update at all.
BlasCall part_of(BlasCall call, std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) {
  call.m = static_cast<int>(rows);
  call.n = static_cast<int>(cols);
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
void halve_rank_update(const BlasCall& call) {
  const int half = call.n / 2;
  const bool is_plain = call.trans_a == 'N';
  BlasCall first = call;
  first.n = half;
  BlasCall last = call;
  last.n = call.n - half;
  last.a = row_of(call, call.a, call.lda, is_plain, half);
  if (call.has_b()) last.b = row_of(call, call.b, call.ldb, is_plain, half);
  last.c = element_at(call.c, call, call.ldc, half, half);
  dispatch(first);
  dispatch(last);

  const BlasCall& rows = call.uplo == 'L' ? last : first;
  const BlasCall& cols = call.uplo == 'L' ? first : last;
  const char mirror = call.is_hermitian() ? 'C' : 'T';
  BlasCall product{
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
  dispatch(product);
  if (!call.has_b()) return;
  product.alpha = call.is_hermitian() ? std::conj(call.alpha) : call.alpha;
  product.beta = 1;
  product.a = rows.b;
  product.b = cols.a;
  std::swap(product.lda, product.ldb);
  dispatch(product);
}

// False if the output's columns, or on the right its rows, are too few to halve.
bool run_in_halves(const BlasCall& call) {
  const int extent = call.side == 'L' || call.is_rank_update() ? call.n : call.m;
  if (extent < 2) return false;
  if (call.is_rank_update()) {
    halve_rank_update(call);
    return true;
  }
  for (const auto& [start, size] : {std::pair(0, extent / 2), std::pair(extent / 2, extent - extent / 2)})
    dispatch(call.side == 'L' ? part_of(call, 0, start, call.m, size)
                              : part_of(call, start, 0, size, call.n));
  return true;
}

// Calls `visit` with each run of bytes that the call may write.
template <class Visit>
void for_each_output_run(const BlasCall& call, Visit visit) {
  for (int col = 0; col < call.n; ++col) {
    const int first = call.is_rank_update() && call.uplo == 'L' ? col : 0;
    const int end = call.is_rank_update() && call.uplo == 'U' ? col + 1 : call.c_extents().rows;
    visit(element_at(call.c, call, call.ldc, first, col),
          static_cast<std::size_t>((end - first) * size_of(call.type)));
  }
}

// gemm knows which tiles it has committed. The others change their output step by step, so the old values are
// kept aside, a bounded part at a time.
void run_with_backup(const BlasCall& call) {
  const bool needs_backup = (call.is_triangular() || call.beta != 0.0) && has_next_blas(call);
  const std::int64_t bytes = std::int64_t{call.c_extents().rows} * call.n * size_of(call.type);
  if (needs_backup && bytes > max_backup_bytes && run_in_halves(call)) return;
  std::vector<std::byte> backup;
  try {
    if (needs_backup) {
      backup.reserve(static_cast<std::size_t>(bytes));
      for_each_output_run(call, [&](const std::byte* run, std::size_t size) {
        backup.insert(backup.end(), run, run + size);
      });
    }
    run_on_devices(call, nullptr);
  } catch (const std::exception& error) {
    give_up(call, error.what());
    const std::byte* saved = backup.data();
    if (!backup.empty())
      for_each_output_run(call, [&](std::byte* run, std::size_t size) {
        std::memcpy(run, std::exchange(saved, saved + size), size);
      });
    pass_on(call);
  }
}

void run_gemm(const BlasCall& call) {
  std::vector<detail::Window> unfinished{{.rows = call.m, .cols = call.n}};
  try {
    run_on_devices(call, has_next_blas(call) ? &unfinished : nullptr);
  } catch (const std::exception& error) {
    give_up(call, error.what());
    for (const detail::Window& block : unfinished)
      pass_on(part_of(call, block.origin.row, block.origin.col, block.rows, block.cols));
  }
}

}  // namespace

void dispatch(const BlasCall& call) noexcept {
  if (call.n == 0 || call.c_extents().rows == 0) return;
  if (!is_large(call) && has_next_blas(call)) return pass_on(call);
  if (const char* obstacle = find_obstacle()) {
    give_up(call, obstacle);
    return pass_on(call);
  }
  call.routine == Routine::gemm ? run_gemm(call) : run_with_backup(call);
}

}  // namespace clquilt::dropin

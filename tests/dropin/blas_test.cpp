// Level 3 through the drop-in.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <pthread.h>

#include <cfenv>
#include <csignal>
#include <future>

#include "support.hpp"

extern "C" {
void cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha, const double* a,
                 int lda, const double* b, int ldb, double beta, double* c, int ldc);
void cblas_dsyr2k(int layout, int uplo, int trans, int n, int k, double alpha, const double* a, int lda,
                  const double* b, int ldb, double beta, double* c, int ldc);
void cblas_dtrmm(int layout, int side, int uplo, int trans, int diag, int m, int n, double alpha,
                 const double* a, int lda, double* b, int ldb);
}

namespace {

bool gemm_is_right(int size) {
  const Values a = ramp(size, size);
  Values c = a;
  cblas_dgemm(column_major, plain, plain, size, size, size, 1, a.data(), size, ones(size, size).data(), size,
              3, c.data(), size);
  return holds(c, size, [&](double i, double j) { return size * (i + size - 1) + 3 * (i + 2 * j); });
}

bool syr2k_is_right(int size, int depth) {
  Values c = ramp(size, size);
  cblas_dsyr2k(column_major, upper, plain, size, depth, 1, ramp(size, depth).data(), size,
               ones(size, depth).data(), size, 3, c.data(), size);
  return holds(c, size, [&](double i, double j) {
    return i > j ? i + 2 * j : depth * (i + j + 2 * (depth - 1)) + 3 * (i + 2 * j);
  });
}

bool trmm_is_right(int rows, int cols) {
  Values b = ramp(rows, cols);
  cblas_dtrmm(column_major, right, lower, plain, unit, rows, cols, 2, ones(cols, cols).data(), cols, b.data(),
              rows);
  return holds(b, rows, [&](double i, double j) { return 2 * (cols - j) * (i + j + cols - 1); });
}

}  // namespace

TEST_CASE("with no other BLAS, every call runs on the devices, or aborts" * doctest::test_suite("alone")) {
  CHECK(launches_of([] { return gemm_is_right(2); }) > 0);
  const int status = status_of_child([] { return gemm_is_right(2); });
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
}

TEST_CASE("with no device, calls are passed on" * doctest::test_suite("no-device")) {
  load_openblas();
  CHECK(gemm_is_right(40));
  CHECK(trmm_is_right(40, 40));
}

TEST_SUITE_BEGIN("beside");

TEST_CASE("small calls and those of a forked child are passed on, and large ones are not") {
  load_openblas();
  CHECK(launches_of([] { return gemm_is_right(15); }) == 0);
  CHECK(launches_of([] { return gemm_is_right(16); }) > 0);
  CHECK(status_of_child([] { return gemm_is_right(40); }) == 0);
}

TEST_CASE("many threads may call at once") {
  std::vector<std::future<bool>> results(6);
  for (int size = 20; auto& result : results) {
    result = std::async(std::launch::async, [size] {
      return gemm_is_right(size) && syr2k_is_right(size, 30) && trmm_is_right(30, size);
    });
    size += 5;
  }
  for (auto& result : results) CHECK(result.get());
}

TEST_CASE("after the devices fail at any point, the next BLAS finishes the call") {
  load_openblas();
  check_with_failures([] { return gemm_is_right(130); });
  check_with_failures([] { return syr2k_is_right(90, 20); });
  check_with_failures([] { return trmm_is_right(50, 70); });
}

TEST_CASE("what OpenBLAS takes beyond the standard reaches it untouched") {
  load_openblas();
  constexpr int conjugate_only = 114;
  const Values a = ones(20, 20);
  Values c = a;
  cblas_dgemm(column_major, conjugate_only, plain, 20, 20, 20, 1, a.data(), 20, a.data(), 20, 0, c.data(),
              20);
  CHECK(c == Values(400, 20));
  c.assign(400, 3);
  fortran("dgemm_", 'N', 'N', 20, 20, 0, 1.0, a, 20, a, 0, 2.0, c, 20);
  CHECK(c == Values(400, 6));
}

TEST_CASE("a call on the devices leaves the floating-point flags and traps as they were") {
  load_openblas();
  const Values a = ones(40, 40);
  Values c = a;
  std::feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  const int traps = fegetexcept();
  cblas_dgemm(row_major, plain, plain, 40, 40, 40, 1, a.data(), 40, a.data(), 40, 0, c.data(), 40);
  const int raised = std::fetestexcept(FE_ALL_EXCEPT);
  CHECK(fedisableexcept(FE_ALL_EXCEPT) == traps);
  CHECK(raised == 0);
  CHECK(c == Values(1600, 40));
}

TEST_CASE("under directed rounding, calls are passed on") {
  load_openblas();
  std::fesetround(FE_UPWARD);
  const std::int64_t launches = launches_of([] { return gemm_is_right(40); });
  std::fesetround(FE_TONEAREST);
  CHECK(launches == 0);
}

TEST_CASE("a thread is not cancelled within a call") {
  load_openblas();
  int state = 0;
  const auto multiply = [&] {
    pthread_cancel(pthread_self());
    const bool is_right = gemm_is_right(130);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &state);
    return is_right;
  };
  CHECK(launches_of([&] { return std::async(std::launch::async, multiply).get(); }) > 0);
  CHECK(state == PTHREAD_CANCEL_ENABLE);
}

TEST_CASE("an output too large to keep aside whole is done in parts") {
  load_openblas();
  const strict::Fault fault({.status = -36, .calls = {strict::Call::write}, .times = 1'000'000});
  CHECK(syr2k_is_right(5801, 6));
  CHECK(trmm_is_right(1'100'001, 31));
  CHECK(fault.reached());
}

TEST_SUITE_END();

TEST_CASE("a library with no Fortran symbols gets the small calls, and those that fail" *
          doctest::test_suite("gsl")) {
  const Library gsl("libgslcblas.so.0");
  CHECK(launches_of([] { return gemm_is_right(4); }) == 0);
  CHECK(launches_of([] { return gemm_is_right(40); }) > 0);
  check_with_failures([] { return gemm_is_right(130); });
  check_with_failures([] { return trmm_is_right(50, 70); });
}

TEST_CASE("the plain names take 64-bit integers if the next library does" * doctest::test_suite("wide")) {
  const Library blas("libblas64.so.3");
  using Long = std::int64_t;
  using Cblas = void(int, int, int, Long, Long, Long, double, const double*, Long, const double*, Long,
                     double, double*, Long);
  // A leading dimension that a single column never uses, and whose lower half is illegal.
  const Long far = Long{1} << 32;
  for (const Long rows : {4, 2000}) {
    const Values a = ones(static_cast<int>(rows), 100);
    const auto is_right = [&](bool is_cblas, Long cols, Long ldc) {
      Values c = ones(static_cast<int>(rows), static_cast<int>(cols));
      if (is_cblas) {
        reinterpret_cast<Cblas*>(dlsym(RTLD_DEFAULT, "cblas_dgemm"))(
            column_major, plain, plain, rows, cols, 100, 1, a.data(), rows, ones(100, 20).data(), 100, 0,
            c.data(), ldc);
      } else {
        fortran("dgemm_", 'N', 'N', rows, cols, Long{100}, 1.0, a, rows, ones(100, 20), Long{100}, 0.0, c,
                ldc);
      }
      return c == Values(c.size(), 100);
    };
    for (const bool is_cblas : {false, true}) {
      CHECK(launches_of([&] { return is_right(is_cblas, 1, far); }) == 0);
      CHECK((launches_of([&] { return is_right(is_cblas, 20, rows); }) > 0) == (rows == 2000));
    }
  }
}

// The drop-in, linked first. Each suite needs a process of its own.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <dlfcn.h>
#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <future>
#include <vector>

#include "strict.hpp"

extern "C" {
void cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha, const double* a,
                 int lda, const double* b, int ldb, double beta, double* c, int ldc);
void cblas_dsyr2k(int layout, int uplo, int trans, int n, int k, double alpha, const double* a, int lda,
                  const double* b, int ldb, double beta, double* c, int ldc);
void cblas_dtrmm(int layout, int side, int uplo, int trans, int diag, int m, int n, double alpha,
                 const double* a, int lda, double* b, int ldb);
}

namespace {

constexpr int column_major = 102, plain = 111, upper = 121, lower = 122, unit = 132, right = 142;

using Values = std::vector<double>;

// Element (i, j) is i + 2 j.
Values ramp(int rows, int cols) {
  Values values;
  values.reserve(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols));
  for (int col = 0; col < cols; ++col) {
    for (int row = 0; row < rows; ++row) values.push_back(row + 2 * col);
  }
  return values;
}

Values ones(int rows, int cols) {
  return Values(static_cast<std::size_t>(rows) * static_cast<std::size_t>(cols), 1);
}

bool holds(const Values& values, int rows, const std::function<double(double, double)>& expected) {
  for (int index = 0; const double value : values) {
    const auto [col, row] = std::div(index++, rows);
    if (value != expected(row, col)) return false;
  }
  return true;
}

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

std::int64_t launches_of(const std::function<bool()>& call) {
  const std::int64_t before = strict::calls(strict::Call::launch);
  CHECK(call());
  return strict::calls(strict::Call::launch) - before;
}

int status_of_child(const std::function<bool()>& call) {
  const pid_t child = fork();
  if (child == 0) {
    std::signal(SIGABRT, SIG_DFL);
    _exit(call() ? 0 : 1);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

// Privately and late, as Python does.
void load_next_blas() { REQUIRE((dlopen("libopenblas.so.0", RTLD_NOW | RTLD_LOCAL) != nullptr)); }

}  // namespace

TEST_CASE("with no other BLAS, every call runs on the devices, or aborts" * doctest::test_suite("alone")) {
  CHECK(launches_of([] { return gemm_is_right(2); }) > 0);
  const int status = status_of_child([] { return gemm_is_right(2); });
  CHECK((WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT));
}

TEST_CASE("with no device, calls are passed on" * doctest::test_suite("no-device")) {
  load_next_blas();
  CHECK(gemm_is_right(40));
  CHECK(trmm_is_right(40, 40));
}

TEST_SUITE_BEGIN("beside");

TEST_CASE("small calls and those of a forked child are passed on, and large ones are not") {
  load_next_blas();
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
  load_next_blas();
  const std::vector<std::function<bool()>> calls{[] { return gemm_is_right(130); },
                                                 [] { return syr2k_is_right(90, 20); },
                                                 [] { return trmm_is_right(50, 70); }};
  for (const auto& call : calls) {
    REQUIRE(call());
    bool reached = true;
    for (std::int64_t nth = 1; reached; nth += 1 + nth / 4) {
      CAPTURE(nth);
      using enum strict::Call;
      const strict::Fault fault({.nth = nth,
                                 .effect = strict::Effect::through_event,
                                 .status = -36,
                                 .calls = {read, write, launch},
                                 .times = 1'000'000});
      CHECK(call());
      reached = fault.reached();
    }
  }
}

TEST_CASE("an output too large to keep aside whole is done in parts") {
  load_next_blas();
  const strict::Fault fault({.status = -36, .calls = {strict::Call::write}, .times = 1'000'000});
  CHECK(syr2k_is_right(5801, 6));
  CHECK(trmm_is_right(1'100'001, 31));
  CHECK(fault.reached());
}

TEST_SUITE_END();

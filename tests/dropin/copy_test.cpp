// The copy routines under the names of NumPy's wheels.
#include <chrono>
#include <filesystem>
#include <future>
#include <numeric>
#include <thread>

#include "support.hpp"

namespace {

using Index = std::int64_t;

constexpr int rows = 64, cols = 4099;

Index count_threads() { return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}); }

// One series of rows, long enough to get threads.
void copy_for_a_while(const Values& a, Values& b) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  while (std::chrono::steady_clock::now() < end)
    fortran("scipy_dcopy_64_", Index{cols}, a, Index{rows}, b, Index{1});
}

// There and back, a row at a time.
bool transposes() {
  const Values a = ramp(rows, cols);
  Values b(a.size()), c(a.size());
  copy_for_a_while(a, b);
  for (Index row = 0; row < rows; ++row)
    fortran("scipy_dcopy_64_", Index{cols}, a.data()[row], Index{rows}, b.data()[row * cols], Index{1});
  for (Index row = 0; row < rows; ++row)
    fortran("scipy_dcopy_64_", Index{cols}, b.data()[row * cols], Index{1}, c.data()[row], Index{rows});
  return c == a && holds(b, cols, [](double i, double j) { return j + 2 * i; });
}

void factor_on_the_devices() {
  constexpr int order = 20;
  Values a = filled(order, order, [](int i, int j) { return i == j ? 4 : 0; });
  int info = -1;
  REQUIRE(launches_of([&] {
            fortran("dpotrf_", 'L', order, a, order, info);
            return info == 0;
          }) > 0);
}

// Whether the process has more threads after one of that many series of rows.
bool copying_starts_threads(int turns) {
  const Values a = ramp(rows, cols);
  Values b(cols);
  const Index before = count_threads();
  for (; turns > 0; --turns) {
    copy_for_a_while(a, b);
    if (count_threads() > before) return true;
  }
  return false;
}

}  // namespace

TEST_SUITE_BEGIN("copy");

TEST_CASE("copy takes any increments, in each type") {
  constexpr Index count = 5, room = 64;
  for (const auto& routine : {std::pair<const char*, Index>{"scipy_scopy_64_", 1},
                              {"scipy_dcopy_64_", 2},
                              {"scipy_ccopy_64_", 2},
                              {"scipy_zcopy_64_", 4}}) {
    const Index words = routine.second;
    for (const Index x_step : {1, 3, 0, -1, -2}) {
      for (const Index y_step : {1, 2, -1, -3}) {
        std::vector<int> x(room), y(room), expected(room);
        std::iota(x.begin(), x.end(), 0x7fa00001);  // signalling NaNs, as floats
        const auto place = [&](Index i, Index step) { return words * (step < 0 ? i + 1 - count : i) * step; };
        for (Index i = 0; i < count; ++i)
          std::copy_n(x.begin() + place(i, x_step), words, expected.begin() + place(i, y_step));
        for (const Index nothing : {0, -1}) fortran(routine.first, nothing, x, x_step, y, y_step);
        CHECK(y == std::vector<int>(room));
        fortran(routine.first, count, x, x_step, y, y_step);
        CHECK_MESSAGE(y == expected, routine.first, " with the increments ", x_step, " and ", y_step);
      }
    }
  }
}

TEST_CASE("rows get threads once the devices have run LAPACK, and only while they are copied") {
  CHECK_FALSE(copying_starts_threads(5));
  factor_on_the_devices();
  const Index with_drivers = count_threads();
  if (std::thread::hardware_concurrency() > 1) CHECK(copying_starts_threads(1000));
  CHECK(status_of_child([] { return !copying_starts_threads(5); }) == 0);
  for (int turn = 0; turn < 6000 && count_threads() > with_drivers; ++turn) usleep(10'000);
  CHECK(count_threads() <= with_drivers);
}

TEST_CASE("shared rows are right from several callers at once, and in a forked child") {
  factor_on_the_devices();
  for (int turn = 0; turn < 5; ++turn) {
    auto other = std::async(std::launch::async, transposes);
    CHECK(transposes());
    CHECK(status_of_child(transposes) == 0);
    CHECK(other.get());
  }
}

TEST_CASE("a row that overlaps its copy is copied in order") {
  factor_on_the_devices();
  Values a = ramp(rows, cols);
  for (Index row = 0; row < rows; ++row)
    fortran("scipy_dcopy_64_", Index{cols - 1}, a.data()[row + rows], Index{rows}, a.data()[row],
            Index{rows});
  CHECK(holds(a, rows, [](double i, double j) { return i + 2 * std::min<double>(j + 1, cols - 1); }));
}

TEST_SUITE_END();

TEST_CASE("rows get no more threads than OpenBLAS may have" * doctest::test_suite("serial-copy")) {
  factor_on_the_devices();
  CHECK_FALSE(copying_starts_threads(5));
}

// Which library gets a call, and when the devices do.
#include <sys/mman.h>

#include "dropin/history.hpp"
#include "support.hpp"

namespace {

using clquilt::dropin::History;
using clquilt::dropin::Model;
using clquilt::dropin::Runner;

struct Mock {
  Library library;

  // Whether this library got the call, and so left c alone. If not, the product must be right.
  bool gets_square(int size) const {
    const Values a = ones(std::abs(size), std::abs(size));
    Values c = a;
    const bool got_it =
        library.function<int(int, const double*, double*)>("square")(size, a.data(), c.data()) > 0;
    if (c == a) return got_it;
    CHECK(c == Values(a.size(), size));
    return false;
  }
};

// A product of n x n doubles, beside a library of 500 GFLOP/s.
Model product_on(double device_rate, double n) {
  return {{.flops = 2 * n * n * n, .bytes = 32 * n * n, .launches = 0},
          500e9,
          {.flops = device_rate, .bytes = 25e9, .least_seconds = 1e-4}};
}

// Who gets each of six calls: N or D. The devices' first call takes 10 s more.
std::string runners(const Model& model, double next_seconds, double device_seconds) {
  History history;
  std::string letters;
  for (int call = 0; call < 6; ++call) {
    const Runner runner = history.choose(model);
    const double building = letters.find('D') == std::string::npos ? 10 : 0;
    history.record(model, runner, runner == Runner::devices ? device_seconds + building : next_seconds);
    letters += runner == Runner::devices ? 'D' : 'N';
  }
  return letters;
}

}  // namespace

TEST_SUITE_BEGIN("modules");

// These two come first, while the process has no driver and no mock.
TEST_CASE("a library's constructor does not wait for the devices") {
  CHECK(status_of_child([] {
          setenv("MOCK_SQUARES_ON_LOADING", "1", 1);
          return Library(MOCK_32).function<int()>("count_calls")() == 1;
        }) == 0);
}

TEST_CASE("a forked child uses the devices only if its parent had started no driver") {
  const Mock mock{Library(MOCK_32)};
  CHECK(status_of_child([&] { return !mock.gets_square(16) && !mock.gets_square(16); }) == 0);
  std::uint32_t platforms = 0;
  Library("libOpenCL.so.1")
      .function<int(std::uint32_t, void*, std::uint32_t*)>("clGetPlatformIDs")(0, nullptr, &platforms);
  REQUIRE(platforms > 0);
  CHECK(status_of_child([&] { return mock.gets_square(16); }) == 0);
}

TEST_CASE("each module's calls reach its own BLAS, with its own integers") {
  const Mock narrow{Library(MOCK_32)};
  const Mock wide{Library(MOCK_64)};
  for (const Mock* mock : {&narrow, &wide, &narrow}) {
    CHECK(mock->gets_square(15));
    CHECK_FALSE(mock->gets_square(16));
    CHECK_THROWS_WITH(mock->gets_square(-1), "m is negative");
  }
}

TEST_CASE("an input that the host has no room to keep aside is passed on untouched") {
  const Library mock(MOCK_32);
  const std::int64_t cols = 1024;
  const std::int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 4 * 3;
  const std::int64_t rows = bytes / 8 / cols;
  auto* const unreadable = static_cast<double*>(
      mmap(nullptr, static_cast<std::size_t>(bytes), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE((unreadable != MAP_FAILED));
  std::int64_t info = 0;
  fortran("dgetrf_", rows, cols, *unreadable, rows, std::vector<std::int64_t>(cols), info);
  CHECK(info == 77);
  munmap(unreadable, static_cast<std::size_t>(bytes));
}

TEST_SUITE_END();

TEST_SUITE_BEGIN("choice");

TEST_CASE("beside a library that nothing beats, the devices are never opened") {
  const Mock instant{Library(MOCK_32)};
  for (const int size : {300, 1000, 1000}) CHECK(instant.gets_square(size));
  CHECK((dlopen("libpocl.so.2", RTLD_LAZY | RTLD_NOLOAD) == nullptr));
}

TEST_CASE("beside a very slow library, the devices take the large calls") {
  const Mock slow{Library(MOCK_64)};
  slow.library.function<void(double)>("set_seconds_per_term")(4e-7);
  CHECK_FALSE(slow.gets_square(300));
  CHECK(slow.gets_square(30));
}

TEST_CASE("the devices get calls that they are expected to win, and keep those that they do win") {
  CHECK(runners(product_on(50e12, 8192), 2.2, 0.1) == "DDDDDD");
  CHECK(runners(product_on(50e12, 8192), 2.2, 3) == "DDNNNN");
  // The next library is timed first where the devices are not far ahead.
  CHECK(runners(product_on(1e12, 8192), 2.2, 1.2) == "NDDDDD");
  CHECK(runners(product_on(1e12, 8192), 1.2, 1.2) == "NNNNNN");
  // Transfers decide a small product.
  CHECK(runners(product_on(50e12, 300), 1e-4, 2e-4) == "NNNNNN");
  // Devices of the host's rate get nothing, even where the next library falls short of that rate.
  CHECK(runners(product_on(500e9, 8192), 2.2, 2.3) == "NNNNNN");
  CHECK(runners(product_on(500e9, 8192), 9, 9) == "NNNNNN");
}

TEST_SUITE_END();

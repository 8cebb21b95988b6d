// Which library gets a call, and when the devices do.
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

TEST_CASE("each module's calls reach its own BLAS, with its own integers" * doctest::test_suite("modules")) {
  const Mock narrow{Library(MOCK_32)};
  const Mock wide{Library(MOCK_64)};
  for (const Mock* mock : {&narrow, &wide, &narrow}) {
    CHECK(mock->gets_square(15));
    CHECK_FALSE(mock->gets_square(16));
    CHECK_THROWS_WITH(mock->gets_square(-1), "m is negative");
  }
}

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

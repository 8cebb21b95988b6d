// LAPACK through the drop-in, when something goes wrong. The judges cover what goes right.
#include <algorithm>
#include <cmath>

#include "support.hpp"

namespace {

constexpr int order = 40;

// order I + ones, whose eigenvalues are order and, once, 2 order. Its product with ones is 2 order ones.
Values definite() {
  return filled(order, order, [](double i, double j) { return i == j ? order + 1 : 1; });
}

bool are_near(const Values& values, double expected) {
  return std::ranges::all_of(values,
                             [&](double value) { return std::abs(value - expected) < 1e-12 * expected; });
}

struct System {
  Values a = definite();
  Values b = Values(order, 2 * order);
  std::vector<int> integers = std::vector<int>(10'000);
  Values work = Values(20'000);
  int work_size = 20'000;
  int info = -99;

  bool is_solved() const { return info == 0 && are_near(b, 1); }
};

bool gesv_is_right() {
  System s;
  fortran("dgesv_", order, 1, s.a, order, s.integers, s.b, order, s.info);
  return s.is_solved() && s.integers[0] == 1 && s.integers[order - 1] == order;
}

bool posv_is_right() {
  System s;
  fortran("dposv_", 'u', order, 1, s.a, order, s.b, order, s.info);
  return s.is_solved() && s.a[1] == 1;
}

bool gels_is_right() {
  System s;
  fortran("dgels_", 'T', order, order, 1, s.a, order, s.b, order, s.work, s.work_size, s.info);
  return s.is_solved() && s.work[0] >= 2 * order;
}

bool syevd_is_right() {
  System s;
  fortran("dsyevd_", 'V', 'L', order, s.a, order, s.b, s.work, s.work_size, s.integers, 10'000, s.info);
  Values last(s.a.end() - order, s.a.end());
  for (double& element : last) element *= element;
  return s.info == 0 && are_near({s.b.front(), s.b.back() / 2}, order) && are_near(last, 1.0 / order);
}

}  // namespace

TEST_SUITE_BEGIN("lapack");

TEST_CASE("with no LAPACK in the process, the system's is loaded") {
  REQUIRE((dlopen("liblapack.so.3", RTLD_LAZY | RTLD_NOLOAD) == nullptr));
  CHECK(launches_of(gesv_is_right) > 0);
}

TEST_CASE("after the devices fail at any point, the next LAPACK gets the input intact") {
  for (const auto call : {gesv_is_right, posv_is_right, gels_is_right, syevd_is_right})
    check_with_failures(call);
}

TEST_CASE("info is LAPACK's") {
  System s;
  SUBCASE("a singular matrix is factored to its end, and b is left alone") {
    std::fill_n(s.a.begin() + std::ptrdiff_t{2} * order, order, 0);
    fortran("dgesv_", order, 1, s.a, order, s.integers, s.b, order, s.info);
    CHECK(s.info == 3);
    CHECK(s.b == System().b);
    CHECK(std::ranges::all_of(s.a, [](double value) { return std::isfinite(value); }));
  }
  SUBCASE("NaN is no failure of getrf") {
    s.a.back() = NAN;
    fortran("dgetrf_", order, order, s.a, order, s.integers, s.info);
    CHECK(s.info == 0);
    CHECK(std::isnan(s.a.back()));
  }
  SUBCASE("gels has no rank test") {
    s.a = filled(order, order, [](double i, double j) {
      return i > j ? 0 : j == order - 1 && i == j ? 1e-30 : 1;
    });
    CHECK(launches_of([&] {
            fortran("dgels_", 'N', order, order, 1, s.a, order, s.b, order, s.work, s.work_size, s.info);
            return s.info == 0;
          }) > 0);
  }
  SUBCASE("a workspace query and too little workspace reach the next library") {
    for (const int size : {-1, order - 1}) {
      CHECK(launches_of([&] {
              fortran("dgeqrf_", order, order, s.a, order, s.b, s.work, size, s.info);
              return s.a == definite() && (size < 0 ? s.info == 0 && s.work[0] >= order : s.info == -7);
            }) == 0);
    }
  }
}

TEST_SUITE_END();

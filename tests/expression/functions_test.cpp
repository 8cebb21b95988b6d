// Each operation against the host's.
#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <numbers>

#include "expression/columns.hpp"

namespace {

using Wide = long double;
using WideComplex = std::complex<Wide>;

// Every pair of the special values, and then random pairs over many magnitudes.
template <class T>
std::pair<std::vector<T>, std::vector<T>> real_arguments() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> special{0,
                         1,
                         2,
                         3,
                         T(0.5),
                         T(2.5),
                         100,
                         T(1e-20),
                         T(1e10),
                         Limits::max() / 8,
                         8 * Limits::min(),
                         Limits::infinity()};
  for (const T value : std::vector(special)) special.push_back(-value);
  special.push_back(Limits::quiet_NaN());
  std::vector<T> x;
  std::vector<T> y;
  for (const T first : special) {
    x.insert(x.end(), special.size(), first);
    y.insert(y.end(), special.begin(), special.end());
  }
  Random random(170);
  for (Index index = 0; index < full_or_light(2000, 40); ++index) {
    x.push_back(static_cast<T>(std::ldexp(random.real(), static_cast<int>(random.between(-12, 7)))));
    y.push_back(static_cast<T>(std::ldexp(random.real(), static_cast<int>(random.between(-3, 3)))));
  }
  // The same once more in another order, so that a CPU's vectors hold all kinds together.
  for (auto left = std::ssize(x), last = left - 1; left > 0; --left) {
    const auto at = static_cast<std::size_t>(random.between(0, last));
    x.push_back(x[at]);
    y.push_back(y[at]);
  }
  return {x, y};
}

// Zeros, infinities and NaN must be the same, signs included. OpenCL lets a device flush subnormal floats.
template <class T>
bool is_within_ulps(T actual, Wide exact, double ulps) {
  const auto rounded = static_cast<T>(exact);
  if (std::isnan(rounded)) return std::isnan(actual);
  if (exact == 0 || std::isinf(rounded))
    return actual == rounded && std::signbit(actual) == std::signbit(rounded);
  if (actual == 0 && std::abs(rounded) < std::numeric_limits<T>::min()) return true;
  const int exponent = std::max(std::ilogb(exact), std::numeric_limits<T>::min_exponent - 1);
  return std::abs(actual - exact) <= ulps * std::ldexp(Wide{std::numeric_limits<T>::epsilon()}, exponent);
}

Wide larger(Wide a, Wide b) { return std::isnan(a) || a > b || (a == b && std::signbit(b)) ? a : b; }

template <class T, class Argument>
struct FunctionCase {
  const char* name;
  cq::Expression<T> expression;
  double ulps;
  std::function<Argument(Argument, Argument)> on_host;
};

template <class T, class Argument>
std::vector<std::vector<T>> evaluate_cases(const std::vector<FunctionCase<T, Argument>>& cases) {
  std::vector<cq::Expression<T>> columns;
  columns.reserve(cases.size());
  for (const auto& each : cases) columns.push_back(each.expression);
  return evaluate_columns(columns);
}

// One line of a table of cases: the same text as an expression, and on the host.
#define BOTH(formula, ulps)                                                                                            \
  {                                                                                                                    \
#formula, formula, ulps, []([[maybe_unused]] auto x, [[maybe_unused]] auto y) { using namespace std; return formula; } \
  }
#define CONDITION(formula)                                                                                                             \
  {                                                                                                                                    \
#formula, cq::cast<T>(formula), 0, []([[maybe_unused]] auto x, [[maybe_unused]] auto y) { using namespace std; return Wide(formula); } \
  }

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: each real function is within OpenCL's ulps of the host's", T, float, double) {
  const auto [xs, ys] = real_arguments<T>();
  const cq::Expression<T> x = resident(xs).array();
  const cq::Expression<T> y = resident(ys).array();
  // Rounding the host's wide result to T is a second rounding, hence a little more than half an ulp.
  constexpr double rounded = 0.501;
  const bool is_float = sizeof(T) == 4;
  const std::vector<FunctionCase<T, Wide>> cases{
      BOTH(x + y, rounded),
      BOTH(x - y, rounded),
      BOTH(x * y, rounded),
      BOTH(x / y, is_float ? 2.5 : rounded),
      BOTH(-x, 0),
      BOTH(abs(x), 0),
      BOTH(sqrt(x), is_float ? 3 : rounded),
      BOTH(exp(x), 3),
      BOTH(expm1(x), 3),
      BOTH(log(x), 3),
      BOTH(log1p(x), 2),
      BOTH(pow(x, y), 16),
      BOTH(sin(x), 4),
      BOTH(cos(x), 4),
      BOTH(tanh(x), 5),
      BOTH(erf(x), 16),
      BOTH(floor(x), 0),
      CONDITION(x < y),
      CONDITION(x <= y),
      CONDITION(x > y),
      CONDITION(x >= y),
      CONDITION(x == y),
      CONDITION(x != y),
      CONDITION(isnan(x)),
      CONDITION(x > 0 && !(1 < y)),
      CONDITION(x > 0 || y == 2),
      {"square", square(x), rounded, [](Wide a, Wide /*b*/) { return a * a; }},
      {"max", max(x, y), 0, larger},
      {"min", min(x, y), 0, [](Wide a, Wide b) { return -larger(-a, -b); }},
      {"where", where(y > 0, x, -0.0), 0, [](Wide a, Wide b) { return b > 0 ? a : -0.0L; }},
      {"real and conj", real(conj(x)), 0, [](Wide a, Wide /*b*/) { return a; }},
      {"imag", imag(x), 0, [](Wide /*a*/, Wide /*b*/) { return 0; }}};
  const auto results = evaluate_cases(cases);
  for (std::size_t col = 0; col < cases.size(); ++col) {
    std::string faults;
    for (std::size_t row = 0; row < xs.size() && faults.size() < 400; ++row) {
      const Wide exact = cases[col].on_host(xs[row], ys[row]);
      if (!is_within_ulps(results[col][row], exact, cases[col].ulps))
        faults += fmt::format("{} at x = {}, y = {} is {}, not {}; ", cases[col].name, xs[row], ys[row],
                              results[col][row], exact);
    }
    CHECK(faults == "");
  }
}

TEST_CASE_TEMPLATE("kernels: each complex function is close to the host's", T, std::complex<float>,
                   std::complex<double>) {
  using Real = typename T::value_type;
  using Limits = std::numeric_limits<Real>;
  // Both sides of the cut along the negative axis, and values near 0 and 1.
  std::vector<T> xs{{-4, 0}, {-4, -Real(0)}, {0, 2}, {1, 0}, {1, Real(1e-5)}, {Real(1e-9), Real(-1e-9)},
                    {30, 1}, {-30, 1}};
  std::vector<T> ys(xs.size(), T(0.5, 0.25));
  Random random(171);
  for (Index index = 0; index < full_or_light(1000, 30); ++index) {
    xs.push_back(narrow<T>(std::ldexp(1.0, static_cast<int>(random.between(-8, 2))) *
                           Value(random.real(), random.real())));
    ys.push_back(index % 9 == 0 ? xs.back() : narrow<T>(Value{random.real(), random.real()}));
  }
  const std::size_t ordinary = xs.size();
  const Real inf = Limits::infinity();
  const Real huge = Limits::max();
  xs.insert(xs.end(), {{0, 0},
                       {Limits::quiet_NaN(), 1},
                       {1, Limits::quiet_NaN()},
                       {inf, 1},
                       {-inf, 1},
                       {huge, huge},
                       {1, inf}});
  ys.resize(xs.size(), T(2));

  const cq::Expression<T> x = resident(xs).array();
  const cq::Expression<T> y = resident(ys).array();
  const std::vector<FunctionCase<T, WideComplex>> cases{
      BOTH(sqrt(x), 8),
      BOTH(exp(x), 12),
      BOTH(log(x), 12),
      BOTH(tanh(x), 32),
      BOTH(pow(x, y), 64),
      BOTH(x / y, 8),
      CONDITION(x == y),
      {"isnan", cq::cast<T>(isnan(x)), 0, [](auto /*a*/, auto /*b*/) { return 0; }},
      BOTH(x + y, 1),
      BOTH(x - y, 1),
      BOTH(x * y, 3),
      BOTH(-conj(x), 0),
      BOTH(sin(x), 12),
      BOTH(cos(x), 12),
      {"abs", cq::cast<T>(abs(x)), 4, [](auto a, auto /*b*/) { return std::abs(a); }},
      {"parts", cq::cast<T>(imag(x)) + T(0, 1) * cq::cast<T>(real(x)), 0,
       [](auto a, auto /*b*/) { return WideComplex(a.imag(), a.real()); }},
      {"expm1", expm1(x), 16,
       [](auto a, auto /*b*/) { return 2.0L * std::exp(a / 2.0L) * std::sinh(a / 2.0L); }},
      {"log1p", log1p(x), 16, [](auto a, auto /*b*/) {
         return std::abs(a) < 1 ? 2.0L * std::atanh(a / (2.0L + a))
                                : std::log(WideComplex(1 + a.real(), a.imag()));
       }}};
  const auto results = evaluate_cases(cases);
  for (std::size_t col = 0; col < cases.size(); ++col) {
    std::string faults;
    // The first four follow the host for large and infinite arguments too.
    for (std::size_t row = 0; row < (col < 4 ? xs.size() : ordinary) && faults.size() < 400; ++row) {
      const WideComplex exact = cases[col].on_host(WideComplex(xs[row]), WideComplex(ys[row]));
      const T actual = results[col][row];
      const bool has_nan = std::isnan(exact.real()) || std::isnan(exact.imag());
      const auto is_close = [&](Real part, Wide exact_part) {
        return part == static_cast<Real>(exact_part) ||
               (std::isfinite(static_cast<Real>(exact_part)) &&
                std::abs(part - exact_part) <=
                    cases[col].ulps * Limits::epsilon() *
                        (std::isinf(std::abs(exact)) ? std::abs(exact_part) : std::abs(exact)));
      };
      if (has_nan ? std::isnan(actual.real()) || std::isnan(actual.imag())
                  : is_close(actual.real(), exact.real()) && is_close(actual.imag(), exact.imag()))
        continue;
      faults += fmt::format("{} at ({}, {}) is ({}, {}), not ({}, {}); ", cases[col].name, xs[row].real(),
                            xs[row].imag(), actual.real(), actual.imag(), exact.real(), exact.imag());
    }
    CHECK(faults == "");
  }
  CHECK(results[4][ordinary] == T(0));
  CHECK(results[5][ordinary + 5] == T(huge / 2, huge / 2));
  CHECK(std::vector(results[7].end() - 7, results[7].end()) == std::vector<T>{0, 1, 1, 0, 0, 0, 0});
}

TEST_CASE_TEMPLATE("kernels: the 16-bit types compute in float, and round once", T, cq::half, cq::bfloat16) {
  std::vector<T> values;
  for (Index bits = 0; bits < 1 << 16; bits += full_or_light(1, 257)) {
    const T value = std::bit_cast<T>(static_cast<std::uint16_t>(bits));
    // A device may flush subnormal floats.
    if (!(std::abs(value) < 0x1p-100F) || value == 0) values.push_back(value);
  }
  const cq::Expression<T> x = resident(values).array();
  const auto results =
      evaluate_columns<T>({x, x * 1.37, (x + 4096) - 4096, cq::cast<T>(cq::cast<float>(x) * 1.37) - x});
  std::vector<std::vector<T>> expected(4);
  for (const float value : values) {
    const std::array<float, 4> row{value, value * 1.37F, (value + 4096) - 4096, T(value * 1.37F) - value};
    for (std::size_t col = 0; col < row.size(); ++col) expected[col].push_back(row[col]);
  }
  for (std::size_t col = 0; col < expected.size(); ++col)
    CHECK(difference(widen(results[col]), widen(expected[col])) == "");
}

TEST_CASE("kernels: integers are exact beyond a double's digits, and casts to them saturate") {
  using Limits = std::numeric_limits<Index>;
  constexpr Index big = (Index{1} << 60) + 1;
  const cq::Expression<Index> k = resident<Index>({big, -big, 0, 7, -2}).array();
  const cq::Expression<float> x =
      resident<float>({-2.9F, 1e30F, -std::numeric_limits<float>::infinity(), NAN, 16777216}).array();
  const auto results = evaluate_columns<Index>({3 * k - cq::row_index(5), abs(-k) + min(k, 0) + max(1, k),
                                                where(k > big - 1 || k == -2, 1, 0), cq::cast<Index>(x),
                                                cq::cast<Index>(2 * cq::cast<float>(k))});
  CHECK(results[0] == std::vector<Index>{3 * big, -3 * big - 1, -2, 18, -10});
  CHECK(results[1] == std::vector<Index>{2 * big, 1, 1, 14, 1});
  CHECK(results[2] == std::vector<Index>{1, 0, 0, 0, 1});
  CHECK(results[3] == std::vector<Index>{-2, Limits::max(), Limits::min(), 0, 16777216});
  CHECK(results[4] == std::vector<Index>{2 * (big - 1), 2 * (1 - big), 0, 14, -4});
  CHECK(cq::sum(shared_context(), resident<Index>({big, 2, big}).array()) == 2 * big + 2);
}

TEST_CASE_TEMPLATE("casts join the precisions, and a one-element vector stands for a number", T,
                   std::complex<double>) {
  const cq::Expression<double> x = resident<double>({0.1, -1e300}).array();
  const cq::Expression<T> z = resident<T>({{0.1, 0.2}, {3, 4}}).array();
  const auto results =
      evaluate_columns<T>({cq::cast<T>(cq::cast<float>(x)), cq::cast<T>(cq::cast<std::complex<float>>(z)),
                           resident<double>({2}) * z - resident<T>({{0, 1}})});
  CHECK(results[0] == std::vector<T>{0.1F, -std::numeric_limits<double>::infinity()});
  CHECK(results[1] == std::vector<T>{{0.1F, 0.2F}, {3, 4}});
  CHECK(results[2] == std::vector<T>{{0.2, 0.4 - 1}, {6, 7}});
}

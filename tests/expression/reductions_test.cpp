// The reductions of expressions.
#include <cmath>
#include <numeric>

#include "expression/cases.hpp"
#include "expression/columns.hpp"

namespace {

using Along = std::optional<cq::Per>;
constexpr std::array<Along, 3> all_directions{std::nullopt, cq::Per::row, cq::Per::column};

// For each result, its terms in order.
template <class T, class Term>
std::vector<std::vector<Value>> terms_of_results(const ExpressionDraw<T>& draw, Along per, Term term) {
  const Index kept = per == cq::Per::row ? draw.rows : draw.cols;
  std::vector<std::vector<Value>> terms(static_cast<std::size_t>(per ? kept * draw.count : 1));
  draw.for_each([&](Index member, Index row, Index col) {
    terms[static_cast<std::size_t>(per ? member * kept + (per == cq::Per::row ? row : col) : 0)].push_back(
        term(member, row, col));
  });
  return terms;
}

// Runs `reduce`, which takes the arguments after the stream, into a view of any placement.
template <class Out, class T, class Reduce, class OnHost>
void check_reduction(ExpressionDraw<T>& draw, Along per, const cq::Expression<T>& x,
                     const std::vector<std::vector<Value>>& terms, Reduce reduce, OnHost on_host) {
  const Index cols = per ? draw.count : 1;
  const Index rows = std::ssize(terms) / cols;
  const Twin<Out> whole = Twin<Out>::make(draw.home(), cols + 1, rows, 9);
  const Twin<Out> out = whole.block(1, 0, cols, rows).h();
  per ? reduce(*per, x, out.matrix) : reduce(x, out.matrix.col(0));
  std::vector<Value> expected(terms.size());
  std::ranges::transform(terms, expected.begin(), on_host);
  out.model.assign(expected);
  CHECK(whole.mismatch() == "");
}

#define REDUCTION(name) [](const auto&... arguments) { cq::name(shared_context(), arguments...); }

Value host_sum(const std::vector<Value>& terms) {
  return std::accumulate(terms.begin(), terms.end(), Value());
}

// The first NaN, or else the first term that is largest when multiplied by the sign.
std::size_t first_extreme(const std::vector<Value>& terms, double sign) {
  const auto rank = [&](Value term) {
    return std::isnan(term.real()) ? std::pair(1, 0.0) : std::pair(0, sign * term.real());
  };
  return static_cast<std::size_t>(std::ranges::max_element(terms, {}, rank) - terms.begin());
}

}  // namespace

TEST_SUITE_BEGIN("library");

TEST_CASE_TEMPLATE("kernels: sums of an expression are exact on every view, placement and batch", T, float,
                   std::complex<double>, cq::bfloat16) {
  for (Index seed = 0; seed < full_or_light(std::is_same_v<T, float> ? 30 : 10, 5); ++seed) {
    CAPTURE(seed);
    ExpressionDraw<T> draw(seed);
    const GuardedBatch<T> a = draw.operand(seed % 4 == 3);
    const GuardedBatch<T> b = draw.operand();
    for (const Along per : all_directions) {
      const auto terms = terms_of_results(draw, per, [&](auto... at) { return a.at(at...) * b.at(at...); });
      check_reduction<T>(draw, per, a.batch.array() * b.batch.array(), terms, REDUCTION(sum), host_sum);
    }
  }
}

TEST_CASE_TEMPLATE("kernels: extremes and their first indices are right on every view, and NaN wins", T,
                   float) {
  for (Index seed = 0; seed < full_or_light(20, 5); ++seed) {
    CAPTURE(seed);
    ExpressionDraw<T> draw(seed + 100);
    const GuardedBatch<T> a = draw.operand();
    // Rare values lie anywhere, and common ones tie.
    for (const double rare : {7.0, 7.0, -7.0, -7.0, seed % 3 == 1 ? NAN : 5.0, seed % 3 == 1 ? NAN : -5.0}) {
      const Index row = draw.random.between(0, draw.rows - 1);
      draw.random.pick(a.members).set(row, draw.random.between(0, draw.cols - 1), rare);
    }
    a.upload();
    for (const Along per : all_directions) {
      const auto terms = terms_of_results(draw, per, [&](auto... at) { return a.at(at...); });
      const cq::Expression<T> x = a.batch.array();
      check_reduction<T>(draw, per, x, terms, REDUCTION(minimum),
                         [](const auto& line) { return line[first_extreme(line, -1)]; });
      check_reduction<T>(draw, per, x, terms, REDUCTION(maximum),
                         [](const auto& line) { return line[first_extreme(line, 1)]; });
      check_reduction<Index>(draw, per, x, terms, REDUCTION(argmin),
                             [](const auto& line) { return static_cast<double>(first_extreme(line, -1)); });
      check_reduction<Index>(draw, per, x, terms, REDUCTION(argmax),
                             [](const auto& line) { return static_cast<double>(first_extreme(line, 1)); });
    }
  }
}

TEST_CASE("reductions keep infinities and the signs of zeros, and the sum of nothing is 0") {
  const cq::Context& context = shared_context();
  constexpr float inf = std::numeric_limits<float>::infinity();
  const auto of = [](const std::vector<float>& values) { return resident(values).array(); };
  CHECK(cq::sum(context, of({1, inf, 2})) == inf);
  CHECK(std::isnan(cq::sum(context, of({inf, 1, -inf}))));
  CHECK(std::isnan(cq::mean(context, of({1, NAN}))));
  CHECK(cq::mean(context, of({1, 2, 3, 8})) == 3.5F);
  CHECK(cq::maximum(context, of({-inf, -inf})) == -inf);
  CHECK(cq::argmax(context, of({-inf, -inf})) == 0);
  CHECK(cq::argmin(context, of({inf, inf, inf})) == 0);
  CHECK_FALSE(std::signbit(cq::maximum(context, of({-0.0F, 0, -0.0F}))));
  CHECK(std::signbit(cq::minimum(context, of({0, -0.0F, 0}))));

  const auto out = filled(context.device(0), 3, 1, 9.0F);
  CHECK(cq::sum(context, cq::Vector<float>().array()) == 0);
  cq::sum(context, cq::Per::row, cq::Matrix<float>(context.device(0), 3, 0).array(), out.col(0));
  CHECK(all_equal(out, 0));
}

TEST_CASE("long sums and means are as accurate as pairwise ones, and repeat bit for bit") {
  const cq::Context& context = shared_context();
  const Index n = full_or_light(1 << 20, 1 << 16) + 3;
  Random random(175);
  std::vector<float> values(static_cast<std::size_t>(2 * n));
  std::array<long double, 2> exact{};
  // Adding 0.1 over and over rounds the same way each time.
  for (std::size_t at = 0; at < values.size(); ++at)
    exact.at(at % 2) += values[at] = at % 2 == 0 ? 0.1F : static_cast<float>(1 + random.real());
  const auto is_accurate = [](float actual, long double wanted) {
    return std::abs(actual - wanted) <= 8 * 0x1p-24 * wanted;
  };
  for (const cq::Placement& home :
       {cq::Placement(context.device(0)), cq::spread(context, {.block = n / 70})}) {
    const cq::Matrix<float> wide = cq::borrow(values.data(), 2, n).clone(home);
    const cq::Matrix<float> tall = wide.t().clone(context.device(0));
    const cq::Vector<float> out(context.device(0), 4);
    cq::sum(context, cq::Per::row, wide.array(), out.slice(0, 2));
    cq::mean(context, cq::Per::column, tall.array(), out.slice(2, 2));
    const std::vector<float> results = out.read();
    for (std::size_t at = 0; at < 4; ++at)
      CHECK(is_accurate(results[at], exact.at(at % 2) / (at < 2 ? 1 : n)));
    const float mean = cq::mean(context, wide.array());
    CHECK(is_accurate(mean, (exact[0] + exact[1]) / (2 * n)));
    CHECK(cq::mean(context, wide.array()) == mean);
  }
}

TEST_CASE_TEMPLATE("a reduction of an expression makes no temporary matrix", T, double) {
  const cq::Context context({.devices = "0"});
  const Index n = full_or_light(3000, 1000);
  const cq::Vector<Index> counts(context.device(0), n);
  cq::sum(context, cq::Per::row, cq::col_index(n) < cq::row_index(n), counts);
  std::vector<Index> expected(static_cast<std::size_t>(n));
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(counts.read() == expected);
  CHECK(cq::sum(context, cq::col_index(n) < cq::row_index(n)) == n * (n - 1) / 2);
  CHECK(context.statistics().devices[0].peak_bytes < n * n / 4);
}

TEST_CASE("a reduction takes more than 2^32 elements" * doctest::test_suite("large")) {
  constexpr Index n = 66000;
  CHECK(cq::sum(shared_context(), cq::col_index(n) < cq::row_index(n)) == n * (n - 1) / 2);
  constexpr Index far = (Index{1} << 31) + 5;
  CHECK(cq::argmin(shared_context(), abs(cq::row_index(far + 9) - far)) == far);
}

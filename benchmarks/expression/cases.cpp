#include "expression/cases.hpp"

#include "common/parallel.hpp"

#include <fmt/core.h>
#include <clquilt/clquilt.hpp>

#include <cmath>
#include <memory>
#include <random>

namespace bench {
namespace {

template <class T>
struct ExpressionData {
  using Total = std::conditional_t<sizeof(T) == 2, float, T>;

  ExpressionData(const clquilt::Device& device, std::int64_t order)
      : n(static_cast<std::size_t>(order)), out(device, order, order), totals(device, order) {
    for (std::size_t index = 0; index < host.size(); ++index) {
      host[index].resize(n * n);
      in_parallel(n * n, 1 << 16, [&](std::size_t begin, std::size_t end) {
        std::mt19937 engine(begin + index);
        std::uniform_real_distribution<Total> uniform(-1, 1);
        for (std::size_t at = begin; at < end; ++at) host[index][at] = uniform(engine);
      });
      inputs[index] = clquilt::borrow(host[index].data(), order, order).clone(device);
    }
  }

  // Of a, b or c, which are 0, 1 and 2.
  double at(std::size_t input, std::size_t row, std::size_t col) const { return host[input][row + col * n]; }

  std::size_t n;
  std::array<std::vector<T>, 3> host;
  std::array<clquilt::Matrix<T>, 3> inputs;
  clquilt::Matrix<T> out;
  clquilt::Vector<Total> totals;
};

// Each value may be off by a few roundings of `scale`, which bounds the sum of its terms' magnitudes.
template <class T, class Expected>
CheckResult compare_values(const std::vector<T>& actual, double scale, const Expected& expected) {
  CheckResult result;
  double error_squares = 0;
  double squares = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const double wanted = expected(index);
    const double error = std::abs(actual[index] - wanted);
    error_squares += error * error;
    squares += wanted * wanted;
    if (!(error <= 8 * facts(type_for<T>()).roundoff * scale) && result.fault.empty())
      result.fault = fmt::format("value {} is {}, not {}", index, static_cast<double>(actual[index]), wanted);
  }
  result.relative_error = squares > 0 ? std::sqrt(error_squares / squares) : 0;
  return result;
}

// For each row, column or all elements: the sum of term(row, col).
template <class Term>
std::vector<long double> host_sums(std::size_t n, std::optional<clquilt::Per> per, const Term& term) {
  std::vector<long double> sums(per ? n : 1);
  for (std::size_t col = 0; col < n; ++col) {
    for (std::size_t row = 0; row < n; ++row)
      sums[!per ? 0 : per == clquilt::Per::row ? row : col] += term(row, col);
  }
  return sums;
}

template <class T>
std::vector<ExpressionCase> cases_in(const clquilt::Device& device, std::int64_t order) {
  using clquilt::Per;
  const auto data = std::make_shared<ExpressionData<T>>(device, order);
  const std::size_t n = data->n;
  const auto& [a, b, c] = data->inputs;
  // `make` builds the expression anew for each call, as a user's loop does.
  const auto evaluation = [&](std::string_view name, int matrices, auto make, auto element) {
    return ExpressionCase{name, matrices, [=] { evaluate(device, make(data->inputs), data->out); },
                          [=] {
                            return compare_values(data->out.read(), 3, [&](std::size_t at) {
                              return element(*data, at % n, at / n);
                            });
                          }};
  };
  const auto summation = [&](std::string_view name, int matrices, std::optional<Per> per,
                             const clquilt::Expression<T>& terms, auto term) {
    const auto out = data->totals.slice(0, per ? order : 1);
    return ExpressionCase{
        name, matrices, [=] { per ? sum(device, *per, terms, out) : sum(device, terms, out); },
        [=] {
          const auto sums =
              host_sums(n, per, [&](std::size_t row, std::size_t col) { return term(*data, row, col); });
          // Rounding errors of random terms add up as a random walk does.
          const double scale = 8 * (per ? std::sqrt(static_cast<double>(n)) : static_cast<double>(n));
          return compare_values(out.read(), scale,
                                [&](std::size_t at) { return static_cast<double>(sums[at]); });
        }};
  };
  const auto of_a = [](const auto& host, auto row, auto col) { return host.at(0, row, col); };
  return {
      evaluation(
          "a + 2 * b * c", 4, [](const auto& x) { return x[0].array() + 2 * x[1].array() * x[2].array(); },
          [](const auto& host, auto row, auto col) {
            return host.at(0, row, col) + 2 * host.at(1, row, col) * host.at(2, row, col);
          }),
      summation("sum per row", 1, Per::row, a.array(), of_a),
      summation("sum per column", 1, Per::column, a.array(), of_a),
      evaluation(
          "2 * a.t()", 2, [](const auto& x) { return 2 * x[0].t().array(); },
          [](const auto& host, auto row, auto col) { return 2 * host.at(0, col, row); }),
      evaluation(
          "a + b.t()", 3, [](const auto& x) { return x[0].array() + x[1].t().array(); },
          [](const auto& host, auto row, auto col) { return host.at(0, row, col) + host.at(1, col, row); }),
      evaluation(
          "exp(a - a column)", 2, [](const auto& x) { return exp(x[0].array() - x[1].col(0).array()); },
          [](const auto& host, auto row, auto col) {
            return std::exp(host.at(0, row, col) - host.at(1, row, 0));
          }),
      summation(
          "sum of a * b", 2, std::nullopt, a.array() * b.array(),
          [](const auto& host, auto row, auto col) { return host.at(0, row, col) * host.at(1, row, col); })};
}

}  // namespace

std::vector<ExpressionCase> expression_cases(const clquilt::Device& device, Type type, std::int64_t n) {
  if (type == Type::float16) return cases_in<clquilt::half>(device, n);
  return type == Type::float64 ? cases_in<double>(device, n) : cases_in<float>(device, n);
}

std::function<void()> axpy_call(const clquilt::Device& device, Type type, std::int64_t n) {
  const auto call_in = [&]<class T>(T alpha) -> std::function<void()> {
    return [=, data = std::make_shared<ExpressionData<T>>(device, n)] {
      axpy(device, alpha, data->inputs[0], data->out);
    };
  };
  return type == Type::float64 ? call_in(2.0) : call_in(2.0F);
}

}  // namespace bench

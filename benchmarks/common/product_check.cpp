#include "common/product_check.hpp"

#include "common/parallel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace bench {
namespace {

using Sums = std::vector<WeightedSum<double>>;

template <class Real, class T>
auto widen(T element) {
  if constexpr (is_complex<T>) {
    return std::complex<Real>(element.real(), element.imag());
  } else {
    return static_cast<Real>(static_cast<double>(element));
  }
}

template <class Number>
double weigh(Number number, bool random) {
  const auto real = static_cast<double>(std::real(number));
  const auto imaginary = static_cast<double>(std::imag(number));
  return random ? real * real + imaginary * imaginary : std::abs(real) + std::abs(imaginary);
}

// The elements of op(matrix), widened.
template <class Real, class T>
class Elements {
 public:
  Elements(const Bytes& array, const Operand& operand, std::int64_t matrix)
      : first_(array.as<const T>().data() + operand.start(matrix)), operand_(operand) {}

  auto operator()(std::int64_t row, std::int64_t col) const {
    if (operand_.transpose == Transpose::none) return widen<Real>(first_[row + col * operand_.ld]);
    const auto element = widen<Real>(first_[col + row * operand_.ld]);
    if constexpr (is_complex<T>) {
      if (operand_.transpose == Transpose::conjugate) return std::conj(element);
    }
    return element;
  }

 private:
  const T* first_;
  Operand operand_;
};

// op(matrix) x for each matrix of the batch. The vectors of a batch follow one another.
template <class T>
Sums multiply_as(const Workload& workload, const Bytes& array, const Operand& operand, const Sums& x) {
  const bool transposed = operand.transpose != Transpose::none;
  const std::int64_t rows = transposed ? operand.cols : operand.rows;
  const std::int64_t cols = transposed ? operand.rows : operand.cols;
  Sums y(static_cast<std::size_t>(rows * workload.problem.batch));
  // A piece walks its rows in step. Rows that are stored apart are one stream each, so it takes few of them.
  in_parallel(y.size(), transposed ? 4 : 512, [&](std::size_t begin, std::size_t end) {
    while (begin < end) {
      const std::int64_t matrix = static_cast<std::int64_t>(begin) / rows;
      const std::int64_t first_row = static_cast<std::int64_t>(begin) % rows;
      const Elements<double, T> elements(array, operand, matrix);
      Sums sums(std::min(end - begin, static_cast<std::size_t>(rows - first_row)));
      for (std::int64_t col = 0; col < cols; ++col) {
        const WeightedSum<double> factor = x[static_cast<std::size_t>(matrix * cols + col)];
        std::int64_t row = first_row;
        for (WeightedSum<double>& sum : sums) {
          const auto element = elements(row++, col);
          sum.value += element * factor.value;
          sum.weight += weigh(element, workload.random) * factor.weight;
        }
      }
      std::ranges::copy(sums, &y[begin]);
      begin += sums.size();
    }
  });
  return y;
}

Sums multiply(const Workload& workload, const Bytes& array, const Operand& operand, const Sums& x) {
  return with_type(workload.problem.type,
                   [&]<class T>(T) { return multiply_as<T>(workload, array, operand, x); });
}

// How far rounding can move a sum of `count` elements of the product. docs/benchmark.md has the reasoning.
class Tolerance {
 public:
  Tolerance(const Workload& workload, std::int64_t count)
      : random_(workload.random), largest_(facts(workload.problem.type).largest) {
    const Problem& problem = workload.problem;
    const TypeFacts& type = facts(problem.type);
    const TypeFacts& sum = facts(type.sum);
    const double terms = static_cast<double>(problem.k) * static_cast<double>(type.parts);
    const auto elements = static_cast<double>(count);
    const auto growth = [&](double roundings) { return random_ ? std::sqrt(roundings) : roundings; };

    double relative = growth(terms + 2) * sum.roundoff + type.roundoff;
    relative += growth(terms + 2 * elements) * facts(Type::float64).roundoff;  // the reference's own error
    if (problem.may_use_tf32()) relative += 0x1p-10;
    // Tensor cores truncate their running sum, so those errors add up instead of cancelling.
    if (problem.may_use_tf32() || has_16_bits(problem.type)) relative += terms / 16 * sum.roundoff;
    relative_ = (random_ ? 8 : 2) * relative;
    absolute_ = 2 * growth(elements) * (type.underflow + terms * sum.underflow);
  }

  double limit(double weight) const { return relative_ * (random_ ? std::sqrt(weight) : weight) + absolute_; }

  bool allows(double deviation, double weight) const {
    if (std::isfinite(deviation) && std::isfinite(weight)) return deviation <= limit(weight);
    // A user's data may hold NaN or infinity, or overflow.
    return !random_ && !(4 * weight < largest_);
  }

 private:
  bool random_;
  double largest_;
  double relative_ = 0;
  double absolute_ = 0;
};

bool margins_are_poison(const Workload& workload) {
  const Operand c = workload.problem.c();
  if (c.ld == c.rows) return true;
  const auto bytes = [&](std::int64_t count) {
    return static_cast<std::size_t>(count) * facts(workload.problem.type).bytes;
  };
  const auto is_poison = [](std::span<const std::byte> margin) {
    return std::ranges::count(margin, poison_byte) == std::ssize(margin);
  };
  for (std::size_t start = 0; start < workload.c.size(); start += bytes(c.ld)) {
    const std::span<const std::byte> column = workload.c.span().subspan(start, bytes(c.ld));
    if (!is_poison(column.first(bytes(c.offset))) || !is_poison(column.subspan(bytes(c.offset + c.rows)))) {
      return false;
    }
  }
  return true;
}

}  // namespace

Checker::Checker(const Workload& workload) : workload_(workload) {
  const Problem& problem = workload.problem;
  if (problem.m == 0 || problem.n == 0) return;
  probe_.resize(static_cast<std::size_t>(problem.n * problem.batch));
  for (std::size_t index = 0; index < probe_.size(); ++index) {
    // No entry is near 0, where it would hide its column, and none are equal, which would hide a swap.
    const double draw = random_number(index);
    const double entry = (draw + std::copysign(1.0, draw)) / 2;
    probe_[index] = {entry, weigh(entry, workload.random)};
  }
  expected_ =
      multiply(workload, workload.a, problem.a(), multiply(workload, workload.b, problem.b(), probe_));
  take_samples();
}

void Checker::take_samples() {
  const Problem& problem = workload_.problem;
  const std::int64_t affordable = (std::int64_t{1} << 24) / std::max<std::int64_t>(problem.k, 1);
  samples_.resize(static_cast<std::size_t>(std::clamp<std::int64_t>(affordable, 32, 1024)));
  std::uint64_t draws = 3ULL << 56;
  const auto below = [&](std::int64_t limit) {
    return static_cast<std::int64_t>(random_bits(draws++) >> 1) % limit;
  };
  for (Sample& sample : samples_) sample = {below(problem.batch), below(problem.m), below(problem.n)};
  samples_.front() = {0, 0, 0};
  samples_.back() = {problem.batch - 1, problem.m - 1, problem.n - 1};

  with_type(problem.type, [&]<class T>(T) {
    in_parallel(samples_.size(), 1, [&](std::size_t index, std::size_t /*end*/) {
      Sample& sample = samples_[index];
      const Elements<long double, T> a(workload_.a, problem.a(), sample.matrix);
      const Elements<long double, T> b(workload_.b, problem.b(), sample.matrix);
      WeightedSum<long double> sum;
      for (std::int64_t step = 0; step < problem.k; ++step) {
        const auto left = a(sample.row, step);
        const auto right = b(step, sample.col);
        sum.value += left * right;
        sum.weight += weigh(left, workload_.random) * weigh(right, workload_.random);
        sample.magnitude += std::sqrt(weigh(left, true)) * std::sqrt(weigh(right, true));
      }
      sample.exact = sum;
    });
  });
}

CheckResult Checker::check_samples() const {
  const Problem& problem = workload_.problem;
  const Tolerance tolerance(workload_, 1);
  CheckResult checked;
  long double squared_error = 0;
  long double squared_size = 0;
  for (const Sample& sample : samples_) {
    const std::complex<long double> found = with_type(problem.type, [&]<class T>(T) {
      const Elements<long double, T> c(workload_.c, problem.c(), sample.matrix);
      return std::complex<long double>(c(sample.row, sample.col));
    });
    const long double deviation = std::abs(found - sample.exact.value);
    const bool allowed = tolerance.allows(static_cast<double>(deviation), sample.exact.weight);
    if (!allowed && checked.fault.empty()) {
      checked.fault = fmt::format(
          "element ({}, {}) of matrix {} is off by {:.3g}, and rounding explains {:.3g}", sample.row,
          sample.col, sample.matrix, static_cast<double>(deviation), tolerance.limit(sample.exact.weight));
    }
    if (allowed && !std::isfinite(deviation)) continue;
    if (sample.magnitude > 0) {
      const double unit = facts(facts(problem.type).sum).roundoff * sample.magnitude;
      checked.largest_error = std::max(checked.largest_error, static_cast<double>(deviation) / unit);
    }
    squared_error += deviation * deviation;
    squared_size += std::norm(sample.exact.value);
  }
  if (squared_error != 0)
    checked.relative_error = static_cast<double>(std::sqrt(squared_error / squared_size));
  return checked;
}

std::string Checker::check_rows() const {
  const Problem& problem = workload_.problem;
  const Tolerance tolerance(workload_, problem.n);
  const Sums found = multiply(workload_, workload_.c, problem.c(), probe_);
  const auto rows = static_cast<std::size_t>(problem.m);
  for (std::size_t index = 0; index < found.size(); ++index) {
    const double deviation = std::abs(found[index].value - expected_[index].value);
    if (!tolerance.allows(deviation, expected_[index].weight)) {
      return fmt::format(
          "row {} of matrix {} times a random vector is off by {:.3g}, and rounding explains {:.3g}",
          index % rows, index / rows, deviation, tolerance.limit(expected_[index].weight));
    }
  }
  return {};
}

CheckResult Checker::check() const {
  if (samples_.empty()) return {};
  CheckResult checked = check_samples();
  if (checked.fault.empty()) checked.fault = check_rows();
  if (checked.fault.empty() && !margins_are_poison(workload_)) checked.fault = "it wrote outside the view";
  return checked;
}

}  // namespace bench

#include "batch/problem.hpp"

#include "common/parallel.hpp"
#include "common/workload.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

using Column = std::vector<std::complex<double>>;

// `shift` is added to the diagonal of each n x n member.
void fill_members(const Bytes& array, const BatchProblem& problem, std::uint64_t seed, double shift) {
  const auto n = static_cast<std::size_t>(problem.n);
  with_type(problem.type, [&]<class T>(T) {
    const std::span<T> elements = array.as<T>();
    in_parallel(elements.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        std::complex<double> value(random_number(4 * index + seed), random_number(4 * index + seed + 2));
        if (shift > 0 && index % (n * n) % (n + 1) == 0) value = value.real() + shift;
        elements[index] = from_complex<T>(value);
      }
    });
  });
}

// One member of an array, in complex double.
class Member {
 public:
  Member(const Bytes& array, const BatchProblem& problem, std::int64_t cols, std::int64_t index)
      : rows_(static_cast<std::size_t>(problem.n)), elements_(rows_ * static_cast<std::size_t>(cols)) {
    with_type(problem.type, [&]<class T>(T) {
      const auto first = static_cast<std::size_t>(index) * elements_.size();
      std::ranges::transform(array.as<T>().subspan(first, elements_.size()), elements_.begin(),
                             to_complex<T>);
    });
  }

  enum class Part { all, hermitian, lower, lower_adjoint, unit_lower, upper };

  Column times(const Column& x, Part part = Part::all) const {
    Column y(rows_);
    for (std::size_t col = 0; col < x.size(); ++col) {
      for (std::size_t row = 0; row < rows_; ++row) y[row] += at(row, col, part) * x[col];
    }
    return y;
  }

  double norm() const { return size_of(elements_); }
  static double size_of(const Column& x) {
    double squares = 0;
    for (const std::complex<double> element : x) squares += std::norm(element);
    return std::sqrt(squares);
  }

 private:
  std::complex<double> at(std::size_t row, std::size_t col, Part part) const {
    if (part == Part::lower_adjoint || (part == Part::hermitian && row < col))
      return row <= col ? std::conj(elements_[col + row * rows_]) : 0;
    if (part == Part::unit_lower && row == col) return 1;
    const bool is_outside =
        part == Part::upper ? row > col : (part == Part::lower || part == Part::unit_lower) && row < col;
    return is_outside ? 0 : elements_[row + col * rows_];
  }

  std::size_t rows_;
  Column elements_;
};

// Multiplies both sides of the member's equation by a random vector, and compares them.
double relative_residual(const BatchData& data, std::int64_t index) {
  using enum Member::Part;
  const BatchProblem& problem = data.problem;
  const Member a(data.a, problem, problem.n, index);
  Column probe(static_cast<std::size_t>(problem.is_factorization() ? problem.n : problem.sides()));
  for (std::size_t row = 0; row < probe.size(); ++row) probe[row] = random_number(row);
  Column x = probe;
  Column other_side = probe;
  if (!problem.is_factorization()) {
    x = Member(data.x, problem, problem.sides(), index).times(probe);
    if (problem.routine != BatchRoutine::inverse)
      other_side = Member(data.b, problem, problem.sides(), index).times(probe);
  } else if (const Member factors(data.factors, problem, problem.n, index); problem.is_cholesky()) {
    other_side = factors.times(factors.times(probe, lower_adjoint), lower);
  } else {
    other_side = factors.times(factors.times(probe, upper), unit_lower);
    for (std::size_t row = probe.size(); row-- > 0;) {
      const auto pivot =
          static_cast<std::size_t>(data.pivots[static_cast<std::size_t>(index) * probe.size() + row]);
      if (pivot >= probe.size()) return NAN;
      std::swap(other_side[row], other_side[pivot]);
    }
  }
  Column error = a.times(x, problem.is_cholesky()                   ? hermitian
                            : problem.routine == BatchRoutine::trsm ? lower
                                                                    : all);
  std::ranges::transform(error, other_side, error.begin(), std::minus());
  // Each column of a solution has an error of its own, which does not cancel where the columns do.
  const double size = problem.is_factorization() ? 1 : Member(data.x, problem, problem.sides(), index).norm();
  return Member::size_of(error) / (a.norm() * size * Member::size_of(probe));
}

}  // namespace

BatchData::BatchData(const BatchProblem& given)
    : problem(given),
      a(problem.bytes_of_batch(problem.n)),
      b(problem.bytes_of_batch(problem.sides())),
      factors(a.size()),
      x(b.size()),
      pivots(static_cast<std::size_t>(problem.n * problem.count)) {
  // A dominant diagonal makes a matrix positive definite, and a triangle well conditioned.
  const bool is_dominant = problem.is_cholesky() || problem.routine == BatchRoutine::trsm;
  fill_members(a, problem, 0, is_dominant ? 2.0 * static_cast<double>(problem.n) : 0);
  fill_members(b, problem, 1, 0);
}

CheckResult BatchData::check() const {
  constexpr std::int64_t samples = 8;
  const double limit = 30 * facts(problem.type).roundoff;
  CheckResult checked;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    const std::int64_t index = (problem.count - 1) * sample / (samples - 1);
    const double error = relative_residual(*this, index);
    checked.relative_error = std::max(checked.relative_error, error);
    if (!(error <= limit)) {
      checked.fault = fmt::format("matrix {} has a relative residual of {:.3g}, and rounding explains {:.3g}",
                                  index, error, limit);
    }
  }
  return checked;
}

}  // namespace bench

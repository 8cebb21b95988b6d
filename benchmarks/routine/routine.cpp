#include "routine/routine.hpp"

#include "common/parallel.hpp"
#include "common/printing.hpp"
#include "common/workload.hpp"

#include <fmt/core.h>

#include <cmath>

namespace bench {
namespace {

Bytes allocate_matrix(Type type, std::int64_t rows, std::int64_t cols) {
  return Bytes(static_cast<std::size_t>(rows * cols) * facts(type).bytes);
}

template <class T>
void fill_operands(RoutineData& data) {
  const auto n = static_cast<std::size_t>(data.problem.n);
  const Routine routine = data.problem.routine;
  const bool is_triangular = routine == Routine::trmm || routine == Routine::trsm;
  for (const Bytes* array : {&data.a, &data.b}) {
    const bool is_a = array == &data.a;
    const std::span<T> elements = array->as<T>();
    in_parallel(elements.size(), 1 << 18, [&](std::size_t begin, std::size_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        double value = random_number(2 * index + is_a);
        // A dominant diagonal keeps a triangle well conditioned.
        if (is_a && is_triangular) value = index % (n + 1) == 0 ? 2 + value : value / static_cast<double>(n);
        double imaginary = is_complex<T> ? random_number(~index) : 0;
        if (!is_a && (routine == Routine::potrf || routine == Routine::eigh) && index % (n + 1) == 0) {
          if (routine == Routine::potrf) value += static_cast<double>(n * facts(data.problem.type).parts + 1);
          imaginary = 0;
        }
        elements[index] = from_complex<T>({value, imaginary});
      }
    });
  }
}

// One sampled equation: terms whose sum must equal `total`.
struct Equation {
  long double sum = 0;
  long double squares = 0;
  long double total = 0;

  void add(long double term) {
    sum += term;
    squares += term * term;
  }
};

template <class T>
Equation equation_at(const RoutineData& data, std::int64_t row, std::int64_t col) {
  const RoutineProblem& problem = data.problem;
  const auto at = [&](const Bytes& array, std::int64_t i, std::int64_t j) -> long double {
    return array.as<T>()[static_cast<std::size_t>(i + j * problem.n)];
  };
  const Routine routine = problem.routine;
  Equation equation{.total = at(routine == Routine::trsm ? data.b : data.c, row, col)};
  if (routine == Routine::axpy) {
    equation.add(at(data.a, row, 0));
    equation.add(at(data.b, row, 0));
    return equation;
  }
  for (std::int64_t term = 0; term < (routine >= Routine::trmm ? row + 1 : problem.n); ++term) {
    const bool is_mirrored = routine < Routine::gemv || routine == Routine::gemv_transposed ||
                             (routine == Routine::symm && term > row);
    const long double left = is_mirrored ? at(data.a, term, row) : at(data.a, row, term);
    const long double right = routine == Routine::syrk
                                  ? at(data.a, col, term)
                                  : at(routine == Routine::trsm ? data.c : data.b, term, col);
    equation.add(left * (routine == Routine::nrm2 ? left : right));
  }
  if (routine == Routine::nrm2) equation.total *= equation.total;
  return equation;
}

}  // namespace

std::string RoutineProblem::name() const {
  return fmt::format("{} {}", facts(type).name, name_of(routine, routine_names));
}

std::string RoutineProblem::size_text() const {
  return is_tall() ? fmt::format("{} x {}", m, n) : fmt::format("n = {}", n);
}

double RoutineProblem::work() const {
  const auto size = static_cast<double>(n);
  const double real_operations = facts(type).parts == 1 ? 1 : 4;
  const double lu_flops = real_operations * size * size * (static_cast<double>(m) - size / 3);
  if (routine == Routine::potrf) return lu_flops / 2;
  if (routine == Routine::getrf) return lu_flops;
  if (routine == Routine::geqrf) return 2 * lu_flops;
  if (routine == Routine::inverse) return 3 * lu_flops;
  // Nominal counts: the reduction, the merges with no deflation, and the back-transformation; or six
  // products.
  if (routine == Routine::eigh) return 7 * lu_flops;
  if (routine == Routine::svd) return 14 * lu_flops;
  if (routine == Routine::truncated_svd)
    return real_operations * 12 * size * static_cast<double>(m * (rank() + 10));
  if (is_level_3()) return (routine == Routine::symm ? 2 : 1) * size * size * size;
  const double passes = routine == Routine::axpy  ? 3
                        : routine == Routine::dot ? 2
                                                  : static_cast<double>(a_cols());
  return passes * size * static_cast<double>(facts(type).bytes);
}

RoutineData::RoutineData(const RoutineProblem& given)
    : problem(given),
      a(allocate_matrix(problem.type, problem.m, problem.a_cols())),
      b(allocate_matrix(problem.type, problem.m, problem.b_cols())),
      c(allocate_matrix(problem.type, problem.c_rows(), problem.c_cols())),
      tau(allocate_matrix(problem.type, problem.is_factorization() ? problem.n : 1, 1)),
      values(allocate_matrix(facts(problem.type).sum, std::max<std::int64_t>(problem.rank(), 1), 1)),
      v(allocate_matrix(problem.type, problem.routine >= Routine::svd ? problem.n * problem.rank() : 1, 1)),
      pivots(problem.has_pivots() ? static_cast<std::size_t>(problem.n) : 0) {
  with_standard_type(problem.type, [&]<class T>(T) { fill_operands<T>(*this); });
}

CheckResult RoutineData::check() const {
  if (problem.is_factorization()) return check_factors(*this);
  const double terms = problem.routine == Routine::axpy ? 2 : static_cast<double>(problem.n);
  const double limit = 8 * (std::sqrt(terms) + 1) * facts(problem.type).roundoff;
  const auto pick = [](std::uint64_t sample, std::int64_t extent) {
    return sample < 2 ? extent - 1
                      : static_cast<std::int64_t>(random_bits(sample) % static_cast<std::uint64_t>(extent));
  };
  CheckResult checked;
  for (std::uint64_t sample = 0; sample < (problem.c_rows() == 1 ? 1 : 256); ++sample) {
    std::int64_t row = pick(2 * sample, problem.c_rows());
    std::int64_t col = pick(2 * sample + 1, problem.b_cols());
    if (problem.routine == Routine::syrk && row < col) std::swap(row, col);
    const Equation equation = problem.type == Type::float32 ? equation_at<float>(*this, row, col)
                                                            : equation_at<double>(*this, row, col);
    const auto error = static_cast<double>(std::abs(equation.sum - equation.total) /
                                           std::max(std::sqrt(equation.squares), std::abs(equation.sum)));
    checked.relative_error = std::max(checked.relative_error, error);
    if (!(error <= limit))
      checked.fault =
          fmt::format("element ({}, {}) has a relative error of {:.3g}, and rounding explains {:.3g}", row,
                      col, error, limit);
  }
  return checked;
}

}  // namespace bench

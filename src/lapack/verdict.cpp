#include "lapack/verdict.hpp"

#include <cmath>

#include "blas/sweep.hpp"
#include "kernels/factor/factors.hpp"

namespace clquilt::detail {
namespace {

// See cl/factor/sines.cl.
View sines_of(const Composite& composite, const View& factors) {
  const std::int64_t size = factors.cols();
  View sines = composite.make_matrix(composite.device_near(factors), 1, size, composite.type());
  Call call(composite.stream(), composite.routine());
  run_sweep(call, {.type = composite.type(),
                   .operands = {{call.operand("a", factors.block(0, 0, size, size)), Mode::read},
                                {call.operand("a panel", sines), Mode::overwrite, Follows::cols}},
                   .launch =
                       [](DeviceLauncher& launcher, const Patch& patch) {
                         launch_sines(launcher, patch.blocks[0], patch.rect.cols.begin, patch.blocks[1]);
                       },
                   .keeps_columns_whole = true});
  return sines.row(0);
}

struct Finding {
  std::int64_t column = -1;
  bool is_finite = true;
};

Finding examine(Factorization kind, const HostValues& witnesses) {
  // No sine is below 1 / condition number, so a matrix of up to 0.1 / roundoff passes.
  const double least_sine = 8 * (needs_double(witnesses.block().type) ? 0x1p-53 : 0x1p-24);
  for (std::int64_t column = 0; column < witnesses.block().rows; ++column) {
    const std::complex<double> value = witnesses.get(column, 0);
    if (!std::isfinite(value.real()) || !std::isfinite(value.imag())) return {column, false};
    if (kind == Factorization::lu ? value == 0.0
                                  : value.real() <= (kind == Factorization::qr ? least_sine : 0))
      return {column};
  }
  return {};
}

}  // namespace

void check_marks(std::string_view routine, std::string_view name, const View& marks, const View& a) {
  const std::int64_t steps = std::min(a.rows(), a.cols());
  if (marks.rows() != steps) {
    reject("{}: {} has {} elements, but for a ({} x {}) it must have {}", routine, name, marks.rows(),
           a.rows(), a.cols(), steps);
  }
}

void check_pivots(const Composite& composite, const View& pivots, const View& output) {
  Call call(composite.stream(), composite.routine());
  const Operand column = call.operand("pivots", pivots);
  call.use(column, Mode::read);
  call.use(call.operand("b", output), Mode::update);
  const auto work = [&machine = call.engine().machine, column] {
    const std::int64_t rows = column.first.rows;
    const HostValues values(ElementType::int64, rows, 1);
    read_elements(machine, column, values);
    for (std::int64_t row = 0; row < rows; ++row) {
      const double pivot = values.get(row, 0).real();
      if (pivot < 0 || pivot >= static_cast<double>(rows))
        reject("pivots[{}] is {:.0f}, but the rows of a count from 0 to {}", row, pivot, rows - 1);
    }
  };
  call.engine().scheduler.submit(
      std::make_shared<SerialJob>(call.routine(), call.take_accesses(), composite.device_near(output), work),
      call.stream());
}

Verdict::Verdict(std::string_view routine, Factorization kind, const View* info, std::string_view line)
    : routine_(routine), kind_(kind), info_(info), line_(line) {
  if (info != nullptr && info->rows() != 1)
    reject("{}: info has {} elements, but must have 1", routine, info->rows());
}

void Verdict::run(Composite& composite, double flops, const View& factors,
                  const std::function<void()>& steps) const {
  const auto finding = std::make_shared<Finding>();
  const auto find = [&](const View& witnesses) {
    Call call(composite.stream(), routine_);
    const Operand column = call.operand("a", witnesses);
    const Operand result = call.operand("info", info().view);
    if (!column.empty()) call.use(column, Mode::read);
    // A failure anywhere in the factors must reach the caller, or info.
    if (!column.empty()) call.use(call.operand("a", factors), Mode::read);
    if (!result.empty()) call.use(result, Mode::overwrite);
    const auto work = [&machine = call.engine().machine, kind = kind_, column, result, finding] {
      if (!column.empty()) {
        const HostValues values(column.storage->shape().type, column.first.rows, 1);
        read_elements(machine, column, values);
        *finding = examine(kind, values);
      }
      if (!result.empty()) write_element(machine, static_cast<double>(finding->column + 1), result);
    };
    const auto job =
        std::make_shared<SerialJob>(routine_, call.take_accesses(), call.engine().device(0), work);
    Scheduler& scheduler = call.engine().scheduler;
    info_ != nullptr ? scheduler.submit(job, call.stream()) : scheduler.run(job, call.stream());
  };
  if (factors.rows() == 0 || factors.cols() == 0) return find({});
  composite.run(flops, [&] {
    steps();
    find(kind_ == Factorization::qr ? sines_of(composite, factors) : factors.diagonal());
  });
  if (info_ != nullptr || finding->column < 0) return;

  constexpr std::array<std::string_view, 3> causes{
      "a is not positive definite: the pivot of {} {} is not positive",
      "a is singular: the pivot of {} {} is 0",
      "a is rank-deficient: {} {} depends on those before it, to working precision"};
  const std::string_view cause = finding->is_finite ? causes.at(static_cast<std::size_t>(kind_))
                                                    : "{} {} comes to NaN or infinity, from a or by overflow";
  throw Error(ErrorKind::numerical,
              fmt::format("{}: {}", routine_, fmt::format(fmt::runtime(cause), line_, finding->column)), 0,
              finding->column);
}

}  // namespace clquilt::detail

#include "routines/factor/info.hpp"

#include "kernels/factor/factors.hpp"

namespace clquilt::detail {

void check_square(const Call& call, const Operand& a) {
  if (a.rows() != a.cols())
    reject("{}: a is {} x {}, but must be square", call.routine(), a.rows(), a.cols());
}

void check_one_per_step(const Call& call, const Operand& vector, const Operand& a) {
  const std::int64_t steps = std::min(a.rows(), a.cols());
  if (vector.rows() == steps) return;
  reject("{}: {} has {} elements, but for a ({} x {}) it must have {}", call.routine(), vector.name,
         vector.rows(), a.rows(), a.cols(), steps);
}

void check_pivots(Sequence& run, const Operand& pivots, const Operand& result) {
  run.on_host({updates(result), reads(pivots)}, [pivots](Machine& machine) {
    const HostValues values(ElementType::int64, pivots.rows(), 1);
    read_elements(machine, pivots, values);
    for (std::int64_t row = 0; row < pivots.rows(); ++row) {
      const double pivot = values.get(row, 0).real();
      if (pivot < 0 || pivot >= static_cast<double>(pivots.rows()))
        reject("pivots[{}] is {:.0f}, but the rows of a count from 0 to {}", row, pivot, pivots.rows() - 1);
    }
  });
}

void find_failure(Sequence& run, const Operand& values, std::optional<double> least, const Operand& result,
                  const Operand& info) {
  run.kernel({reads_once(values), overwrites(info), depends_on(result)},
             [least](Launcher& launcher, const Block& examined, const Block& written,
                     const Block& /*result*/) { launch_info(launcher, examined, least, written); });
}

Info::Info(Call& call, const View* info)
    : routine_(call.routine()),
      operand_(info != nullptr ? call.output("info", *info) : call.output_on_host("info", on_host_)) {
  if (info != nullptr) call.check_one_element(operand_);
}

void Info::throw_if_failed(std::string_view cause, std::string_view line) const {
  const std::int64_t column = failing_column();
  if (column < 0) return;
  if (on_host_.get(1, 0) == 0.0) cause = "a holds NaN or infinity, or its factorization overflows, at {} {}";
  throw Error(ErrorKind::numerical,
              fmt::format("{}: {}", routine_, fmt::format(fmt::runtime(cause), line, column)), 0, column);
}

}  // namespace clquilt::detail

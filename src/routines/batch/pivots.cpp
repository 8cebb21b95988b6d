#include "routines/batch/pivots.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t pivot_flags = 256;

void reject_first_wrong_pivot(Machine& machine, const Operand& pivots, std::int64_t first_member) {
  const HostValues values(ElementType::int64, pivots.rows(), pivots.cols());
  read_elements(machine, pivots, values);
  for (std::int64_t col = 0; col < pivots.cols(); ++col) {
    for (std::int64_t row = 0; row < pivots.rows(); ++row) {
      const double pivot = values.get(row, col).real();
      if (pivot >= 0 && pivot < static_cast<double>(pivots.rows())) continue;
      reject("pivots({}, {}) is {:.0f}, but the rows of a count from 0 to {}", row, first_member + col, pivot,
             pivots.rows() - 1);
    }
  }
}

}  // namespace

BatchView pivots_for(const Call& call, const View& pivots, const Operand& a) {
  const std::int64_t steps = std::min(a.rows(), a.cols());
  if (pivots.rows() == steps && pivots.cols() == a.count) return {pivots, a.count};
  reject("{}: pivots is {} x {}, but for a ({} matrices of {} x {}) it must be {} x {}", call.routine(),
         pivots.rows(), pivots.cols(), a.count, a.rows(), a.cols(), steps, a.count);
}

void check_member_pivots(Sequence& run, const Operand& batch, const Operand& b) {
  const Operand whole{
      .name = batch.name, .type = batch.type, .window = batch.around(batch.box()), .storage = batch.storage};
  for (const Rect& patch : run.patches({whole}, {.keeps_columns_whole = true})) {
    const Operand pivots = whole(patch);
    const bool is_on_host = run.is_on_host(pivots);
    const Workspace flags = run.host_workspace({.name = batch.name,
                                                .type = ElementType::int64,
                                                .window = {.rows = is_on_host ? 0 : pivot_flags, .cols = 1}});
    if (!is_on_host) {
      run.kernel({reads_once(pivots), overwrites(flags)},
                 [](Launcher& launcher, const Block& examined, const Block& written) {
                   launch_pivot_check(launcher, examined, written);
                 });
    }
    run.on_host({updates(b), reads(pivots), reads(flags)},
                [pivots, flags = Operand(flags), first = patch.cols.begin](Machine& machine) {
                  const HostValues values(ElementType::int64, flags.rows(), 1);
                  if (!flags.empty()) read_elements(machine, flags, values);
                  bool is_suspect = flags.empty();
                  for (std::int64_t row = 0; row < flags.rows(); ++row)
                    is_suspect |= values.get(row, 0) != 0.0;
                  if (is_suspect) reject_first_wrong_pivot(machine, pivots, first);
                });
  }
}

}  // namespace clquilt::detail

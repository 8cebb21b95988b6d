// dot, the norms and iamax. Each patch leaves a partial result, and those are combined in a fixed order.
#include <clquilt/level1.hpp>

#include "routines/blas.hpp"

namespace clquilt::detail {
namespace {

struct ReductionFacts {
  std::string_view routine;
  Reduction kind;
};

// In the order of Measure.
constexpr std::array<ReductionFacts, 9> reduction_facts{{{"dot", Reduction::products},
                                                         {"dotc", Reduction::products},
                                                         {"nrm2", Reduction::squares},
                                                         {"asum", Reduction::parts},
                                                         {"iamax", Reduction::largest_parts},
                                                         {"norm", Reduction::moduli},
                                                         {"norm", Reduction::moduli},
                                                         {"norm", Reduction::largest_modulus},
                                                         {"norm", Reduction::squares}}};

// Columns that span several patches are summed in this many sets, so that devices can work at once.
constexpr std::int64_t column_sum_sets = 8;

// The operand whose columns are reduced.
Operand as_reduced(Measure measure, const Operand& x) {
  if (measure == Measure::dotc) return x.conj();
  const bool is_row_major = x.window.down.row == 0 || x.rows() == 1;
  return measure == Measure::norm_infinity || (measure >= Measure::norm_max && is_row_major) ? x.t() : x;
}

void combine(Sequence& run, Reduction kind, const Operand& partials, ReductionOutput output,
             const Operand& to) {
  run.kernel({reads_once(partials), overwrites(to)},
             [=](Launcher& launcher, const Block& inputs, const Block& result) {
               launch_combine(launcher, kind, inputs, output, result);
             });
}

}  // namespace

void reduce(Sequence& run, Reduction kind, const Operand& x, const Operand& y, const Operand& result) {
  const auto reduce_patch = [&](const Rect& patch, ReductionOutput output, const Operand& to) {
    run.kernel({reads_once(x(patch)), reads_once(y(patch)),
                output == ReductionOutput::added_to_partials ? updates(to) : overwrites(to)},
               [kind, output, first_row = patch.rows.begin](Launcher& launcher, const Block& left,
                                                            const Block& right, const Block& written) {
                 launch_reduce(launcher, kind, left, right, first_row, output, written);
               });
  };
  const std::vector<Rect> patches =
      run.patches({x, y}, {.max_elements = max_reduced_elements, .max_cols = max_reduced_cols});
  if (patches.size() == 1) return reduce_patch(patches.front(), ReductionOutput::value, result);

  // The patches that make up one partial result: for the largest sum of a column, all that share their
  // columns.
  const std::int64_t stacked =
      kind == Reduction::moduli ? std::ranges::count(patches, patches.front().cols, &Rect::cols) : 1;
  const Workspace partials = run.workspace(x, real_type(x.type), partial_size, std::ssize(patches) / stacked);
  for (std::int64_t index = 0; index < partials.cols(); ++index) {
    const Operand partial = partials(all, {index, index + 1});
    const auto stack = patches.begin() + index * stacked;
    if (stacked == 1) {
      reduce_patch(*stack, ReductionOutput::partials, partial);
      continue;
    }
    const Workspace sums = run.workspace(x(*stack), partials.type, partial_size * stack->cols.size(),
                                         std::min(stacked, column_sum_sets));
    for (std::int64_t level = 0; level < stacked; ++level) {
      reduce_patch(stack[level],
                   level < sums.cols() ? ReductionOutput::partials : ReductionOutput::added_to_partials,
                   sums(all, Range{0, 1}.shifted(level % sums.cols())));
    }
    combine(run, kind, sums, ReductionOutput::partials, partial);
  }
  combine(run, kind == Reduction::moduli ? Reduction::largest_modulus : kind, partials,
          ReductionOutput::value, result);
}

std::complex<double> reduce(const Stream& stream, Measure measure, const View& x_view, const View* y_view,
                            const View* result_view) {
  const ReductionFacts facts = reduction_facts.at(static_cast<std::size_t>(measure));
  Call call(stream, facts.routine);
  const Operand x = as_reduced(measure, call.input(measure >= Measure::norm_one ? "a" : "x", x_view));
  const Operand y = y_view != nullptr ? call.input("y", *y_view) : Operand();
  if (y_view != nullptr && x.rows() != y.rows())
    reject("{}: x has {} elements, but y has {}", facts.routine, x.rows(), y.rows());

  const bool is_index = measure == Measure::iamax;
  const double if_empty = is_index ? -1 : 0;
  if (x.empty() && result_view == nullptr) return if_empty;
  const HostValues value(is_index            ? ElementType::int64
                         : y_view != nullptr ? sum_type(x.type)
                                             : real_type(x.type),
                         1, 1);
  const Operand result =
      result_view != nullptr ? call.output("result", *result_view) : call.output_on_host("result", value);
  call.check_one_element(result);
  call.run(x.type, 0, [&](Sequence& run) {
    if (!x.empty()) return reduce(run, facts.kind, x, y, result);
    run.on_host({overwrites(result)}, [=](Machine& machine) { write_element(machine, if_empty, result); });
  });
  return value.get(0, 0);
}

}  // namespace clquilt::detail

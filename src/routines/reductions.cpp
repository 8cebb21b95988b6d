// dot, the norms and iamax. The sums of magnitudes are expressions. In the others, each patch leaves a
// partial result, and those are combined in a fixed order.
#include <clquilt/level1.hpp>

#include "routines/blas.hpp"
#include "routines/expression/steps.hpp"

namespace clquilt::detail {
namespace {

// In the order of Measure.
constexpr std::array<std::string_view, 9> measure_names{"dot",  "dotc", "nrm2", "asum", "iamax",
                                                        "norm", "norm", "norm", "norm"};

// Bounds the workspace for the sums of the columns.
constexpr std::int64_t max_summed_cols = std::int64_t{1} << 22;

Term magnitude_of(const Term& x) { return Term::apply(Operator::abs, {x}); }

void measure_into(Sequence& run, Measure measure, const Operand& x, const Operand& y, const Operand& result) {
  const auto part = [&](Operator which) { return magnitude_of(Term::apply(which, {term_of(x)})); };
  // These kernels read down the columns.
  const Operand by_columns = x.window.down.row == 0 || x.rows() == 1 ? x.t() : x;
  switch (measure) {
    case Measure::dot:
      return reduce(run, Reduction::products, x, y, result);
    case Measure::dotc:
      return reduce(run, Reduction::products, x.conj(), y, result);
    case Measure::asum:
      return reduce(run, Reducer::sum, std::nullopt,
                    is_complex(x.type)
                        ? Term::apply(Operator::add, {part(Operator::real), part(Operator::imag)})
                        : magnitude_of(term_of(x)),
                    result);
    case Measure::nrm2:
      return reduce(run, Reduction::squares, x, {}, result);
    case Measure::iamax:
      return reduce(run, Reduction::largest_parts, x, {}, result);
    case Measure::norm_one:
      return one_norm(run, x, result);
    case Measure::norm_infinity:
      return one_norm(run, x.t(), result);
    case Measure::norm_max:
      return reduce(run, Reduction::largest_modulus, by_columns, {}, result);
    case Measure::norm_frobenius:
      return reduce(run, Reduction::squares, by_columns, {}, result);
  }
}

}  // namespace

void reduce(Sequence& run, Reduction kind, const Operand& x, const Operand& y, const Operand& result) {
  const auto reduce_patch = [&](const Rect& patch, const Operand& to) {
    run.kernel({reads_once(x(patch)), reads_once(y(patch)), overwrites(to)},
               [kind, first_row = patch.rows.begin](Launcher& launcher, const Block& left, const Block& right,
                                                    const Block& written) {
                 launch_reduce(launcher, kind, left, right, first_row, written);
               });
  };
  const std::vector<Rect> patches =
      run.patches({x, y}, {.max_elements = max_reduced_elements, .max_cols = max_reduced_cols});
  if (patches.size() == 1) return reduce_patch(patches.front(), result);
  const Workspace partials = run.workspace(x, real_type(x.type), partial_size, std::ssize(patches));
  for (std::int64_t index = 0; const Rect& patch : patches)
    reduce_patch(patch, partials(all, Range{0, 1}.shifted(index++)));
  run.kernel({reads_once(partials), overwrites(result)},
             [kind](Launcher& launcher, const Block& read, const Block& written) {
               launch_combine(launcher, kind, read, written);
             });
}

void one_norm(Sequence& outer, const Operand& a, const Operand& result) {
  const auto steps = [](Sequence& run, const Operand& x, const Operand& largest) {
    const bool is_cut = x.cols() > max_summed_cols;
    const Workspace sums =
        run.workspace(x, largest.type, is_cut ? ceil_div(x.cols(), max_summed_cols) : x.cols(), 1);
    if (!is_cut) reduce(run, Reducer::sum, Per::column, magnitude_of(term_of(x)), sums);
    for (std::int64_t index = 0; is_cut && index < sums.rows(); ++index)
      one_norm(run, x(all, Range{0, x.cols()}.part(index, max_summed_cols)),
               sums(Range{0, 1}.shifted(index)));
    reduce(run, Reducer::maximum, std::nullopt, term_of(sums), largest);
  };
  if (!outer.lies_on(a, outer.device_near(a))) return steps(outer, a, result);
  const Cost cost{.workspace_bytes = std::min(a.cols(), max_summed_cols) * size_of(result.type)};
  outer.group({reads_once(a), overwrites(result)}, cost, steps);
}

std::complex<double> reduce(const Stream& stream, Measure measure, const View& x_view, const View* y_view,
                            const View* result_view) {
  Call call(stream, measure_names.at(static_cast<std::size_t>(measure)));
  const Operand x = call.input(measure >= Measure::norm_one ? "a" : "x", x_view);
  const Operand y = y_view != nullptr ? call.input("y", *y_view) : Operand();
  if (y_view != nullptr && x.rows() != y.rows())
    reject("{}: x has {} elements, but y has {}", call.routine(), x.rows(), y.rows());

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
    if (!x.empty()) return measure_into(run, measure, x, y, result);
    run.on_host({overwrites(result)}, [=](Machine& machine) { write_element(machine, if_empty, result); });
  });
  return value.get(0, 0);
}

}  // namespace clquilt::detail

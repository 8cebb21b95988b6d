// Reduces an expression, as a whole or for each row or column. Each patch leaves partial results, and those
// are combined in a fixed tree.
#include "kernels/expression/launch.hpp"
#include "routines/expression/steps.hpp"
#include "routines/expression/tree.hpp"

namespace clquilt::detail {
namespace {

// In the order of Reducer.
constexpr std::array<std::string_view, 6> reducer_names{"sum",    "minimum", "maximum",
                                                        "argmin", "argmax",  "mean"};

// The most partial results that one step combines. Devices can work on that many at once.
constexpr std::int64_t tree_width = 8;

// Each is a batch of columns, or empty if it is not wanted.
struct Results {
  Operand values{};
  Operand indices{};
  std::int64_t divisor = 1;
};

// The indices that have a result each.
Range kept_range(const Box& box, std::optional<Per> per) {
  return !per ? Range{0, 1} : per == Per::row ? box.rows : box.cols;
}
Range kept_members(const Box& box, std::optional<Per> per) { return per ? box.batch : Range{0, 1}; }

std::int64_t terms_per_result(const Box& shape, std::optional<Per> per) {
  return !per ? shape.batch.size() * shape.rows.size() * shape.cols.size()
              : (per == Per::row ? shape.cols : shape.rows).size();
}

// The first rows of a matrix, as member 0 of a batch with this step.
Operand as_batch(const Operand& matrix, std::int64_t rows, Cell step, std::int64_t count) {
  Operand batch = matrix({0, rows}, all);
  batch.step = step;
  batch.count = count;
  return batch;
}

void reduce_box(Sequence& run, Reducer reducer, std::optional<Per> per, const BoundTerm& term, const Box& box,
                const Results& results) {
  std::vector<Use> uses;
  uses.reserve(term.inputs.size() + 2);
  for (const Operand& input : term.inputs) uses.push_back(BoundTerm::use_under(input, box));
  uses.insert(uses.end(), {overwrites(results.values), overwrites(results.indices)});
  run.kernel_on_members(uses, [=, formula = term.formula, divisor = results.divisor](
                                  Launcher& launcher, std::span<Members> members) {
    const std::size_t inputs = members.size() - 2;
    launch_reduction(launcher, {*formula, box, members.first(inputs)}, reducer, per,
                     {members[inputs], members[inputs + 1], divisor});
  });
}

// The boxes all have the same results. The workspace goes near `lead`.
void reduce_boxes(Sequence& run, Reducer reducer, std::optional<Per> per, const BoundTerm& term,
                  const Operand& lead, std::span<const Box> boxes, const Results& results) {
  if (boxes.size() == 1) return reduce_box(run, reducer, per, term, boxes.front(), results);
  const std::int64_t kept = kept_range(boxes.front(), per).size();
  const std::int64_t members = kept_members(boxes.front(), per).size();
  const std::vector<Range> branches =
      runs_of({0, std::ssize(boxes)}, ceil_div(std::ssize(boxes), tree_width));

  // Each branch leaves a column of partial results for each member.
  const ValueType type = term.formula->type();
  BoundTerm partials{std::make_shared<Formula>(formula_of_partials(type, reducer)),
                     {},
                     {{0, members}, {0, kept}, {0, std::ssize(branches)}}};
  std::vector<Workspace> workspaces;
  for (const ElementType stored : partials.formula->inputs) {
    workspaces.push_back(
        run.workspace(lead.under(boxes.front()), stored, kept * members, std::ssize(branches)));
    partials.inputs.push_back(as_batch(workspaces.back(), kept, {kept, 0}, members));
  }
  for (Range column{0, 1}; const Range branch : branches) {
    reduce_boxes(
        run, reducer, per, term, lead,
        boxes.subspan(static_cast<std::size_t>(branch.begin), static_cast<std::size_t>(branch.size())),
        {partials.inputs.front()(all, column),
         has_index(reducer) ? partials.inputs.back()(all, column) : Operand()});
    column = column.shifted(1);
  }
  reduce_box(run, reducer, Per::row, partials, partials.shape, results);
}

void reduce_bound(Sequence& run, Reducer reducer, std::optional<Per> per, BoundTerm term,
                  const Operand& out) {
  if (term.shape.volume() == 0) return evaluate(run, Term::number(out.type, 0), out);
  if (size_of(out.type) == 2) {
    const Workspace unrounded = run.workspace(out, ElementType::float32, out.rows(), out.cols());
    reduce_bound(run, reducer, per, std::move(term), unrounded);
    return evaluate(run, term_of(unrounded), out);
  }
  const std::vector<Workspace> copies = gather_crossed(run, term.inputs, term.shape);
  // The patches follow the largest input.
  std::vector<Operand> operands = term.inputs.empty() ? std::vector{Operand()} : term.inputs;
  std::iter_swap(operands.begin(), std::ranges::max_element(operands, {}, [](const Operand& each) {
                   return each.box().volume();
                 }));
  PatchLimits limits{.max_elements = term.formula->max_elements()};
  const auto is_here = [&, &device = run.device_near(operands.front())](const Operand& each) {
    return run.lies_on(each, device);
  };
  const bool is_one_patch = is_here(out) && std::ranges::all_of(operands, is_here) &&
                            term.shape.volume() <= static_cast<double>(limits.max_elements);
  // Otherwise the partial results of one step must fit a device too.
  const std::int64_t result_bytes =
      size_of(element_type_of(term.formula->type())) + (has_index(reducer) ? 8 : 0);
  if (per && !is_one_patch)
    (per == Per::row ? limits.max_rows : limits.max_cols) =
        std::max<std::int64_t>(2 * run.patch_bytes() / (tree_width * result_bytes), 1);
  std::vector<Box> boxes = run.boxes(operands, term.shape, limits);

  const auto results_of = [&](const Box& box) {
    return Box{kept_members(box, per), kept_range(box, per), {0, 1}};
  };
  std::ranges::stable_sort(boxes, {}, results_of);
  const Operand columns = as_batch(out(all, {0, 1}), out.rows(), {0, 1}, out.cols());
  for (auto first = boxes.begin(); first != boxes.end();) {
    const auto last = std::ranges::upper_bound(first, boxes.end(), results_of(*first), {}, results_of);
    Results results{.divisor = reducer == Reducer::mean ? terms_per_result(term.shape, per) : 1};
    (has_index(reducer) ? results.indices : results.values) = columns.under(results_of(*first));
    reduce_boxes(run, reducer, per, term, operands.front(), {first, last}, results);
    first = last;
  }
}

BoundTerm bind_with_index(Call* call, Reducer reducer, std::optional<Per> per, const Term& term) {
  if (term.node()->type == ValueType::condition) return bind_term(call, term.cast(ElementType::int64));
  if (!has_index(reducer)) return bind_term(call, term);
  const Term index = position_term(!per ? Affine{0, {1, term.rows(), term.rows() * term.cols()}}
                                        : Affine{0, {per == Per::column, per == Per::row, 0}});
  return bind_term(call, term, &index);
}

}  // namespace

void reduce(Sequence& run, Reducer reducer, std::optional<Per> per, const Term& term, const Operand& out) {
  reduce_bound(run, reducer, per, bind_with_index(nullptr, reducer, per, term), out);
}

void reduce(const Stream& stream, Reducer reducer, std::optional<Per> per, const Term& term,
            const View& out_view) {
  const std::string_view name = reducer_names.at(static_cast<std::size_t>(reducer));
  Call call(stream, name);
  const Operand out = call.output("out", out_view);
  BoundTerm bound = bind_with_index(&call, reducer, per, term);
  const Box& shape = bound.shape;
  const std::int64_t rows = kept_range(shape, per).size();
  const std::int64_t cols = kept_members(shape, per).size();
  if (!per) call.check_one_element(out);
  // An empty vector may have no column.
  if (out.rows() != rows || (out.cols() != cols && (rows > 0 || out.cols() + cols > 1))) {
    reject("{}: the expression is {}, so for a value per {} out must be {} x {}, but it is {} x {}", name,
           shape_text(shape), per == Per::row ? "row" : "column", rows, cols, out.rows(), out.cols());
  }
  if (reducer != Reducer::sum && shape.volume() == 0 && !out.empty())
    reject("{0}: the expression is {1}, and there is no {0} of no elements", name, shape_text(shape));
  call.run(bound.widest_type(), 0,
           [&](Sequence& run) { reduce_bound(run, reducer, per, std::move(bound), out); });
}

}  // namespace clquilt::detail

#include "kernels/expression/launch.hpp"

#include <algorithm>
#include <memory_resource>

#include "cl/expression/store_words.hpp"
#include "kernels/common/segments.hpp"
#include "kernels/expression/loops.hpp"

namespace clquilt::detail {
namespace {

constexpr std::string_view evaluate_name = "evaluate";
constexpr std::string_view reduce_name = "reduce_terms";

// One launch, but for its outputs.
struct Stage {
  const Formula& formula;
  Loops loops{};
  std::vector<Buffer*> buffers{};
  std::int64_t conjugated = 0;  // a bit for each input
  bool is_empty = false;
};

Affine affine_of(const Members& members) {
  const Block& block = members.first;
  return {block.offset,
          {block.rows > 1 ? block.row_stride : 0, block.cols > 1 ? block.col_stride : 0,
           members.count > 1 ? members.stride : 0}};
}

Stage first_stage(const FormulaPart& part, bool is_empty) {
  const auto& [members, rows, cols] = part.box;
  Stage stage{.formula = part.formula, .is_empty = is_empty};
  stage.loops.extents = {rows.size(), cols.size(), members.size()};
  stage.loops.layouts.reserve(part.inputs.size() + part.formula.positions.size() + 2);
  stage.buffers.reserve(part.inputs.size());
  for (const Members& input : part.inputs) {
    stage.conjugated |= std::int64_t{input.first.conjugated} << stage.buffers.size();
    stage.buffers.push_back(input.first.buffer);
    stage.loops.layouts.push_back(affine_of(input));
  }
  for (const auto& [offset, steps] : part.formula.positions)
    stage.loops.layouts.push_back(
        {offset + rows.begin * steps[0] + cols.begin * steps[1] + members.begin * steps[2], steps});
  return stage;
}

Arrangement arrange(const Launcher& launcher, Stage& stage, std::optional<std::size_t> axis) {
  const std::int64_t group = segment_group_size(launcher, axis ? reduce_name : evaluate_name);
  return group == 1 ? arrange_for_cpu(launcher.device(), stage.formula, stage.loops, axis)
                    : arrange_for_gpu(launcher.device(), group, stage.formula, stage.loops, axis);
}

Long4 argument_of(const Affine& layout) {
  return {layout.steps[0], layout.steps[1], layout.steps[2], layout.offset};
}

// The words, as source.hpp describes them. Returns their table, if they need one.
std::shared_ptr<Buffer> add_words(Launcher& launcher, const Stage& stage,
                                  std::pmr::vector<KernelArgument>& arguments) {
  const Formula& formula = stage.formula;
  const std::size_t layout_words = 4 * (formula.inputs.size() + formula.positions.size());
  const std::size_t count = layout_words + formula.words.size();
  auto table = count > max_argument_words ? launcher.scratch(8 * static_cast<std::int64_t>(count)) : nullptr;
  for (std::size_t first = 0; first < count; first += words_per_argument) {
    Long16 words{};
    for (std::size_t word = first; word < std::min(first + words_per_argument, count); ++word)
      words[word - first] = word < layout_words ? argument_of(stage.loops.layouts[word / 4])[word % 4]
                                                : formula.words[word - layout_words];
    if (first < max_argument_words) {
      arguments.emplace_back(words);
      continue;
    }
    launcher.run(launcher.kernel({"store_words", cl_source::expression_store_words, ""}, "store_words"),
                 {1, 1},
                 {words, static_cast<std::int64_t>((first - max_argument_words) / words_per_argument),
                  Writes{table.get()}});
  }
  if (table) arguments.emplace_back(Reads{table.get()});
  return table;
}

// `outputs` are the kernel's arguments after PARAMETERS.
void launch_stage(Launcher& launcher, const Stage& stage, const Arrangement& arrangement, bool conjugates,
                  std::int64_t divisor, std::initializer_list<KernelArgument> outputs) {
  const Variant& variant = arrangement.variant;
  Long16 plan = arrangement.plan;
  std::ranges::copy(stage.loops.extents, plan.begin());
  plan[3] = stage.conjugated;
  plan[4] = conjugates;
  plan[5] = divisor;
  if (stage.is_empty) plan[variant.group == 1 ? 2 : 7] = 0;  // no tasks

  // Allocating the list would take a good part of a small call's time.
  alignas(KernelArgument) std::array<std::byte, 16 * sizeof(KernelArgument)> room;
  std::pmr::monotonic_buffer_resource memory(room.data(), room.size());
  std::pmr::vector<KernelArgument> arguments(&memory);
  arguments.reserve(stage.buffers.size() + 11);
  arguments.emplace_back(plan);
  const auto table = add_words(launcher, stage, arguments);
  for (Buffer* const buffer : stage.buffers) arguments.emplace_back(Reads{buffer});
  arguments.insert(arguments.end(), outputs);
  const auto scratch = arrangement.scratch_bytes > 0 ? launcher.scratch(arrangement.scratch_bytes) : nullptr;
  if (variant.group == 1) arguments.emplace_back(Writes{scratch.get()});

  const DeviceProperties& device = launcher.device();
  launcher.run_generated(
      {.name = variant.reduces != 0 ? reduce_name : evaluate_name,
       .key = key_of(stage.formula, variant),
       .source = [&] { return source_of(stage.formula, variant); },
       .options = device.driver == Driver::nvidia ? "-cl-fp32-correctly-rounded-divide-sqrt" : ""},
      {segment_groups(device, variant.group, arrangement.tasks), variant.group}, arguments);
}

// The input with the most elements, or with none the first layout.
std::size_t largest_input(const Stage& stage) {
  const auto size = [&](const Affine& layout) {
    std::int64_t elements = 1;
    for (std::size_t axis = 0; axis < 3; ++axis)
      elements *= layout.steps[axis] != 0 ? stage.loops.extents[axis] : 1;
    return elements;
  };
  const auto inputs = std::span(stage.loops.layouts).first(stage.buffers.size());
  return static_cast<std::size_t>(std::ranges::max_element(inputs, {}, size) - inputs.begin());
}

// Of several, the contiguous axis if it is long, and else the longest. That leaves few results.
std::size_t axis_to_reduce(const Loops& loops) {
  const std::array<std::size_t, 3> axes{0, 1, 2};
  return std::ranges::max(axes, {}, [&](std::size_t axis) {
    return std::tuple(loops.is_reduced[axis], axis == 0 && loops.extents[0] >= 1024, loops.extents[axis]);
  });
}

// The stage's last two layouts are those of the outputs. A launch reduces one axis, and cuts a long one into
// parts. If that leaves more than the outputs take, it goes to scratch, which another stage reduces.
void reduce_stages(Launcher& launcher, Stage stage, Reducer reducer, const ReductionOutputs& outputs,
                   bool is_first) {
  Loops& loops = stage.loops;
  loops.follow(largest_input(stage));
  Arrangement arrangement = arrange(launcher, stage, axis_to_reduce(loops));
  const ValueType type = stage.formula.type();
  arrangement.variant.reduces = 1;
  arrangement.variant.reducer = reducer;
  arrangement.variant.output = element_type_of(type);

  Loops left{loops.extents, loops.is_reduced, {loops.layouts.end() - 2, loops.layouts.end()}};
  left.extents[arrangement.axis] = arrangement.parts;
  bool is_last = true;
  for (std::size_t axis = 0; axis < 3; ++axis)
    is_last = is_last && (!left.is_reduced[axis] || left.extents[axis] == 1);
  // The views that a call really has may need a second stage where these do not.
  if (stage.is_empty) is_last = !is_first;
  if (is_last) {
    return launch_stage(launcher, stage, arrangement, outputs.values.first.conjugated, outputs.divisor,
                        {argument_of(left.layouts[0]), argument_of(left.layouts[1]),
                         Writes{outputs.values.first.buffer}, Writes{outputs.indices.first.buffer}});
  }

  // The reduced axis comes last, so that neighbouring work-items write neighbouring results.
  Affine packed;
  for (std::int64_t step = 1;
       const std::size_t axis : {1 - arrangement.axis, std::size_t{2}, arrangement.axis})
    packed.steps[axis] = std::exchange(step, step * left.extents[axis]);
  const Formula partials = formula_of_partials(type, reducer);
  Stage next{.formula = partials, .loops = std::move(left), .is_empty = stage.is_empty};
  std::array<std::shared_ptr<Buffer>, 2> scratch;
  for (std::size_t index = 0; index < partials.inputs.size(); ++index) {
    if (!stage.is_empty)
      scratch[index] = launcher.scratch(next.loops.volume() * size_of(partials.inputs[index]));
    next.buffers.push_back(scratch[index].get());
    next.loops.layouts.insert(next.loops.layouts.begin(), packed);
  }
  launch_stage(
      launcher, stage, arrangement, false, 1,
      {argument_of(packed), argument_of(packed), Writes{scratch[0].get()}, Writes{scratch[1].get()}});
  reduce_stages(launcher, std::move(next), reducer, outputs, false);
}

}  // namespace

void launch_evaluate(Launcher& launcher, const FormulaPart& part, const Members& out) {
  Stage stage = first_stage(part, out.count == 0);
  Loops& loops = stage.loops;
  loops.layouts.push_back(affine_of(out));
  loops.follow(loops.layouts.size() - 1);
  Arrangement arrangement = arrange(launcher, stage, std::nullopt);
  arrangement.variant.output = out.first.type;
  launch_stage(launcher, stage, arrangement, out.first.conjugated, 1,
               {argument_of(loops.layouts.back()), Writes{out.first.buffer}});
}

void launch_reduction(Launcher& launcher, const FormulaPart& part, Reducer reducer, std::optional<Per> per,
                      const ReductionOutputs& outputs) {
  Stage stage = first_stage(part, outputs.values.count == 0);
  stage.loops.is_reduced = {per != Per::row, per != Per::column, !per};
  for (const Members* output : {&outputs.values, &outputs.indices}) {
    Affine& layout = stage.loops.layouts.emplace_back(affine_of(*output));
    if (per == Per::column) std::swap(layout.steps[0], layout.steps[1]);
  }
  reduce_stages(launcher, std::move(stage), reducer == Reducer::mean ? Reducer::sum : reducer, outputs, true);
}

}  // namespace clquilt::detail

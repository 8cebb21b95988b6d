// The launches depend on the size alone, so the host never waits. For that, deflation shortens only the
// secular equations, and the products keep their full size.
#include "routines/spectral/merge_tree.hpp"

#include <bit>

namespace clquilt::detail {
namespace {

// One kernel multiplies all nodes of a level, if they have up to this many indices.
constexpr std::int64_t largest_small_node = 64;

std::int64_t count_levels(std::int64_t size) {
  return std::max<std::int64_t>(
      static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(size - 1))), 1);
}

std::int64_t largest_node(std::int64_t size, std::int64_t depth) {
  return ceil_div(size, std::int64_t{1} << depth);
}

std::array<Range, 2> halves_of_node(Range node) {
  const std::int64_t middle = (node.begin + node.end) / 2;
  return {{{node.begin, middle}, {middle, node.end}}};
}

std::vector<Range> nodes_at(std::int64_t size, std::int64_t depth) {
  if (depth == 0) return {{0, size}};
  std::vector<Range> nodes;
  for (const Range parent : nodes_at(size, depth - 1))
    std::ranges::copy(halves_of_node(parent), std::back_inserter(nodes));
  return nodes;
}

Operand record_at(const Operand& records, std::int64_t depth) {
  return records(all, Range{0, records.cols()}.part(depth, merge_record_cols));
}

// From the leaves to the root.
void merge_values(Sequence& run, Condensed form, const Operand& records, const Operand& values,
                  const Operand& diagonal, const Operand& off_diagonal) {
  const Workspace state = run.workspace(records, records.type, records.rows(), merge_state_cols);
  const bool may_use_ptx =
      run.launcher().device().driver == Driver::nvidia && run.has_own_nvidia_gpu(records.type);
  const auto launch = [&](MergePhase phase, std::int64_t depth) {
    run.kernel({reads(diagonal), reads(off_diagonal), updates(state), updates(record_at(records, depth))},
               [=](Launcher& launcher, const auto&... blocks) {
                 launch_merge(launcher, form, phase, depth, {blocks...}, may_use_ptx);
               });
  };
  using enum MergePhase;
  launch(start, 0);
  for (std::int64_t depth = count_levels(records.rows()); depth-- > 0;) {
    for (const MergePhase phase : {sort, deflate, solve, weigh, finish}) launch(phase, depth);
  }
  copy(run, state({0, values.rows()}, {0, 1}), values);
}

// Some columns of a level.
struct LevelPart {
  Vectors vectors;
  std::int64_t depth;
  Range cols;
  Range nodes;          // the indices of the nodes that hold those columns
  std::int64_t widest;  // the columns of the level's widest part
};

// The level's slabs, or else its halves, which take half the workspace of the whole.
std::vector<LevelPart> parts_of_level(const Sequence& run, Vectors vectors, std::int64_t size,
                                      std::int64_t depth, const Operand& merged) {
  std::vector<Range> ranges = run.slabs(merged);
  if (ranges.empty()) ranges = {{0, size / 2}, {size / 2, merged.cols()}};
  const std::int64_t widest = std::ranges::max(ranges, {}, &Range::size).size();
  std::vector<LevelPart> parts;
  for (const Range cols : ranges) {
    Range covered = cols;
    for (const Range node : nodes_at(size, depth)) {
      if (node.intersect(cols).size() > 0)
        covered = {std::min(covered.begin, node.begin), std::max(covered.end, node.end)};
    }
    parts.push_back({vectors, depth, cols, covered, widest});
  }
  return parts;
}

void write_merge_matrices(Sequence& run, const LevelPart& level, const Operand& record, const Operand& halves,
                          const Operand& target) {
  for (const Rect& patch : run.patches({target}, {.keeps_columns_whole = true})) {
    run.kernel({overwrites(target(patch)), reads(record), reads(halves)},
               [level, first = level.cols.begin + patch.cols.begin](
                   Launcher& launcher, const Block& written, const Block& its_record, const Block& below) {
                 launch_merge_matrix(launcher, level.vectors, level.depth,
                                     {its_record, below, level.nodes.begin, written, first});
               });
  }
}

// The vectors of a level's nodes stand side by side, each from row 0 down. A node's are those of its halves,
// as a block diagonal, times the matrix of its merge. `halves` has the columns of the nodes, and `merged`
// those of the part.
void merge_vectors(Sequence& run, const LevelPart& level, const Operand& record, const Operand& halves,
                   const Operand& merged) {
  const std::int64_t size = record.rows();
  const std::int64_t rows = largest_node(size, level.depth);
  if (rows <= largest_small_node) return write_merge_matrices(run, level, record, halves, merged);
  // In a task, one size lets all levels and parts use the same scratch.
  const Workspace matrices =
      run.large_workspace(merged, merged.type, run.is_in_task() ? size : rows, level.widest);
  write_merge_matrices(run, level, record, {}, matrices({0, rows}, {0, merged.cols()}));
  for (const Range node : nodes_at(size, level.depth)) {
    const Range cols = node.shifted(-level.cols.begin);
    for (const Range half : halves_of_node(node)) {
      const Range own_rows = half.shifted(-node.begin);
      const Operand part = merged(own_rows, cols);
      run.multiply({.a = halves({0, part.rows()}, half.shifted(-level.nodes.begin)),
                    .b = matrices(own_rows, cols),
                    .c = part});
    }
  }
}

// Each device makes the merges' matrices for its own slabs.
void merge_level(Sequence& outer, Vectors vectors, std::int64_t depth, const Operand& its_record,
                 const Operand& all_halves, const Operand& all_merged) {
  const std::int64_t size = its_record.rows();
  if (depth == 0) outer.broadcast({all_halves}, all_merged);
  for (const LevelPart& level : parts_of_level(outer, vectors, size, depth, all_merged)) {
    const Range cols = level.cols;
    outer.group({overwrites(all_merged(all, cols)), reads(all_halves(all, level.nodes)), reads(its_record)},
                {product_flops(its_record.type, all_merged.rows(), cols.size(), all_halves.rows()),
                 size * level.widest * size_of(its_record.type)},
                [level](Sequence& run, const Operand& merged, const Operand& halves, const Operand& record) {
                  merge_vectors(run, level, record, halves, merged);
                });
  }
}

// A bidiagonal matrix has one index more than the target, whose row and column are left out.
void merge_all_levels(Sequence& run, Vectors vectors, const Operand& records, const Operand& target) {
  const std::int64_t size = records.rows();
  const double shared_flops = run.slabs(target).empty() ? 0 : MergeTree::flops(target.type, size);
  const auto make_space = [&](std::int64_t rows, std::int64_t cols) {
    const Workspace shared =
        shared_flops > 0 ? run.slab_workspace(target, {records.type, rows, cols}, shared_flops) : Workspace();
    return shared.empty() ? run.large_workspace(target, records.type, rows, cols) : shared;
  };
  const Workspace real_target = make_space(is_complex(target.type) ? target.rows() : 0, target.cols());
  // The levels take turns in these two. A spare column lets two slabs meet where the halves do.
  const Range indices = Range{0, size}.shifted(size % 2);
  const std::array spaces{make_space(largest_node(size, 2), indices.end),
                          make_space(largest_node(size, 1), indices.end)};
  const auto vectors_at = [&](std::int64_t depth) {
    if (depth == 0) return real_target.empty() ? target : real_target(all);
    return spaces[static_cast<std::size_t>(depth % 2)]({0, largest_node(size, depth)}, indices);
  };
  run.broadcast({records}, target);
  fill(run, vectors_at(count_levels(size)), 1);
  for (std::int64_t depth = count_levels(size); depth-- > 0;)
    merge_level(run, vectors, depth, record_at(records, depth), vectors_at(depth + 1), vectors_at(depth));
  if (!real_target.empty()) copy(run, real_target, target);
}

}  // namespace

MergeTree::MergeTree(Sequence& outer, Condensed form, const CondensedForm& matrix, const Operand& values) {
  const std::int64_t size = matrix.diagonal.rows() + (form == Condensed::bidiagonal ? 1 : 0);
  records_ = outer.workspace(matrix.diagonal, values.type, size, count_levels(size) * merge_record_cols);
  outer.on_one_device(
      {overwrites(records_), overwrites(values), reads_once(matrix.diagonal),
       reads_once(matrix.off_diagonal)},
      {0, 2 * size * merge_state_cols * size_of(values.type)},
      [form](Sequence& run, const auto&... operands) { merge_values(run, form, operands...); });
}

void MergeTree::form_vectors(Sequence& outer, Vectors vectors, const Operand& columns) const {
  const std::int64_t size = records_.rows();
  outer.group({overwrites(columns), reads(records_)},
              {flops(columns.type, size), static_cast<std::int64_t>(workspace_bytes(columns.type, size))},
              [vectors](Sequence& run, const Operand& target, const Operand& records) {
                merge_all_levels(run, vectors, records, target);
              });
}

double MergeTree::flops(ElementType type, std::int64_t size) {
  return product_flops(real_type(type), size, size, size) * 2 / 3;
}

double MergeTree::workspace_bytes(ElementType type, std::int64_t size) {
  return (is_complex(type) ? 2.25 : 1.25) * Box{{0, size_of(real_type(type))}, {0, size}, {0, size}}.volume();
}

}  // namespace clquilt::detail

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

void write_merge_matrices(Sequence& run, Vectors vectors, std::int64_t depth, const Operand& record,
                          const Operand& halves, const Operand& target) {
  for (const Rect& patch : run.patches({target}, {.keeps_columns_whole = true})) {
    run.kernel({overwrites(target(patch)), reads(record), reads(halves)},
               [=, first = patch.cols.begin](Launcher& launcher, const Block& written,
                                             const Block& its_record, const Block& below) {
                 launch_merge_matrix(launcher, vectors, depth, its_record, below, first, written);
               });
  }
}

// The vectors of a level's nodes stand side by side, each from row 0 down. A node's are those of its halves,
// as a block diagonal, times the matrix of its merge.
void merge_vectors(Sequence& outer, Vectors vectors, std::int64_t depth, const Operand& its_record,
                   const Operand& all_halves, const Operand& space, const Operand& all_merged) {
  const std::int64_t size = its_record.rows();
  const std::int64_t rows = largest_node(size, depth);
  if (rows <= largest_small_node)
    return write_merge_matrices(outer, vectors, depth, its_record, all_halves, all_merged);
  const Operand its_matrices = space({0, rows}, {0, all_merged.cols()});
  write_merge_matrices(outer, vectors, depth, its_record, {}, its_matrices);
  outer.group(
      {overwrites(all_merged), reads(all_halves), reads(its_matrices)},
      {product_flops(space.type, rows, size, rows / 2)},
      [=](Sequence& run, const Operand& merged, const Operand& halves, const Operand& matrices) {
        for (const Range node : nodes_at(size, depth)) {
          for (const Range half : halves_of_node(node)) {
            const Range own_rows = half.shifted(-node.begin);
            const Operand part = merged(own_rows, node);
            run.multiply({.a = halves({0, part.rows()}, half), .b = matrices(own_rows, node), .c = part});
          }
        }
      });
}

}  // namespace

MergeTree::MergeTree(Sequence& outer, Condensed form, const CondensedForm& matrix,
                     const Operand& all_values) {
  const std::int64_t size = matrix.diagonal.rows() + (form == Condensed::bidiagonal ? 1 : 0);
  records_ = outer.workspace(matrix.diagonal, all_values.type, size, count_levels(size) * merge_record_cols);
  outer.on_one_device({overwrites(records_), overwrites(all_values), reads_once(matrix.diagonal),
                       reads_once(matrix.off_diagonal)},
                      {0, 2 * size * merge_state_cols * size_of(all_values.type)},
                      [=](Sequence& run, const Operand& records, const Operand& values,
                          const Operand& diagonal, const Operand& off_diagonal) {
                        const Workspace state = run.workspace(records, records.type, size, merge_state_cols);
                        const auto launch = [&](MergePhase phase, std::int64_t depth) {
                          run.kernel({reads(diagonal), reads(off_diagonal), updates(state),
                                      updates(record_at(records, depth))},
                                     [=](Launcher& launcher, const auto&... blocks) {
                                       launch_merge(launcher, form, phase, depth, {blocks...});
                                     });
                        };
                        using enum MergePhase;
                        launch(start, 0);
                        for (std::int64_t depth = count_levels(size); depth-- > 0;) {
                          for (const MergePhase phase : {sort, deflate, solve, weigh, finish})
                            launch(phase, depth);
                        }
                        copy(run, state({0, values.rows()}, {0, 1}), values);
                      });
}

// A bidiagonal matrix has one index more than the target, whose row and column are left out.
void MergeTree::form_vectors(Sequence& outer, Vectors vectors, const Operand& columns) const {
  const std::int64_t size = records_.rows();
  outer.group({overwrites(columns), reads(records_)},
              {flops(columns.type, size), static_cast<std::int64_t>(workspace_bytes(columns.type, size))},
              [=](Sequence& run, const Operand& target, const Operand& records) {
                const auto make_space = [&](std::int64_t rows, std::int64_t cols) {
                  return run.large_workspace(target, records.type, rows, cols);
                };
                const Workspace real_target =
                    make_space(is_complex(target.type) ? target.rows() : 0, target.cols());
                const Workspace matrices = make_space(size > largest_small_node ? size : 0, size);
                // The levels take turns in these two.
                const std::array spaces{make_space(largest_node(size, 2), size),
                                        make_space(largest_node(size, 1), size)};
                const auto vectors_at = [&](std::int64_t depth) {
                  if (depth == 0) return real_target.empty() ? target : real_target(all);
                  return spaces[static_cast<std::size_t>(depth % 2)](Range{0, largest_node(size, depth)});
                };
                fill(run, vectors_at(count_levels(size)), 1);
                for (std::int64_t depth = count_levels(size); depth-- > 0;) {
                  merge_vectors(run, vectors, depth, record_at(records, depth), vectors_at(depth + 1),
                                matrices, vectors_at(depth));
                }
                if (!real_target.empty()) copy(run, real_target, target);
              });
}

double MergeTree::flops(ElementType type, std::int64_t size) {
  return product_flops(real_type(type), size, size, size) * 2 / 3;
}

double MergeTree::workspace_bytes(ElementType type, std::int64_t size) {
  return (is_complex(type) ? 2.75 : 1.75) * Box{{0, size_of(real_type(type))}, {0, size}, {0, size}}.volume();
}

}  // namespace clquilt::detail

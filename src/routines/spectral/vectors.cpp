#include "routines/spectral/vectors.hpp"

#include "routines/factor/reflectors.hpp"

namespace clquilt::detail {
namespace {

// columns = Q columns. The columns are independent, so each device takes its slabs from start to end.
void transform_back(Sequence& run, const ReflectorProduct& q, const Operand& columns) {
  if (q.tau.empty()) return;
  const Panels panels = panels_to_apply(run, q.vectors, columns);
  std::vector<Range> slabs = run.slabs(columns);
  if (slabs.empty()) slabs.push_back(all);
  run.broadcast({q.vectors, q.tau}, columns);
  for (const Range cols : slabs)
    apply_q(run, panels, Order::backwards, q.vectors, q.tau, columns({q.top, columns.rows()}, cols));
}

}  // namespace

void form_vectors(Sequence& run, const MergeTree& tree, Vectors vectors, const ReflectorProduct& q,
                  const Operand& target) {
  const Range top{0, q.top + q.tau.rows()};
  const Workspace shared = run.slab_workspace(target, {target.type, target.rows(), target.cols()},
                                              MergeTree::flops(target.type, top.end));
  const Operand columns = shared.empty() ? target : shared(all);
  tree.form_vectors(run, vectors, columns(top, top));
  extend_by_identity(run, columns, top.end);
  transform_back(run, q, columns);
  if (!shared.empty()) copy(run, shared, target);
}

void extend_by_identity(Sequence& run, const Operand& target, std::int64_t size) {
  const Range top{0, size};
  fill(run, target(after(top), top), 0);
  fill(run, target(all, after(top)), 0);
  fill(run, target(after(top), after(top)).diagonal(), 1);
}

}  // namespace clquilt::detail

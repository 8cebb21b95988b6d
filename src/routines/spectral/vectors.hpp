// From the vectors of a tridiagonal or bidiagonal matrix to those of the matrix that was reduced to it.
#pragma once

#include "routines/spectral/merge_tree.hpp"

namespace clquilt::detail {

// target = Q X, where X holds the tree's vectors, extended by the identity to the shape of the target.
void form_vectors(Sequence& run, const MergeTree& tree, Vectors vectors, const ReflectorProduct& q,
                  const Operand& target);

// Outside its first `size` rows and columns, the target becomes the identity.
void extend_by_identity(Sequence& run, const Operand& target, std::int64_t size);

}  // namespace clquilt::detail

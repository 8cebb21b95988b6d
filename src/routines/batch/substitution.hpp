// Solving with the factors of a batch, as a step of Sequence::by_members.
#pragma once

#include "execute/call.hpp"

namespace clquilt::detail {

inline bool suits_kernels(const Operand& a) {
  return a.rows() <= max_member_rows && a.cols() <= max_kernel_extent;
}

void solve_members(Sequence& run, const MemberSolve<Operand>& solve);

// For each member, with two triangles.
inline double solve_flops(const Operand& b) { return product_flops(b.type, b.rows(), b.cols(), b.rows()); }

}  // namespace clquilt::detail

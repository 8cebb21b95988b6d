// The LU factorization of a batch, as a step of Sequence::by_members.
#pragma once

#include "execute/call.hpp"

namespace clquilt::detail {

// See MemberInfo::throw_if_failed.
inline constexpr std::string_view singular_member = "is singular: the pivot of column {} is 0, or not finite";

// Leaves the P, L and U of `source` in the pivots and a, which may be the source. These are the rows and
// columns from `first` of their matrices.
void lu_of_members(Sequence& run, const Operand& source, const Operand& a, const Operand& pivots,
                   const Operand& info, std::int64_t first = 0);

}  // namespace clquilt::detail

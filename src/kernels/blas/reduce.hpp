// The reductions that an expression gives only more slowly, or not at all. A partial result is four reals:
// see cl/blas/partials.cl.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// `squares` gives the root of their sum, and `largest_parts` the index of the largest |real| + |imaginary|.
enum class Reduction { products, squares, largest_parts, largest_modulus };

inline constexpr std::int64_t partial_size = 4;
// The largest blocks that launch_reduce takes. They bound its scratch, and each work-item's rounding and
// loops.
inline constexpr std::int64_t max_reduced_elements = std::int64_t{1} << 28;
inline constexpr std::int64_t max_reduced_cols = std::int64_t{1} << 14;

// Row 0 of x has the index `first_row`, and only products take y. `to` is one element for the result, or a
// column for a partial result.
void launch_reduce(Launcher& launcher, Reduction kind, const Block& x, const Block& y, std::int64_t first_row,
                   const Block& to);
// Each column of `partials` holds one partial result.
void launch_combine(Launcher& launcher, Reduction kind, const Block& partials, const Block& to);

}  // namespace clquilt::detail

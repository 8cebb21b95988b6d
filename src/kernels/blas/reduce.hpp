// Reductions on one device. A partial result is four reals: see cl/blas/partials.cl.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// `moduli` is the largest of the columns' sums of moduli.
enum class Reduction { products, squares, parts, moduli, largest_parts, largest_modulus };

enum class ReductionOutput {
  partials,           // one partial result, or one for each column if the output has room for them
  added_to_partials,  // the same, added to those that are there
  value,              // the result, in the output's own type
};

inline constexpr std::int64_t partial_size = 4;
// The largest blocks that launch_reduce takes. They bound its scratch, and each work-item's rounding and
// loops.
inline constexpr std::int64_t max_reduced_elements = std::int64_t{1} << 28;
inline constexpr std::int64_t max_reduced_cols = std::int64_t{1} << 14;

// Row 0 of x has the index `first_row`. y is used only for products.
void launch_reduce(Launcher& launcher, Reduction kind, const Block& x, const Block& y, std::int64_t first_row,
                   ReductionOutput output, const Block& to);
// Each column of `partials` holds one partial result, or for `moduli` one for each column of a matrix.
void launch_combine(Launcher& launcher, Reduction kind, const Block& partials, ReductionOutput output,
                    const Block& to);

}  // namespace clquilt::detail

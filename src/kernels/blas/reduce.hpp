#pragma once

#include <array>
#include <vector>

#include "runtime/device_state.hpp"
#include "storage/transfers.hpp"

namespace clquilt::detail {

enum class Reduction { products, squares, parts, moduli, largest_parts, largest_modulus };

// The largest blocks that `reduce_on_device` takes. They bound its results, and each work-item's rounding and
// loops.
inline constexpr std::int64_t max_reduced_elements = std::int64_t{1} << 28;
inline constexpr std::int64_t max_reduced_cols = std::int64_t{1} << 14;

// What one segment of a column gives.
struct SegmentResult {
  std::int64_t row;  // its first, or that of its largest element
  std::int64_t col;
  std::complex<long double> value;
};

// Waits for the results, which come column by column. y is used only for products.
std::vector<SegmentResult> reduce_on_device(DeviceLauncher& launcher, Transfers& transfers, Reduction kind,
                                            const Block& x, const Block& y);

}  // namespace clquilt::detail

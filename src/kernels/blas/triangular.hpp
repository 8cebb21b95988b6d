#pragma once

#include <clquilt/triangle.hpp>

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// Every device takes a triangle of this many rows.
inline constexpr std::int64_t max_triangle_size = 128;
// The rows beyond which products serve the device better.
std::int64_t triangle_size(const DeviceProperties& device);

struct TriangularAction {
  bool solves;  // or else multiplies
  Uplo uplo;
  Diag diag;
};

// b = a b, or b = inverse(a) b.
void launch_triangular(Launcher& launcher, TriangularAction action, const Block& a, const Block& b);

}  // namespace clquilt::detail

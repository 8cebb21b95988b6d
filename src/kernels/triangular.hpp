#pragma once

#include <clquilt/triangle.hpp>

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

inline constexpr std::int64_t max_triangle_size = 32;

struct TriangularAction {
  bool solves;  // or else multiplies
  Uplo uplo;
  Diag diag;
};

// b = a b, or b = inverse(a) b.
void launch_triangular(Launcher& launcher, TriangularAction action, const Block& a, const Block& b);

}  // namespace clquilt::detail

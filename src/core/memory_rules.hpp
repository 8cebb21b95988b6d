// What the memory pools and the planner must agree on.
#pragma once

#include <cstdint>

namespace clquilt::detail {

// The part of a device's memory that tiles and replicas may take, unless the user sets a limit.
inline constexpr double workspace_fraction = 0.75;
// Beside its matrices, a device needs this much for the smallest tiles.
inline constexpr std::int64_t least_workspace = std::int64_t{256} << 10;

}  // namespace clquilt::detail

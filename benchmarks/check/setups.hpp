#pragma once

#include "check/call.hpp"

namespace bench {

struct Setups {
  /// Setup i, for each device i, computes on that device and keeps its operands there. The others follow.
  std::vector<Setup> list;
  std::vector<std::string> notes;  ///< The routes that these devices do not have.
};

/// Each selected device alone, then all together, with every kind of home and route.
Setups make_setups(clquilt::ContextOptions options);

}  // namespace bench

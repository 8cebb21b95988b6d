#pragma once

#include "check/call.hpp"

namespace bench {

struct Setups {
  std::vector<Setup>
      list;  ///< The first ones, one for each device in order, keep their operands on that device.
  std::vector<std::string> notes;  ///< The routes that these devices do not have.
};

/// Each selected device alone, then all together, with every kind of home and route.
Setups make_setups(clquilt::ContextOptions options);

}  // namespace bench

// The door through which every fallible call enters: it is counted, and may be failed.
#pragma once

#include "state.hpp"

namespace strict::layer {

struct Verdict {
  cl_int at_once = CL_SUCCESS;
  cl_int through_event = CL_SUCCESS;
};

Verdict judge(Call call, const char* function, const Site& site);

/// For calls that have no event: the status to return instead of making the call, or zero.
inline cl_int injected(Call call, const char* function, const Site& site = {}) {
  return judge(call, function, site).at_once;
}

inline bool is_lost(const Site& site) {
  const Lock lock;
  return site.context->lost;
}

}  // namespace strict::layer

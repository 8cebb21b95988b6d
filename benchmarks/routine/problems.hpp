#pragma once

#include "options.hpp"

namespace bench {

/// What the command line asks for, on a device of that kind. Throws if a problem exceeds the host's memory.
std::vector<RoutineProblem> list_routine_problems(const Options& options, clquilt::DeviceKind kind);

}  // namespace bench

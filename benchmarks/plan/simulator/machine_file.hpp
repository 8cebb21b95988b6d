// The JSON files that describe a machine. docs/planning.md gives the format.
#pragma once

#include "common/problem.hpp"
#include "plan/simulator/steps.hpp"

#include <string>
#include <string_view>

namespace bench {

/// A device's `workspace` is all of the memory that the library may use there, matrices included.
struct DescribedMachine {
  model::MachineModel machine;
  std::vector<bool> has_memory_limit;
};

/// With the rates for `type`. Throws, naming the field and what would do, if the text is malformed.
DescribedMachine parse_machine(std::string_view text, Type type);
DescribedMachine read_machine(const std::string& path, Type type);

}  // namespace bench

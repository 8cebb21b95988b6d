#pragma once

#include "plan/simulator/simulation.hpp"

namespace bench {

/// An SVG document with three rows for each device that has a share.
std::string draw_timeline(const model::MachineModel& machine, const Simulation& simulation,
                          std::string_view title);

}  // namespace bench

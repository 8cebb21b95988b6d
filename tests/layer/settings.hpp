// The settings in force: those of CLQUILT_STRICT and of every live `Provoke`, combined.
#pragma once

#include "state.hpp"

namespace strict::layer {

/// Ends the process if CLQUILT_STRICT holds an unknown word, as a typing slip would test nothing.
void read_environment();

/// `opencl_1_1` is also set for a device that really is that old.
Pose pose_of(const Lock&, const Device& device);
bool platforms_pose_as_1_1(const Lock&);
void report_too_new(const Lock&, const char* function);
/// Reports `function` if the platforms pose as 1.1.
void require_platform_1_2(const char* function);

Driver platforms_driver(const Lock&);
/// Whether a buffer takes memory on every device of its context.
bool allocates_everywhere(const Pose& pose);

bool includes(Work work, Call call);
std::optional<Slowdown> slowdown_of(const Lock&, const Site& site, Call call);
bool enqueues_block(const Lock&);

/// Whether the program's source or options contain one of the `texts` in force.
bool is_named_in(const Lock&, std::vector<std::string> Settings::*texts, const Program& program);
/// The limits on a program's kernels, with that of the device's pose.
KernelLimit limit_of(const Lock&, const Program& program, const Device& device);

}  // namespace strict::layer

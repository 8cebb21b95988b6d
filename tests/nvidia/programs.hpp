// The programs that the library builds on NVIDIA's GPUs, recorded from its launch code with no GPU at hand.
#pragma once

#include <vector>

#include "runtime/launcher.hpp"

struct NvidiaProgram {
  clquilt::detail::ProgramSpec spec;
  int compute_capability;
};

// Every variant that a range of problems reaches on an H100, an A100 and a GeForce.
std::vector<NvidiaProgram> record_nvidia_programs();

// A subset in which any two settings of a program that occur together still do. A setting is one build option
// or the compute capability.
std::vector<NvidiaProgram> covering_all_pairs(const std::vector<NvidiaProgram>& programs);

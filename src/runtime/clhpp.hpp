// OpenCL-CLHPP, for the files that query devices and build programs. It is slow to compile, so no header
// includes it.
#pragma once

#include "core/opencl.hpp"

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 110
// These settings change inline functions but not their names. A namespace of our own keeps the linker from
// mixing our copies with those of a program that uses other settings.
#define cl clquilt_clhpp
#include <CL/opencl.hpp>
#undef cl

namespace clquilt::detail {
namespace cl = ::clquilt_clhpp;
}

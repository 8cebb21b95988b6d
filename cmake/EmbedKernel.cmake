# Turns one OpenCL source into a C++ header, with the files that it includes pasted in.
#   cmake -DSOURCE=cl/copy.cl -DHEADER=generated/cl/copy.hpp -P EmbedKernel.cmake
# The header defines clquilt::detail::cl_source::copy.
get_filename_component(name "${SOURCE}" NAME_WE)
get_filename_component(folder "${SOURCE}" DIRECTORY)
file(READ "${SOURCE}" text)
while(text MATCHES "#include \"([a-z0-9_]+\\.cl)\"")
  set(directive "${CMAKE_MATCH_0}")
  file(READ "${folder}/${CMAKE_MATCH_1}" included)
  string(REPLACE "${directive}" "${included}" text "${text}")
endwhile()
file(WRITE "${HEADER}" "// Generated from cl/${name}.cl.
#pragma once

#include <string_view>

namespace clquilt::detail::cl_source {
inline constexpr std::string_view ${name} = R\"opencl(${text})opencl\";
}
")

# Turns one OpenCL source into a C++ header, with the files that it includes pasted in.
#   cmake -DROOT=cl -DNAME=blas/copy -DHEADER=generated/cl/blas/copy.hpp -P EmbedKernel.cmake
# The header defines clquilt::detail::cl_source::blas_copy. An #include names a path below ROOT.
string(MAKE_C_IDENTIFIER "${NAME}" identifier)
file(READ "${ROOT}/${NAME}.cl" text)
while(text MATCHES "#include \"([a-z0-9_/]+\\.cl)\"")
  set(directive "${CMAKE_MATCH_0}")
  file(READ "${ROOT}/${CMAKE_MATCH_1}" included)
  string(REPLACE "${directive}" "${included}" text "${text}")
endwhile()
file(WRITE "${HEADER}" "// Generated from cl/${NAME}.cl.
#pragma once

#include <string_view>

namespace clquilt::detail::cl_source {
inline constexpr std::string_view ${identifier} = R\"opencl(${text})opencl\";
}
")

# Turns one OpenCL source into a C++ header, with the files that it includes pasted in, each once.
#   cmake -DROOT=cl -DNAME=blas/copy -DHEADER=generated/cl/blas/copy.hpp -P EmbedKernel.cmake
# The header defines clquilt::detail::cl_source::blas_copy. An #include names a path below ROOT.
cmake_minimum_required(VERSION 3.22)
string(MAKE_C_IDENTIFIER "${NAME}" identifier)
file(READ "${ROOT}/${NAME}.cl" text)
while(text MATCHES "#include \"([a-z0-9_/]+\\.cl)\"")
    set(directive "${CMAKE_MATCH_0}")
  file(READ "${ROOT}/${CMAKE_MATCH_1}" included)
  if(CMAKE_MATCH_1 IN_LIST pasted)
    set(included "")
  endif()
  list(APPEND pasted "${CMAKE_MATCH_1}")
  string(FIND "${text}" "${directive}" start)
  string(LENGTH "${directive}" length)
  math(EXPR end "${start} + ${length}")
  string(SUBSTRING "${text}" 0 ${start} before)
  string(SUBSTRING "${text}" ${end} -1 after)
  set(text "${before}${included}${after}")

endwhile()
file(WRITE "${HEADER}" "// Generated from cl/${NAME}.cl.
#pragma once

#include <string_view>

namespace clquilt::detail::cl_source {
inline constexpr std::string_view ${identifier} = R\"opencl(${text})opencl\";
}
")

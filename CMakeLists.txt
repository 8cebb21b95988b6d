cmake_minimum_required(VERSION 3.22...3.30)
include(cmake/Version.cmake)
project(clquilt VERSION ${header_version} LANGUAGES CXX
        DESCRIPTION "Dense linear algebra on every OpenCL device of a machine at once")

include(GNUInstallDirs)

option(CLQUILT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(CLQUILT_BUILD_BENCHMARKS "Build clquilt-bench" ${PROJECT_IS_TOP_LEVEL})
option(CLQUILT_BUILD_PYTHON "Build the Python package" OFF)
option(CLQUILT_UNITY_BUILD "Compile each folder as one unit" ON)
option(CLQUILT_WARNINGS_AS_ERRORS "Fail the build on a compiler warning" OFF)

if(PROJECT_IS_TOP_LEVEL)
  option(BUILD_SHARED_LIBS "Build a shared library" ON)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
# Installed programs find the library beside them, wherever the prefix is moved.
file(RELATIVE_PATH library_from_programs "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN/${library_from_programs}")

find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_library(clquilt_warnings INTERFACE)
target_compile_options(clquilt_warnings INTERFACE -Wall -Wextra -Wconversion
                       $<$<BOOL:${CLQUILT_WARNINGS_AS_ERRORS}>:-Werror>)

include(cmake/Unity.cmake)
include(cmake/Library.cmake)
include(cmake/CInterface.cmake)
include(cmake/DropIn.cmake)
include(cmake/Install.cmake)

if(CLQUILT_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
if(CLQUILT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(CLQUILT_BUILD_PYTHON)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/Package.cmake)
endif()

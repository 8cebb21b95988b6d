# A user's project. It takes clquilt from CLQUILT_GIT_URL if that is set, and otherwise from where it is installed.
cmake_minimum_required(VERSION 3.22)
project(clquilt_user LANGUAGES CXX)
enable_testing()

if(CLQUILT_GIT_URL)
  set(flags_before "${CMAKE_BUILD_TYPE};${CMAKE_CXX_FLAGS};${BUILD_SHARED_LIBS}")
  include(FetchContent)
  FetchContent_Declare(clquilt GIT_REPOSITORY "${CLQUILT_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(clquilt)
  get_target_property(options clquilt INTERFACE_COMPILE_OPTIONS)
  if(TARGET clquilt_tests OR TARGET clquilt-bench OR options
     OR NOT flags_before STREQUAL "${CMAKE_BUILD_TYPE};${CMAKE_CXX_FLAGS};${BUILD_SHARED_LIBS}")
    message(FATAL_ERROR "As a subproject, clquilt must add no tests, benchmarks or flags")
  endif()
else()
  find_package(clquilt 0.1 REQUIRED)  # a request for an earlier release must still be met
endif()
find_package(doctest REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Boost CONFIG REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(multiply ../../examples/multiply.cpp)
target_link_libraries(multiply PRIVATE clquilt::clquilt)
add_test(NAME multiply COMMAND multiply)

add_executable(adapters main.cpp eigen_test.cpp ours_first_test.cpp theirs_first_test.cpp)
target_link_libraries(adapters PRIVATE clquilt::clquilt doctest::doctest OpenCL::OpenCL Boost::headers Eigen3::Eigen)
# The opposite of the library's own settings.
target_compile_definitions(adapters PRIVATE CL_TARGET_OPENCL_VERSION=300 CL_HPP_TARGET_OPENCL_VERSION=300
                           CL_HPP_MINIMUM_OPENCL_VERSION=200 CL_HPP_ENABLE_EXCEPTIONS)
add_test(NAME adapters COMMAND adapters)

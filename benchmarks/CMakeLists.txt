find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

# What tests/bench calls directly.
file(GLOB shared_sources CONFIGURE_DEPENDS common/*.cpp gemm/files/*.cpp plan/simulator/*.cpp)
add_library(clquilt_bench_host STATIC ${shared_sources})
target_include_directories(clquilt_bench_host PUBLIC . ../src)
target_link_libraries(clquilt_bench_host PUBLIC clquilt::clquilt fmt::fmt Threads::Threads
                      PRIVATE clquilt_planner clquilt_warnings nlohmann_json::nlohmann_json)

# Each command has a folder, whose command.hpp declares its entry point.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${shared_sources})
add_executable(clquilt-bench ${sources})
add_dependencies(clquilt-bench clquilt_blas)
target_compile_definitions(clquilt-bench PRIVATE CL_TARGET_OPENCL_VERSION=110 BENCH_LIBRARY_VERSION="${PROJECT_VERSION}")
target_link_libraries(clquilt-bench PRIVATE clquilt_bench_host clquilt_warnings CLI11::CLI11
                      nlohmann_json::nlohmann_json OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(clquilt-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Nothing in these two is timed, and optimising them would double the time that the program takes to build.
set_source_files_properties(gemm/json_report.cpp options.cpp PROPERTIES COMPILE_OPTIONS -O0)

clquilt_compile_by_folder(clquilt_bench_host common,gemm/files plan/simulator)
clquilt_compile_by_folder(clquilt-bench .,devices,latency,plan,routine,tune check batch,gemm,peers expression)

install(TARGETS clquilt-bench RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")

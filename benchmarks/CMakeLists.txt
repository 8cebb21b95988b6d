find_package(CLI11 2.1 REQUIRED)
find_package(fmt 9 REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)

# What works on host arrays alone, which tests/bench calls directly.
add_library(clquilt_bench_host STATIC check.cpp npy.cpp output_file.cpp problem.cpp svg.cpp user_files.cpp
  workload.cpp simulate/machine_file.cpp simulate/simulation.cpp simulate/steps.cpp simulate/timeline.cpp)
target_include_directories(clquilt_bench_host PUBLIC . ../src)
target_link_libraries(clquilt_bench_host PUBLIC clquilt::clquilt fmt::fmt Threads::Threads
                      PRIVATE clquilt_planner clquilt_warnings nlohmann_json::nlohmann_json)

add_executable(clquilt-bench
  chart.cpp gemm_command.cpp json_report.cpp latency.cpp library_contestant.cpp main.cpp measure.cpp options.cpp
  plan_command.cpp text_report.cpp tune_command.cpp peers/clblast.cpp peers/cublas.cpp peers/cublasxt.cpp
  peers/cuda.cpp peers/openblas.cpp peers/peers.cpp peers/shared_library.cpp routine_command.cpp
  routines/check_factors.cpp routines/nvidia_runners.cpp routines/routine.cpp routines/runners.cpp)
add_dependencies(clquilt-bench clquilt_blas)
target_compile_definitions(clquilt-bench PRIVATE CL_TARGET_OPENCL_VERSION=110)
target_link_libraries(clquilt-bench PRIVATE clquilt_bench_host clquilt_warnings CLI11::CLI11
                      nlohmann_json::nlohmann_json OpenCL::OpenCL ${CMAKE_DL_LIBS})
set_target_properties(clquilt-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# Nothing in these two is timed, and optimising them would double the time that the program takes to build.
set_source_files_properties(json_report.cpp options.cpp PROPERTIES COMPILE_OPTIONS -O0)

clquilt_compile_by_folder(clquilt_bench_host . simulate)
clquilt_compile_by_folder(clquilt-bench . peers routines)

install(TARGETS clquilt-bench RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")

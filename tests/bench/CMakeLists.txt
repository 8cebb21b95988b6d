if(NOT TARGET clquilt-bench)
  return()
endif()

find_package(doctest REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

add_library(clquilt_broken_openblas MODULE broken_openblas.cpp)
target_link_libraries(clquilt_broken_openblas PRIVATE clquilt_warnings)
set_target_properties(clquilt_broken_openblas PROPERTIES OUTPUT_NAME openblas SUFFIX .so.0
                      LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/broken")

add_library(clquilt_provocations MODULE provocations.cpp)
target_link_libraries(clquilt_provocations PRIVATE clquilt_strict_layer clquilt_warnings)

add_executable(clquilt_bench_tests main.cpp check_test.cpp npy_test.cpp product_check_test.cpp program_test.cpp
               simulate_test.cpp steps_test.cpp)
clquilt_compile_by_folder(clquilt_bench_tests .)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(clquilt_bench_tests PRIVATE clquilt_bench_host clquilt_warnings doctest::doctest
                      nlohmann_json::nlohmann_json)
target_compile_definitions(clquilt_bench_tests PRIVATE BENCH_PROGRAM="$<TARGET_FILE:clquilt-bench>"
                           MACHINES_FOLDER="${PROJECT_SOURCE_DIR}/machines"
                           PROVOCATIONS_LIBRARY="$<TARGET_FILE:clquilt_provocations>"
                           BROKEN_OPENBLAS_FOLDER="$<TARGET_FILE_DIR:clquilt_broken_openblas>")
# The work is in the code under test, so optimising the assertions would only slow the build.
target_compile_options(clquilt_bench_tests PRIVATE -O0)
add_dependencies(clquilt_bench_tests clquilt-bench clquilt_broken_openblas clquilt_provocations)

foreach(suite IN ITEMS check npy product-check program simulate steps)
  add_test(NAME bench.${suite} COMMAND clquilt_bench_tests --test-suite=${suite})
  set_tests_properties(bench.${suite} PROPERTIES ENVIRONMENT "${own_cache}")
endforeach()
# Two threads give two sub-devices on any machine.
set_property(TEST bench.check bench.steps APPEND PROPERTY ENVIRONMENT POCL_MAX_PTHREAD_COUNT=2)
set_property(TEST bench.check APPEND PROPERTY ENVIRONMENT ${strict_environment})

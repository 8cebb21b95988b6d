add_library(clquilt_strict_layer SHARED
  checks.cpp commands.cpp devices.cpp enqueue.cpp events.cpp faults.cpp gates.cpp loader.cpp objects.cpp
  pacer.cpp programs.cpp settings.cpp state.cpp)
target_compile_features(clquilt_strict_layer PUBLIC cxx_std_20)
target_include_directories(clquilt_strict_layer INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(clquilt_strict_layer PRIVATE OpenCL::OpenCL fmt::fmt Threads::Threads clquilt_warnings)
set_target_properties(clquilt_strict_layer PROPERTIES CXX_VISIBILITY_PRESET hidden)

clquilt_compile_by_folder(clquilt_strict_layer .)

add_library(one_at_a_time MODULE one_at_a_time.cpp)
target_link_libraries(one_at_a_time PRIVATE OpenCL::OpenCL Threads::Threads clquilt_warnings)

add_executable(layer_tests
  tests/faults.cpp tests/objects.cpp tests/ordering.cpp tests/poses.cpp tests/rig.cpp tests/timing.cpp)
target_link_libraries(layer_tests PRIVATE
  clquilt_strict_layer OpenCL::OpenCL doctest::doctest Threads::Threads clquilt_warnings)

target_compile_options(layer_tests PRIVATE -O0)
clquilt_compile_by_folder(layer_tests tests)
set_source_files_properties(tests/rig.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)  # it holds main

add_test(NAME layer COMMAND layer_tests)
add_test(NAME layer-environment COMMAND layer_tests --no-skip --test-case=CLQUILT_STRICT*)
# The test case itself passes, so a failing status can only come from the layer.
add_test(NAME layer-exit COMMAND sh -c "output=$(\"$0\" --no-skip --test-case=*untaken 2>&1) || echo \"failed: $output\""
                                 $<TARGET_FILE:layer_tests>)
set_tests_properties(layer-exit PROPERTIES PASS_REGULAR_EXPRESSION "failed: .*strict layer: live buffers")

set(environment ${strict_environment} "POCL_DEVICES=pthread pthread" POCL_MAX_PTHREAD_COUNT=2)
set_tests_properties(layer layer-exit PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment};CLQUILT_STRICT=")
set_tests_properties(layer-environment PROPERTIES ENVIRONMENT "${environment};CLQUILT_STRICT=gpu,opencl-1.1")

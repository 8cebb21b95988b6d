find_package(doctest REQUIRED)

# Some vendors install a loader of their own that ignores layers, so the one found at build time goes first.
get_filename_component(loader_folder "${OpenCL_LIBRARY}" DIRECTORY)
set(strict_environment "OPENCL_LAYERS=$<TARGET_FILE:clquilt_strict_layer>"
    "LD_LIBRARY_PATH=${loader_folder}:$ENV{LD_LIBRARY_PATH}" OCL_ICD_VENDORS=pocl.icd OCL_ICD_FILENAMES=)
# Keeps every test away from the tuning file of whoever runs it.
set(own_cache "CLQUILT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
add_subdirectory(layer)
add_subdirectory(bench)
add_subdirectory(dropin)

add_executable(clquilt_subject process/subject.cpp)
target_link_libraries(clquilt_subject PRIVATE clquilt::clquilt Threads::Threads clquilt_warnings)

file(GLOB sources CONFIGURE_DEPENDS support/*.cpp */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/(bench|dropin|package)/[^/]*$")
add_executable(clquilt_tests ${sources})
target_include_directories(clquilt_tests PRIVATE .)
target_link_libraries(clquilt_tests PRIVATE clquilt_objects clquilt_planner clquilt_strict_layer clquilt_warnings
                      doctest::doctest nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
target_compile_definitions(clquilt_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                           SUBJECT_PROGRAM="$<TARGET_FILE:clquilt_subject>")
add_dependencies(clquilt_tests clquilt_subject)
# Optimising the assertions would only slow the build. The host model is where the time goes.
target_compile_options(clquilt_tests PRIVATE -O0)
set_source_files_properties(support/model.cpp support/oracle.cpp support/systems.cpp PROPERTIES COMPILE_OPTIONS -O2)
clquilt_compile_by_folder(clquilt_tests library provoked pure)

# One run of some suites on some devices. Its label says who runs it: see docs/reliability.md.
function(add_run name label)
  cmake_parse_arguments(PARSE_ARGV 2 run "STRICT" "SUITES;CASES" "ENV")
  add_test(NAME ${name} COMMAND clquilt_tests --test-suite=${run_SUITES} $<$<BOOL:${run_CASES}>:--test-case=${run_CASES}>
           COMMAND_EXPAND_LISTS)
  # Three threads give three sub-devices on any machine. PoCL's handler would hide a division by zero.
  set(variables POCL_MAX_PTHREAD_COUNT=3 POCL_SIGFPE_HANDLER=0 "${own_cache}" ${run_ENV})
  if(run_STRICT)
    list(APPEND variables ${strict_environment})
  endif()
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${variables}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

set(isolated CLQUILT_ISOLATE=1)
set(light CLQUILT_TEST_LIGHT=1)

add_run(pure quick SUITES pure)
add_run(one-device quick SUITES library ENV CLQUILT_DEVICES=pocl)
add_run(two-devices quick SUITES library,threads ENV CLQUILT_DEVICES=pocl/2)
add_run(two-contexts quick SUITES library STRICT ENV CLQUILT_DEVICES=pocl/2 ${isolated})
add_run(three-devices quick SUITES library,threads STRICT ENV CLQUILT_DEVICES=pocl/3)
add_run(three-contexts quick SUITES library ENV CLQUILT_DEVICES=pocl/3 ${isolated})
add_run(provoked quick SUITES provoked STRICT ENV CLQUILT_DEVICES=pocl)
add_run(twins quick SUITES twins STRICT ENV "POCL_DEVICES=pthread pthread")
add_run(light-sweep quick SUITES sweep STRICT ENV ${light} CLQUILT_LOG=off)
add_run(process quick SUITES process ENV CLQUILT_DEVICES=pocl/2)

add_run(sweep heavy SUITES sweep STRICT ENV CLQUILT_LOG=off)
add_run(large heavy SUITES large ENV CLQUILT_DEVICES=pocl)
add_run(posing-as-gpus heavy SUITES library STRICT ENV CLQUILT_DEVICES=0,0 CLQUILT_STRICT=gpu)
add_run(posing-as-1.1 heavy SUITES library STRICT
        ENV CLQUILT_DEVICES=all "POCL_DEVICES=pthread pthread" CLQUILT_STRICT=opencl-1.1)
add_run(blocking-enqueues heavy SUITES library,threads STRICT ENV CLQUILT_DEVICES=pocl/2 CLQUILT_STRICT=blocking)
add_run(clover heavy SUITES library,threads
        ENV LP_CL=1 CLQUILT_TEST_NEEDS=clover CLQUILT_DEVICES=clover,pocl CLQUILT_ROUTE=migrate ${light})

# Two PoCL-Remote daemons in a network namespace.
add_test(NAME remote COMMAND "${PROJECT_SOURCE_DIR}/scripts/remote" $<TARGET_FILE:clquilt_tests> --test-suite=library)
set_tests_properties(remote PROPERTIES LABELS heavy SKIP_RETURN_CODE 77 TIMEOUT 600
                     ENVIRONMENT "CLQUILT_BUILD_DIR=${PROJECT_BINARY_DIR};CLQUILT_DEVICES=all;${own_cache};${light}")

set(gpu CLQUILT_TEST_NEEDS=gpu)
add_run(gpu gpu SUITES library,threads,large ENV ${gpu} CLQUILT_DEVICES=0)
add_run(gpu-twice gpu SUITES library,threads ENV ${gpu} CLQUILT_DEVICES=0,0)
add_run(gpu-with-pocl gpu SUITES library,threads ENV ${gpu} CLQUILT_DEVICES=0,pocl)
add_run(gpu-portable gpu SUITES library CASES kernels:* ENV ${gpu} CLQUILT_DEVICES=0 CLQUILT_KERNELS=portable)

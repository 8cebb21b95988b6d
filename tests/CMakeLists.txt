find_package(doctest REQUIRED)

# Some vendors install a loader of their own that ignores layers, so the one found at build time goes first.
get_filename_component(loader_folder "${OpenCL_LIBRARY}" DIRECTORY)
set(strict_layer "OPENCL_LAYERS=$<TARGET_FILE:clquilt_strict_layer>"
    "LD_LIBRARY_PATH=${loader_folder}:$ENV{LD_LIBRARY_PATH}")
set(strict_environment ${strict_layer} OCL_ICD_VENDORS=pocl.icd OCL_ICD_FILENAMES=)
# Keeps every test away from the tuning file of whoever runs it.
set(own_cache "CLQUILT_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/cache")
add_subdirectory(layer)
add_subdirectory(bench)
add_subdirectory(c)
add_subdirectory(dropin)
add_subdirectory(manual)

add_executable(clquilt_subject process/subject.cpp)
target_link_libraries(clquilt_subject PRIVATE clquilt::clquilt Threads::Threads clquilt_warnings)

# The host model is where the tests' time goes, so it is optimised in any build.
file(GLOB sources CONFIGURE_DEPENDS support/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(clquilt_test_support OBJECT ${sources})
target_include_directories(clquilt_test_support PUBLIC .)
target_link_libraries(clquilt_test_support PUBLIC clquilt_objects clquilt_warnings doctest::doctest ${CMAKE_DL_LIBS})
target_compile_definitions(clquilt_test_support PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(clquilt_test_support PRIVATE -O2)
clquilt_compile_by_folder(clquilt_test_support support)

file(GLOB sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER sources EXCLUDE REGEX "/(bench|dropin|package)/[^/]*$")
add_executable(clquilt_tests support/main.cpp nvidia/programs.cpp ${sources})
target_link_libraries(clquilt_tests PRIVATE clquilt_test_support clquilt_objects clquilt_c_objects clquilt_planner
                      clquilt_strict_layer nlohmann_json::nlohmann_json)
target_compile_definitions(clquilt_tests PRIVATE SUBJECT_PROGRAM="$<TARGET_FILE:clquilt_subject>"
                           SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(clquilt_tests clquilt_subject)
# Optimising the assertions would only slow the build.
target_compile_options(clquilt_tests PRIVATE -O0)
clquilt_compile_by_folder(clquilt_tests expression library emulation nvidia,process provoked pure)
set_source_files_properties(support/main.cpp process/subject.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# One run of some suites on some devices. Its label says who runs it: see docs/reliability.md.
#   STRICT   runs under the strict layer
#   THREADS  PoCL's threads, 3 unless given, which its sub-devices share out
#   FILTERS  doctest's options that choose among the suites' cases
function(add_run name label)
  cmake_parse_arguments(PARSE_ARGV 2 run "STRICT" "SUITES;THREADS" "FILTERS;ENV")
  add_test(NAME ${name} COMMAND clquilt_tests --test-suite=${run_SUITES} ${run_FILTERS})
  if(NOT run_THREADS)
    set(run_THREADS 3)
  endif()
  # PoCL's handler would hide a division by zero.
  set(variables POCL_MAX_PTHREAD_COUNT=${run_THREADS} POCL_SIGFPE_HANDLER=0 "${own_cache}" ${run_ENV})
  if(run_STRICT)
    list(APPEND variables ${strict_environment})
  endif()
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${variables}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

set(isolated CLQUILT_ISOLATE=1)
set(light CLQUILT_TEST_LIGHT=1)

# The topology suite: the cases of `library` in float alone, less those that only try one device's kernels.
string(JOIN , left_out "*<double>" "*<std::complex<*" "*<cq::half>" "*<cq::bfloat16>"
       "kernels: a product is exact on each side*" "kernels: every orientation*" "kernels: long*"
       "a product of many blocks*" "the pivots of a tall matrix*" "*every kind of matrix*" "tf32 *"
       "members are right on each side*" "trsm on batches takes*"
       "kernels: each real function*" "kernels: integers are*" "normal values have*" "reductions keep infinities*")
set(topology FILTERS "--test-case-exclude=${left_out}")

# PoCL compiles each kernel again for each count of compute units. So the runs that take every type all have devices
# of three units, and share their kernels through PoCL's cache.
add_run(numerics quick SUITES library STRICT THREADS 6 ENV CLQUILT_DEVICES=pocl/2)

add_run(pure quick SUITES pure)
add_run(one-device quick SUITES library ${topology} ENV CLQUILT_DEVICES=pocl)
add_run(two-devices quick SUITES library,threads ${topology} ENV CLQUILT_DEVICES=pocl/2)
add_run(two-contexts quick SUITES library ${topology} STRICT ENV CLQUILT_DEVICES=pocl/2 ${isolated})
add_run(three-devices quick SUITES library,threads ${topology} STRICT ENV CLQUILT_DEVICES=pocl/3)
add_run(three-contexts quick SUITES library ${topology} ENV CLQUILT_DEVICES=pocl/3 ${isolated})
add_run(emulation quick SUITES emulation STRICT THREADS 6 ENV CLQUILT_DEVICES=pocl/2 CLQUILT_EMULATE=always)
add_run(provoked quick SUITES provoked STRICT ENV CLQUILT_DEVICES=pocl)
add_run(twins quick SUITES twins STRICT ENV "POCL_DEVICES=pthread pthread")
add_run(light-sweep quick SUITES sweep STRICT ENV ${light} CLQUILT_LOG=off)
add_run(process quick SUITES process ENV CLQUILT_DEVICES=pocl/2)

add_run(sweep heavy SUITES sweep STRICT ENV CLQUILT_LOG=off)
add_run(refusals heavy SUITES refusals STRICT ENV CLQUILT_DEVICES=pocl)
add_run(large heavy SUITES large ENV CLQUILT_DEVICES=pocl)
add_run(blocking-enqueues heavy SUITES library,threads ${topology} STRICT
        ENV CLQUILT_DEVICES=pocl/2 CLQUILT_STRICT=blocking)

# A device that poses as OpenCL 1.1 gets the portable GEMM kernels, and PoCL's usual ones for the other routines.
set(as_opencl_1_1 STRICT ENV CLQUILT_DEVICES=all "POCL_DEVICES=pthread pthread" CLQUILT_STRICT=opencl-1.1)
add_run(posing-as-1.1 heavy SUITES library ${topology} ${as_opencl_1_1})
add_run(posing-as-1.1-gemm heavy SUITES library FILTERS --source-file=*/gemm_test.cpp ${as_opencl_1_1})

# These three have other kernels or another compiler for every routine, so they take the whole suite.
add_run(posing-as-gpus heavy SUITES library STRICT ENV CLQUILT_DEVICES=0,0 CLQUILT_STRICT=gpu)
add_run(clover heavy SUITES library,threads
        ENV LP_CL=1 CLQUILT_TEST_NEEDS=clover CLQUILT_DEVICES=clover,pocl CLQUILT_ROUTE=migrate ${light})
# Rusticl has no double, so this leaves out the cases that need it on every device.
string(JOIN , need_double "*double>*" "random programs*" "plan_gemm names*" "a second product moves no input*")
add_run(rusticl heavy SUITES library FILTERS "--test-case-exclude=${need_double}"
        ENV RUSTICL_ENABLE=llvmpipe CLQUILT_TEST_NEEDS=rusticl CLQUILT_DEVICES=rusticl,pocl ${light})
# Two PoCL-Remote daemons in a network namespace.
add_test(NAME remote COMMAND "${PROJECT_SOURCE_DIR}/scripts/remote" $<TARGET_FILE:clquilt_tests> --test-suite=library
                             "--test-case-exclude=${left_out}")
set_tests_properties(remote PROPERTIES LABELS heavy SKIP_RETURN_CODE 77 TIMEOUT 600
                     ENVIRONMENT "CLQUILT_BUILD_DIR=${PROJECT_BINARY_DIR};CLQUILT_DEVICES=all;${own_cache};${light}")

set(ptx_folder "${CMAKE_CURRENT_BINARY_DIR}/ptx")
add_test(NAME nvidia.clang COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/nvidia/check" clang "${ptx_folder}"
                                   $<TARGET_FILE:clquilt_tests>)
add_test(NAME nvidia.ptxas COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/nvidia/check" ptxas "${ptx_folder}")
set_tests_properties(nvidia.clang PROPERTIES LABELS heavy SKIP_RETURN_CODE 77 FIXTURES_SETUP ptx)
set_tests_properties(nvidia.ptxas PROPERTIES LABELS heavy SKIP_RETURN_CODE 77 FIXTURES_REQUIRED ptx)

add_test(NAME includes.self-test COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/includes/self-test")
add_test(NAME messages COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/messages/check" "${CMAKE_CXX_COMPILER}")
set_tests_properties(includes.self-test messages PROPERTIES LABELS quick)

# The driver compiles each process's kernels on one core. So the GPU's numerics are cut into runs that can go side
# by side, each with the cases of some types.
set(gpu CLQUILT_TEST_NEEDS=gpu)
set(gpu_alone ENV ${gpu} CLQUILT_DEVICES=0)
set(names float double complex-float complex-double 16-bit)
set(patterns "*<float>" "*<double>" "*<std::complex<float>>" "*<std::complex<double>>" "*<cq::*>")
foreach(name pattern IN ZIP_LISTS names patterns)
  add_run(gpu-${name} gpu SUITES library,threads,large FILTERS "--test-case=${pattern}" ${gpu_alone})
endforeach()
list(JOIN patterns , patterns)
add_run(gpu gpu SUITES library,threads,large FILTERS "--test-case-exclude=${patterns}" ${gpu_alone})
add_run(gpu-memory gpu SUITES gpu-memory ${gpu_alone})
set_tests_properties(gpu-memory PROPERTIES RUN_SERIAL ON SKIP_REGULAR_EXPRESSION SKIPPED) # it fills the GPU
set(strict_nvidia ${gpu_alone} ${strict_layer} OCL_ICD_VENDORS=libnvidia-opencl.so.1)
add_run(gpu-refusals gpu SUITES gpu-refusals ${strict_nvidia})
add_run(gpu-twice gpu SUITES library,threads ${topology} ENV ${gpu} CLQUILT_DEVICES=0,0)
add_run(gpu-with-pocl gpu SUITES library,threads ${topology} ENV ${gpu} CLQUILT_DEVICES=0,pocl)
add_run(gpu-emulation gpu SUITES emulation ${gpu_alone} CLQUILT_EMULATE=always)
add_run(gpu-emulation-large gpu SUITES gpu-emulation ${gpu_alone} CLQUILT_EMULATE=always)
# The kernels of other NVIDIA cards, with no more local memory than those have.
foreach(capability 80 86 120)
  add_run(gpu-as-sm-${capability} gpu SUITES library FILTERS "--test-case=kernels:*,tf32 *"
          --source-file=*/gemm_test.cpp,*/tf32_test.cpp,*/lapack_test.cpp --test-case-exclude=*complex*
          ${strict_nvidia} CLQUILT_STRICT=sm-${capability})
  add_run(gpu-emulation-as-sm-${capability} gpu SUITES emulation
          ${strict_nvidia} CLQUILT_STRICT=sm-${capability} CLQUILT_EMULATE=always)
endforeach()
set(gpu_portable ${gpu_alone} CLQUILT_KERNELS=portable)
add_run(gpu-portable gpu SUITES library FILTERS --test-case=kernels:* --test-case-exclude=*complex* ${gpu_portable})
add_run(gpu-portable-large gpu SUITES large FILTERS "--test-case=eigh and svd*<double>" ${gpu_portable})
add_run(gpu-portable-complex gpu SUITES library FILTERS --test-case=kernels:*complex* ${gpu_portable})

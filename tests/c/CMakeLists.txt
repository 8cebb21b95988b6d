# A C99 program on the library as it is shipped.
enable_language(C)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(clquilt_c_tests ${sources})
set_target_properties(clquilt_c_tests PROPERTIES C_STANDARD 99 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
target_compile_options(clquilt_c_tests PRIVATE -pedantic -Wstrict-prototypes)
target_link_libraries(clquilt_c_tests PRIVATE clquilt::c clquilt_warnings OpenCL::OpenCL Threads::Threads m)

# Its devices are those of the run `numerics`, so the two share PoCL's compiled kernels.
add_test(NAME c COMMAND clquilt_c_tests)
set_tests_properties(c PROPERTIES LABELS quick TIMEOUT 600
                     ENVIRONMENT "${own_cache};POCL_MAX_PTHREAD_COUNT=6;OCL_ICD_VENDORS=pocl.icd;CLQUILT_DEVICES=pocl/2")

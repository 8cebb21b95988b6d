add_executable(clquilt_dropin_tests dropin_test.cpp)
target_link_libraries(clquilt_dropin_tests PRIVATE clquilt::blas clquilt_strict_layer clquilt_warnings doctest::doctest
                      Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(clquilt_dropin_tests PRIVATE -O0)

set(variables "${own_cache}" POCL_MAX_PTHREAD_COUNT=2 OPENBLAS_NUM_THREADS=1 CLQUILT_BLAS_MIN_SIZE=16)
foreach(suite IN ITEMS alone beside)
  add_test(NAME dropin.${suite} COMMAND clquilt_dropin_tests --test-suite=${suite})
  set_tests_properties(dropin.${suite} PROPERTIES LABELS quick TIMEOUT 600
                       ENVIRONMENT "${variables};${strict_environment};CLQUILT_DEVICES=pocl/2;CLQUILT_MEMORY_LIMIT=256K")
endforeach()
add_test(NAME dropin.no-device COMMAND clquilt_dropin_tests --test-suite=no-device)
set_tests_properties(dropin.no-device PROPERTIES LABELS quick ENVIRONMENT "${variables};CLQUILT_DEVICES=name:none-such")

# The outside judges: Netlib's testers and NumPy, both as Debian builds them.
foreach(judge IN ITEMS s d c z numpy)
  foreach(devices IN ITEMS pocl pocl/2)
    string(REPLACE / - name "judge.${judge}.${devices}")
    add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/judge" $<TARGET_FILE:clquilt_blas> ${judge})
    set_tests_properties(${name} PROPERTIES LABELS heavy SKIP_RETURN_CODE 77 TIMEOUT 900
                         ENVIRONMENT "${own_cache};POCL_MAX_PTHREAD_COUNT=2;OCL_ICD_VENDORS=pocl.icd;CLQUILT_DEVICES=${devices}")
  endforeach()
endforeach()

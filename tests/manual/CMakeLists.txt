# The programs that the manual shows must print what it shows.
set(check "${CMAKE_CURRENT_SOURCE_DIR}/check")

if(BUILD_SHARED_LIBS)
  add_test(NAME manual.cpp COMMAND "${check}" cpp "${CMAKE_CXX_COMPILER}" $<TARGET_LINKER_FILE:clquilt>)
else()
  add_test(NAME manual.cpp COMMAND echo "SKIPPED: BUILD_SHARED_LIBS is off")
endif()

if(CLQUILT_BUILD_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME manual.python COMMAND "${check}" python "${Python_EXECUTABLE}")
else()
  add_test(NAME manual.python COMMAND echo "SKIPPED: CLQUILT_BUILD_PYTHON is off")
endif()

# The devices are those of the run `numerics`, so the two share PoCL's compiled kernels.
set(variables "${own_cache}" OCL_ICD_VENDORS=pocl.icd CLQUILT_DEVICES=pocl/2 POCL_MAX_PTHREAD_COUNT=6
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python" PYTHONDONTWRITEBYTECODE=1)
set_tests_properties(manual.cpp manual.python PROPERTIES LABELS heavy ENVIRONMENT "${variables}"
                     SKIP_REGULAR_EXPRESSION "^SKIPPED" TIMEOUT 600)

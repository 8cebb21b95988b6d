# Defines the module clquilt._core. pip installs it; any other build leaves a package to import in this folder's
# build folder.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cpp)
nanobind_add_module(clquilt_python NB_SUPPRESS_WARNINGS ${sources})
clquilt_compile_by_folder(clquilt_python bindings)
target_link_libraries(clquilt_python PRIVATE clquilt clquilt_warnings)
set(package "${CMAKE_CURRENT_BINARY_DIR}/clquilt")
set_target_properties(clquilt_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}"
                      INSTALL_RPATH $ORIGIN)
# Keeps nanobind's own sources away from the linters.
set_target_properties(nanobind-static PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

if(SKBUILD)
  # A wheel cannot hold symbolic links, so its libraries have one name each.
  set_property(TARGET clquilt clquilt_blas PROPERTY VERSION)
  set_property(TARGET clquilt clquilt_blas PROPERTY SOVERSION)
  install(TARGETS clquilt_python clquilt clquilt_blas LIBRARY DESTINATION clquilt COMPONENT python)
  return()
endif()

file(GLOB modules CONFIGURE_DEPENDS clquilt/*.py)
add_custom_target(clquilt_python_package ALL
  COMMAND ln -sf ${modules} $<TARGET_LINKER_FILE:clquilt_blas> "${package}"
  DEPENDS clquilt_python clquilt_blas VERBATIM)

if(CLQUILT_BUILD_TESTS)
  add_test(NAME python COMMAND "${Python_EXECUTABLE}" -m pytest --quiet "${CMAKE_CURRENT_SOURCE_DIR}/tests")
  # Devices of three units share PoCL's compiled kernels with the run `numerics`.
  set(variables "PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR}" PYTHONDONTWRITEBYTECODE=1 CLQUILT_DEVICES=pocl/2
      POCL_MAX_PTHREAD_COUNT=6 "CLQUILT_CACHE_DIR=${PROJECT_BINARY_DIR}/tests/cache")
  set_tests_properties(python PROPERTIES LABELS quick ENVIRONMENT "${variables}" TIMEOUT 900)
endif()

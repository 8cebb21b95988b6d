# Defines clquilt::clquilt, and clquilt_objects, through which tests reach the library's inside.

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/cl/*.cl")
set(generated "${PROJECT_BINARY_DIR}/generated")
foreach(kernel IN LISTS kernels)
  file(RELATIVE_PATH name "${PROJECT_SOURCE_DIR}/cl" "${kernel}")
  string(REGEX REPLACE "\\.cl$" "" name "${name}")
  add_custom_command(
    OUTPUT "${generated}/cl/${name}.hpp"
    COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}/cl" "-DNAME=${name}" "-DHEADER=${generated}/cl/${name}.hpp"
            -P "${CMAKE_CURRENT_LIST_DIR}/EmbedKernel.cmake"
    DEPENDS ${kernels} "${CMAKE_CURRENT_LIST_DIR}/EmbedKernel.cmake"
    COMMENT "Embedding cl/${name}.cl"
    VERBATIM)
  list(APPEND kernel_headers "${generated}/cl/${name}.hpp")
endforeach()

# The planner needs no OpenCL, and the benchmark's simulator has a copy of it.
file(GLOB planner_sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/plan/*.cpp")
list(APPEND planner_sources "${PROJECT_SOURCE_DIR}/src/core/text.cpp")
add_library(clquilt_planner OBJECT ${planner_sources})
target_include_directories(clquilt_planner PUBLIC include src)
target_link_libraries(clquilt_planner PUBLIC fmt::fmt PRIVATE clquilt_warnings)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/*.cpp")
list(REMOVE_ITEM sources ${planner_sources})
list(FILTER sources EXCLUDE REGEX "/src/(c|dropin)/[^/]*$")
add_library(clquilt_objects OBJECT ${sources} ${kernel_headers})
target_include_directories(clquilt_objects PRIVATE "${generated}")
target_link_libraries(clquilt_objects
  PUBLIC clquilt_planner OpenCL::OpenCL Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json clquilt_warnings)
clquilt_compile_by_folder(clquilt_planner src/plan)
clquilt_compile_by_folder(clquilt_objects
  src/kernels/spectral,src/routines/spectral
  src/api src/core src/execute src/execute/gemm src/kernels/blas,src/kernels/common,src/kernels/factor
  src/kernels/gemm,src/kernels/gemm/cpu src/kernels/gemm/emulated src/kernels/gemm/nvidia src/kernels/gemm/portable
  src/kernels/batch src/kernels/expression src/routines src/routines/batch src/routines/expression src/routines/factor
  src/runtime src/storage src/tuner,src/tuning)
set_target_properties(clquilt_planner clquilt_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(clquilt $<TARGET_OBJECTS:clquilt_planner> $<TARGET_OBJECTS:clquilt_objects>)
add_library(clquilt::clquilt ALIAS clquilt)
target_compile_features(clquilt PUBLIC cxx_std_20)
target_include_directories(clquilt PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(clquilt PRIVATE OpenCL::OpenCL fmt::fmt Threads::Threads)
# The headers' templates compile internal structs into programs, so each minor version has a SONAME of its own.
set_target_properties(clquilt PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
get_target_property(library_type clquilt TYPE)
if(library_type STREQUAL SHARED_LIBRARY)
  target_link_options(clquilt PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map")
  set_target_properties(clquilt PROPERTIES LINK_DEPENDS "${CMAKE_CURRENT_LIST_DIR}/exports.map")
endif()

# Defines clquilt::c. It is a library of its own so that its SONAME can stay when that of the C++ library changes.
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/c/*.cpp")
add_library(clquilt_c_objects OBJECT ${sources})
clquilt_compile_by_folder(clquilt_c_objects src/c)
target_include_directories(clquilt_c_objects PRIVATE include src)
target_link_libraries(clquilt_c_objects PRIVATE clquilt_warnings fmt::fmt)
set_target_properties(clquilt_c_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)

add_library(clquilt_c $<TARGET_OBJECTS:clquilt_c_objects>)
add_library(clquilt::c ALIAS clquilt_c)
target_include_directories(clquilt_c PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(clquilt_c PRIVATE clquilt fmt::fmt)
set_target_properties(clquilt_c PROPERTIES EXPORT_NAME c INSTALL_RPATH $ORIGIN VERSION ${PROJECT_VERSION} SOVERSION 0)
if(library_type STREQUAL SHARED_LIBRARY)
  set(exports "${PROJECT_SOURCE_DIR}/src/c/exports.map")
  target_link_options(clquilt_c PRIVATE "LINKER:--version-script=${exports}")
  set_target_properties(clquilt_c PROPERTIES LINK_DEPENDS "${exports}")
endif()

# Installs the headers, the library and the files for find_package(clquilt) and pkg-config.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clquilt")

install(TARGETS clquilt clquilt_blas clquilt_c EXPORT clquilt-targets)
install(DIRECTORY include/clquilt TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT clquilt-targets NAMESPACE clquilt:: DESTINATION "${package_folder}")

configure_package_config_file(cmake/clquilt-config.cmake.in "${PROJECT_BINARY_DIR}/clquilt-config.cmake"
                              INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/clquilt-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/clquilt-config.cmake" "${PROJECT_BINARY_DIR}/clquilt-config-version.cmake"
        DESTINATION "${package_folder}")

# All paths are relative, so the prefix may move.
file(RELATIVE_PATH prefix_from_pkgconfig "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_PREFIX}")
file(RELATIVE_PATH libraries_from_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH headers_from_prefix "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
if(library_type STREQUAL STATIC_LIBRARY)
  # A C or Fortran compiler does not link the C++ runtime by itself.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  target_link_libraries(clquilt PRIVATE ${cxx_runtime})
  list(JOIN cxx_runtime " -l" cxx_runtime)
  set(static_dependencies "-lOpenCL -lfmt -l${cxx_runtime} -pthread")
  set(static_c_dependencies "-lclquilt ${static_dependencies}")
endif()

function(install_pkg_config name language libraries)
  configure_file(cmake/clquilt.pc.in "${PROJECT_BINARY_DIR}/${name}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${name}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
install_pkg_config(clquilt C++20 "-lclquilt ${static_dependencies}")
install_pkg_config(clquilt-c C99 "-lclquilt_c ${static_c_dependencies}")

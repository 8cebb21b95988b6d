# Installs the headers, the library and the package for find_package(clquilt).
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/clquilt")
get_target_property(library_type clquilt TYPE)

install(TARGETS clquilt clquilt_blas EXPORT clquilt-targets)
install(DIRECTORY include/clquilt TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT clquilt-targets NAMESPACE clquilt:: DESTINATION "${package_folder}")

configure_package_config_file(cmake/clquilt-config.cmake.in "${PROJECT_BINARY_DIR}/clquilt-config.cmake"
                              INSTALL_DESTINATION "${package_folder}")
write_basic_package_version_file("${PROJECT_BINARY_DIR}/clquilt-config-version.cmake"
                                 COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/clquilt-config.cmake" "${PROJECT_BINARY_DIR}/clquilt-config-version.cmake"
        DESTINATION "${package_folder}")

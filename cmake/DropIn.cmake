# Defines clquilt::blas, which is shared in any build, and exports only the standard's symbols.
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/dropin/*.cpp")
set(exports "${PROJECT_SOURCE_DIR}/src/dropin/exports.map")
add_library(clquilt_blas SHARED ${sources} src/core/text.cpp)
add_library(clquilt::blas ALIAS clquilt_blas)
clquilt_compile_by_folder(clquilt_blas src/dropin)
target_include_directories(clquilt_blas PRIVATE src)
target_link_libraries(clquilt_blas PRIVATE clquilt clquilt_warnings fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(clquilt_blas PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
set_target_properties(clquilt_blas PROPERTIES EXPORT_NAME blas LINK_DEPENDS "${exports}" INSTALL_RPATH $ORIGIN
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

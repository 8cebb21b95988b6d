# Defines clquilt::blas, which is shared in any build, and exports only the standard's symbols.
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/dropin/*.cpp")
set(exports "${PROJECT_SOURCE_DIR}/src/dropin/exports.map")
if(library_type STREQUAL SHARED_LIBRARY)
  list(APPEND sources src/core/log.cpp src/core/text.cpp) # which that library does not export
endif()
add_library(clquilt_blas SHARED ${sources})
add_library(clquilt::blas ALIAS clquilt_blas)
clquilt_compile_by_folder(clquilt_blas src/dropin)
target_include_directories(clquilt_blas PRIVATE src)
target_link_libraries(clquilt_blas PRIVATE clquilt clquilt_warnings fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(clquilt_blas PRIVATE "LINKER:--version-script=${exports}" LINKER:-z,nodelete)
# A program may reach BLAS only through another library, such as Armadillo's. A linker that keeps only what the
# program itself needs would then leave out the drop-in, or else the LAPACK behind it.
target_link_options(clquilt_blas INTERFACE LINKER:--no-as-needed)
set_target_properties(clquilt_blas PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
                      EXPORT_NAME blas LINK_DEPENDS "${exports}" INSTALL_RPATH $ORIGIN
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

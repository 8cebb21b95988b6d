# Sets header_version, such as 1.2.3, from the macros of clquilt/version.hpp.
set(version_header "${CMAKE_CURRENT_SOURCE_DIR}/include/clquilt/version.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${version_header}")
file(STRINGS "${version_header}" header_version REGEX "^#define CLQUILT_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM header_version REPLACE "^.* " "")
list(JOIN header_version . header_version)

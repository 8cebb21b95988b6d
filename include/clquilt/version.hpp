// The version of these headers. CMakeLists.txt reads the project's version from this file.
#pragma once

#define CLQUILT_VERSION_MAJOR 0
#define CLQUILT_VERSION_MINOR 2
#define CLQUILT_VERSION_PATCH 0

/// One number for comparisons in the preprocessor: version 1.2.3 is 10203.
#define CLQUILT_VERSION (CLQUILT_VERSION_MAJOR * 10000 + CLQUILT_VERSION_MINOR * 100 + CLQUILT_VERSION_PATCH)

// What the drop-in tells the user.
#pragma once

#include "dropin/next_library.hpp"

namespace clquilt::dropin {

// For the counts that CLQUILT_LOG=info prints at exit.
void count_call(const Symbol& symbol, Runner runner);

// The devices cannot run a call. It warns once, or aborts if there is no next library.
void report_failure(const Symbol& symbol, const Next* next, const char* cause) noexcept;

// For a function of BLAS that no other library has. It calls xerbla_ or cblas_xerbla.
void report_bad_parameter(const Symbol& symbol, int number);

}  // namespace clquilt::dropin

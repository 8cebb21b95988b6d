// Preloaded into clquilt-bench, this makes the strict layer break the kernels whose source or options contain
// the text of a variable: MUTE_KERNELS do nothing, and FAIL_BUILDS do not build.
#include "strict.hpp"

#include <cstdlib>

namespace {

std::vector<std::string> texts_of(const char* variable) {
  const char* const text = std::getenv(variable);
  if (text == nullptr) return {};
  return {text};
}

const strict::Provoke provoke({.fail_builds = texts_of("FAIL_BUILDS"),
                               .mute_kernels = texts_of("MUTE_KERNELS")});

}  // namespace

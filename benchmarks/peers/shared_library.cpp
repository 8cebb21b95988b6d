#include "peers/shared_library.hpp"

#include "common/failure.hpp"

#include <dlfcn.h>

namespace bench {

SharedLibrary::SharedLibrary(const std::vector<std::string>& files, const std::string& advice) {
  std::string first_error;
  for (const std::string& file : files) {
    handle_ = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    file_ = file;
    if (handle_ != nullptr) return;
    if (first_error.empty()) first_error = dlerror();
  }
  fail("{}. {}, or add its folder to LD_LIBRARY_PATH", first_error, advice);
}

void* SharedLibrary::address(const std::string& name) const {
  void* const found = dlsym(handle_, name.c_str());
  if (found == nullptr) fail("{} has no function {}", file_, name);
  return found;
}

}  // namespace bench

// Peers are loaded when they are asked for, and their few entry points are declared by hand. So the program
// builds without their headers, starts without their drivers, and has none of their threads otherwise.
#pragma once

#include <string>
#include <vector>

namespace bench {

/// Stays loaded until the process ends, since these libraries have threads and exit handlers of their own.
class SharedLibrary {
 public:
  /// Opens the first of `files` that loads. If none does, the error ends with `advice`.
  SharedLibrary(const std::vector<std::string>& files, const std::string& advice);

  template <class Signature>
  Signature* function(const std::string& name) const {
    return reinterpret_cast<Signature*>(address(name));
  }

 private:
  void* address(const std::string& name) const;

  void* handle_ = nullptr;
  std::string file_;
};

}  // namespace bench

#include "dropin/next_blas.hpp"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cctype>
#include <cstdio>
#include <tuple>
#include <vector>

extern "C" {
// Being named here makes a linker export the program's own handlers.
__attribute__((weak)) void xerbla_(const char* routine, const int* position, std::size_t length);
__attribute__((weak)) void cblas_xerbla(int position, const char* routine, const char* format, ...);
// While this is set, a cblas_xerbla swaps positions, as the reference CBLAS needs.
__attribute__((visibility("default"))) int RowMajorStrg = 0;
}

namespace clquilt::dropin {
namespace {

using AnyFunction = void (*)();

bool is_our_own(AnyFunction function) {
  Dl_info ours{};
  Dl_info theirs{};
  return dladdr(reinterpret_cast<Argument>(&is_our_own), &ours) != 0 &&
         dladdr(reinterpret_cast<Argument>(function), &theirs) != 0 && ours.dli_fbase == theirs.dli_fbase;
}

// A library that was opened privately, as Python opens NumPy's BLAS, is not among those that RTLD_NEXT
// searches.
AnyFunction find_elsewhere(const std::string& symbol) {
  if (const auto next = reinterpret_cast<AnyFunction>(dlsym(RTLD_NEXT, symbol.c_str()))) return next;
  std::vector<std::string> files;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
        if (*object->dlpi_name != '\0')
          static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &files);
  for (const std::string& file : files) {
    auto* const library = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    const auto function = reinterpret_cast<AnyFunction>(dlsym(library, symbol.c_str()));
    if (function != nullptr && !is_our_own(function)) return function;  // and the library stays open
    dlclose(library);
  }
  return nullptr;
}

// A BLAS may be loaded at any time, so only a find is remembered.
AnyFunction next_function(const BlasCall& call) {
  static std::array<std::array<std::atomic<AnyFunction>, 4>, routine_count> found{};
  std::atomic<AnyFunction>& slot =
      found[static_cast<std::size_t>(call.routine)][static_cast<std::size_t>(call.type)];
  if (const AnyFunction known = slot) return known;
  const AnyFunction function = find_elsewhere(name_of(call.routine, call.type) + "_");
  if (function != nullptr) slot = function;
  return function;
}

template <class Handler>
Handler* handler_or_else(Handler* linked, const char* symbol) {
  return linked != nullptr ? linked : reinterpret_cast<Handler*>(find_elsewhere(symbol));
}

}  // namespace

bool has_next_blas(const BlasCall& call) { return next_function(call) != nullptr; }

void pass_on(const BlasCall& call) {
  const FortranArguments arguments(call);
  // The caller removes the arguments, so a routine that has fewer is none the worse.
  std::apply(
      [&](auto... each) { reinterpret_cast<void (*)(decltype(each)...)>(next_function(call))(each...); },
      arguments.list());
}

void report_bad_parameter(const BlasCall& call, Interface interface, int position) {
  std::string name = name_of(call.routine, call.type);
  if (interface == Interface::cblas) {
    name.insert(0, "cblas_");
    RowMajorStrg = 0;
    if (auto* const handler = handler_or_else(cblas_xerbla, "cblas_xerbla"))
      return handler(position, name.c_str(), "");
  } else if (auto* const handler = handler_or_else(xerbla_, "xerbla_")) {
    name.resize(6, ' ');
    for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
    return handler(name.c_str(), &position, name.size());
  }
  std::fprintf(stderr, "clquilt: parameter %d of %s has an illegal value\n", position, name.c_str());
}

}  // namespace clquilt::dropin

#include "dropin/next_library.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <sys/auxv.h>

#include <algorithm>
#include <set>
#include <span>
#include <string>
#include <vector>

namespace clquilt::dropin {
namespace {

struct LoadedFile {
  std::string path;  // empty for the program
  AddressRange code;
};

std::vector<LoadedFile> loaded_files() {
  std::vector<LoadedFile> files;
  dl_iterate_phdr(
      [](dl_phdr_info* file, std::size_t /*size*/, void* list) {
        AddressRange code{UINTPTR_MAX, 0};
        for (const auto& segment : std::span(file->dlpi_phdr, file->dlpi_phnum)) {
          if (segment.p_type != PT_LOAD) continue;
          code.begin = std::min(code.begin, file->dlpi_addr + segment.p_vaddr);
          code.end = std::max(code.end, file->dlpi_addr + segment.p_vaddr + segment.p_memsz);
        }
        static_cast<std::vector<LoadedFile>*>(list)->push_back({file->dlpi_name, code});
        return 0;
      },
      &files);
  return files;
}

// Generated code is in no file, and stands for its page.
LoadedFile file_at(std::uintptr_t address) {
  for (const LoadedFile& file : loaded_files()) {
    if (file.code.holds(address)) return file;
  }
  constexpr std::uintptr_t page = 4096;
  return {"", {address / page * page, address / page * page + page}};
}

bool is_our_own(AnyFunction function) {
  Dl_info ours{};
  Dl_info theirs{};
  return dladdr(reinterpret_cast<const void*>(&is_our_own), &ours) != 0 &&
         dladdr(reinterpret_cast<const void*>(function), &theirs) != 0 && ours.dli_fbase == theirs.dli_fbase;
}

// In that file or in those that it needs. After a find, the file stays loaded.
AnyFunction find_in(const std::string& path, const char* name, int mode = RTLD_NOLOAD) {
  auto* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_LAZY | mode);
  if (library == nullptr) return nullptr;
  const auto function = reinterpret_cast<AnyFunction>(dlsym(library, name));
  if (function != nullptr && !is_our_own(function)) return function;
  dlclose(library);
  return nullptr;
}

// Asks the library's isamax for the largest of n elements, where n is 2 in 32 bits and negative in 64.
Width learn_width(AnyFunction function) {
  const std::string path = file_at(reinterpret_cast<std::uintptr_t>(function)).path;
  const std::int64_t n = 2 - (std::int64_t{1} << 32);
  const std::int64_t step = 1;
  const std::array<float, 2> x{1, 2};
  using Fortran = std::int32_t (*)(const std::int64_t*, const float*, const std::int64_t*);
  using Cblas = std::int32_t (*)(std::int64_t, const float*, std::int64_t);
  if (const auto isamax = reinterpret_cast<Fortran>(find_in(path, "isamax_")))
    return isamax(&n, x.data(), &step) == 2 ? Width::bits32 : Width::bits64;
  if (const auto isamax = reinterpret_cast<Cblas>(find_in(path, "cblas_isamax")))
    return isamax(n, x.data(), step) == 1 ? Width::bits32 : Width::bits64;
  return Width::unknown;
}

struct Found {
  AnyFunction function;
  AddressRange callers{};
};

// The dynamic linker looks in the global scope, and then among the caller's own dependencies. So two modules
// that were opened privately, as Python opens them, may each have a BLAS of their own.
Found search(const Symbol& symbol, std::uintptr_t caller) {
  if (const auto global = reinterpret_cast<AnyFunction>(dlsym(RTLD_NEXT, symbol.name))) {
    find_in(file_at(reinterpret_cast<std::uintptr_t>(global)).path, symbol.name);  // keeps it loaded
    return {global};
  }
  const LoadedFile file = file_at(caller);
  AnyFunction function = find_in(file.path, symbol.name);
  if (function == nullptr) function = find_elsewhere(symbol.name);
  // With --as-needed, a linker leaves out a LAPACK whose routines it has all found in the drop-in.
  if (function == nullptr && is_lapack(symbol.routine))
    function = find_in("liblapack.so.3", symbol.name, RTLD_LOCAL);
  return {function, file.code};
}

Next* search_and_remember(Symbol& symbol, std::uintptr_t caller) {
  const Symbol* defined = &symbol;
  Found found = search(symbol, caller);
  if (found.function == nullptr && symbol.is_cblas()) found = search(*(defined = &symbol.fortran), caller);
  dlerror();  // the program must not find our misses there
  if (found.function == nullptr) return nullptr;
  Width width = symbol.width;
  if (width == Width::unknown) width = defined == &symbol ? learn_width(found.function) : Width::bits32;
  dlerror();
  auto* const next = new Next{found.function, *defined, width, found.callers, symbol.next};
  while (!symbol.next.compare_exchange_weak(next->older, next)) continue;
  return next;
}

}  // namespace

// A library may be loaded at any time, so only a find is remembered.
Next* find_next(Symbol& symbol, const void* caller) {
  const auto address = reinterpret_cast<std::uintptr_t>(caller);
  for (Next* next = symbol.next; next != nullptr; next = next->older) {
    if (next->callers.holds(address)) return next;
  }
  return search_and_remember(symbol, address);
}

Next* find_gemm_beside(const Next& next) {
  return find_next(next.symbol.gemm, reinterpret_cast<const void*>(next.function));
}

AnyFunction find_elsewhere(const char* name) {
  for (const LoadedFile& file : loaded_files()) {
    if (const AnyFunction function = find_in(file.path, name)) return function;
  }
  return nullptr;
}

std::size_t count_definitions(const char* name) {
  std::set<AnyFunction> functions;
  for (const LoadedFile& file : loaded_files()) functions.insert(find_in(file.path, name));
  functions.erase(nullptr);
  dlerror();
  return functions.size();
}

bool is_called_by_dynamic_linker() {
  static const AddressRange linker = file_at(getauxval(AT_BASE)).code;
  std::array<void*, 64> frames{};
  const int count = backtrace(frames.data(), static_cast<int>(frames.size()));
  return std::any_of(frames.begin(), frames.begin() + count,
                     [](const void* frame) { return linker.holds(reinterpret_cast<std::uintptr_t>(frame)); });
}

}  // namespace clquilt::dropin

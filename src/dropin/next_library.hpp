// The function that a call would have reached without the drop-in.
#pragma once

#include "dropin/history.hpp"
#include "dropin/symbol.hpp"

namespace clquilt::dropin {

struct AddressRange {
  std::uintptr_t begin = 0;
  std::uintptr_t end = UINTPTR_MAX;

  bool holds(std::uintptr_t address) const { return address >= begin && address < end; }
};

// Never destroyed, and its library is never unloaded.
struct Next {
  AnyFunction function;
  // The one that was called. If the process lacks that function of CBLAS, its Fortran form.
  const Symbol& symbol;
  Width width;  // of the caller's integers
  AddressRange callers;
  Next* older = nullptr;

  History history{};
  std::atomic<double> measured_rate{0};  // of a gemm, in operations a second
};

// For a call from the code at that address. Null if no library has the function.
Next* find_next(Symbol& symbol, const void* caller);

// The gemm of the same type and interface in the library of `next`, or null.
Next* find_gemm_beside(const Next& next);

// A function of any other library of the process, or null.
AnyFunction find_elsewhere(const char* name);

// How many other libraries of the process define the function.
std::size_t count_definitions(const char* name);

// Whether this thread is in a constructor or a destructor of a shared library.
bool is_called_by_dynamic_linker();

}  // namespace clquilt::dropin

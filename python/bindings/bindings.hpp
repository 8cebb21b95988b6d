// What the parts of the module clquilt._core share. python/clquilt/_core.pyi lists the module's contents.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>
#include <unistd.h>

#include "strided.hpp"

namespace clquilt::python {

namespace nb = nanobind;

// Lets other Python threads run for a scope.
class ReleasedGil {
 public:
  ReleasedGil() = default;
  ReleasedGil(const ReleasedGil&) = delete;
  ReleasedGil& operator=(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    try {
      PyEval_RestoreThread(state_);
    } catch (...) {
      // An interpreter that is shutting down ends a daemon thread by unwinding it, which would abort here.
      while (true) pause();
    }
  }

 private:
  PyThreadState* state_ = PyEval_SaveThread();
};

// For every function that may enqueue or wait.
inline constexpr nb::call_guard<ReleasedGil> without_gil{};

std::vector<Device> devices_at(const Context& context, const std::vector<std::size_t>& indices);

void bind_devices(nb::module_& module);
void bind_streams(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_expressions(nb::module_& module);
void bind_products(nb::module_& module);
void bind_linalg(nb::module_& module);

}  // namespace clquilt::python

// The module's entry point, and the Python exception for each kind of error.
#include "bindings.hpp"

namespace clquilt::python {
namespace {

void set_python_error(const Error& error, PyObject* linalg_error) {
  std::string message = error.what();
  PyObject* type = PyExc_RuntimeError;
  switch (error.kind()) {
    case ErrorKind::invalid_argument:
      type = PyExc_ValueError;
      break;
    case ErrorKind::out_of_memory:
      type = PyExc_MemoryError;
      message += ". NumPy arrays, and arrays with placement=clquilt.pinned(), take no device memory";
      break;
    case ErrorKind::numerical:
      type = linalg_error;
      break;
    case ErrorKind::forked:
      message += ". With multiprocessing, use the start method 'spawn'";
      break;
    case ErrorKind::no_device:
    case ErrorKind::device_failure:
      break;
  }
  PyErr_SetString(type, message.c_str());
}

void translate_error(const std::exception_ptr& thrown, void* linalg_error) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    set_python_error(error, static_cast<PyObject*>(linalg_error));
  }
}

void define_module(nb::module_& module) {
  nb::set_leak_warnings(false);  // an interrupted call may hold its arrays until the process ends
  nb::object linalg_error = nb::module_::import_("numpy.linalg").attr("LinAlgError");
  nb::register_exception_translator(translate_error, linalg_error.release().ptr());
  module.attr("version") =
      nb::str("{}.{}.{}").format(CLQUILT_VERSION_MAJOR, CLQUILT_VERSION_MINOR, CLQUILT_VERSION_PATCH);
  bind_devices(module);
  bind_streams(module);
  bind_arrays(module);
  bind_expressions(module);
  bind_products(module);
  bind_linalg(module);
}

}  // namespace
}  // namespace clquilt::python

// NOLINTNEXTLINE(performance-unnecessary-value-param)
NB_MODULE(_core, module) { clquilt::python::define_module(module); }

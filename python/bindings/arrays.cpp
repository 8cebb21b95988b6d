// Making, borrowing and copying arrays.
#include "bindings.hpp"

namespace clquilt::python {
namespace {

// Python's objects hold every Strided that outlives a call, so the buffer is released with the GIL held.
std::shared_ptr<Py_buffer> buffer_of(nb::handle array) {
  auto buffer = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(array.ptr(), buffer.get(), PyBUF_STRIDES) != 0) throw nb::python_error();
  return {buffer.release(), [](Py_buffer* held) {
            PyBuffer_Release(held);
            delete held;
          }};
}

std::optional<Strided> borrow_array(ElementType type, nb::handle array) {
  const std::shared_ptr<Py_buffer> buffer = buffer_of(array);
  HostArray host{.type = type,
                 .data = static_cast<const std::byte*>(buffer->buf),
                 .shape = {buffer->shape, buffer->shape + buffer->ndim},
                 .strides = {buffer->strides, buffer->strides + buffer->ndim},
                 .owner = buffer};
  for (std::int64_t& stride : host.strides) {
    if (stride % buffer->itemsize != 0) return std::nullopt;
    stride /= buffer->itemsize;
  }
  return Strided::borrow(host);
}

// Both have one type and shape. Copies between memories need no kernel.
void copy_array(const Stream& stream, const Strided& source, const Strided& target) {
  const BatchView from = source.transposed();
  const BatchView to = target.transposed();
  if (from.count() == 1) return detail::copy(stream, from.first(), to.first());
  detail::evaluate(stream, detail::Term::input(source.type(), from), to);
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::enum_<ElementType>(module, "ElementType")
      .value("float16", ElementType::float16)
      .value("float32", ElementType::float32)
      .value("float64", ElementType::float64)
      .value("complex64", ElementType::complex64)
      .value("complex128", ElementType::complex128)
      .value("int64", ElementType::int64);
  nb::class_<Strided>(module, "Strided")
      .def_prop_ro("type", &Strided::type)
      .def_prop_ro("offset", &Strided::offset)
      .def_prop_ro("shape", [](const Strided& array) { return nb::tuple(nb::cast(array.shape())); })
      .def_prop_ro("strides", [](const Strided& array) { return nb::tuple(nb::cast(array.strides())); })
      .def_prop_ro("size", &Strided::size)
      .def_prop_ro("column_stride", &Strided::column_stride)
      .def_prop_ro("storage", &Strided::storage)
      .def_prop_ro("is_borrowed", &Strided::is_borrowed)
      .def_prop_ro("is_regular", &Strided::is_regular)
      .def_prop_ro("is_column_major", &Strided::is_column_major)
      .def_prop_ro("home", &Strided::home)
      .def("view", &Strided::view);
  module.def("borrow", borrow_array);
  // It takes a stream like all else that may wait, but needs none.
  module.def(
      "allocate",
      [](const Stream& /*stream*/, const Home& home, ElementType type, const Axes& shape) {
        return Strided::allocate(home, type, shape);
      },
      without_gil);
  module.def("copy", copy_array, without_gil);
}

}  // namespace clquilt::python

// Making, reading and writing matrices.
#include "c/arguments.hpp"
#include "c/constants.hpp"
#include "c/status.hpp"

using namespace clquilt;
using namespace clquilt::detail::c;
using detail::ElementType;
using detail::View;

namespace {

void create(const Placement& placement, clq_type type, std::int64_t rows, std::int64_t cols,
            clq_matrix** matrix) {
  required("matrix", matrix);
  const ElementType element = to_type(type);
  *matrix = new_handle(View::matrix(element, placement, rows, cols), element).release();
}

// A matrix in the caller's memory, as the caller describes it.
struct Description {
  clq_type type;
  std::int64_t rows;
  std::int64_t cols;
  clq_layout layout;
  std::int64_t ld;
  std::int64_t offset = 0;

  detail::ForeignLayout checked(std::string_view memory_name, const void* memory) const {
    if (memory == nullptr && rows > 0 && cols > 0) detail::reject("{} is null", memory_name);
    return {to_type(type), rows, cols, to_layout(layout) == Layout::row_major, ld, offset};
  }
};

void borrow_array(const void* data, const Description& description, bool is_writable, clq_matrix** matrix) {
  required("matrix", matrix);
  const detail::ForeignLayout layout = description.checked("data", data);
  *matrix = new_handle(View::borrowed(layout, static_cast<const std::byte*>(data)), layout.type, is_writable)
                .release();
}

void wrap_buffer(const Device& device, _cl_mem* buffer, const Description& description, bool is_writable,
                 clq_matrix** matrix) {
  required("matrix", matrix);
  const detail::ForeignLayout layout = description.checked("buffer", buffer);
  *matrix =
      new_handle(View::wrapped(layout, device, buffer, is_writable), layout.type, is_writable).release();
}

// The bytes of an array that must have a value for each element of the matrix.
template <class Byte>
std::span<Byte> packed_values(const clq_matrix& matrix, clq_type type, std::int64_t count, Byte* values) {
  if (to_type(type) != matrix.type)
    detail::reject("type is {}, but the matrix holds {}", name_of(to_type(type)), name_of(matrix.type));
  const View& view = matrix.view;
  if (count != view.size())
    detail::reject("count is {}, but the {} x {} matrix has {} elements", count, view.rows(), view.cols(),
                   view.size());
  return list_of("count", count * size_of(matrix.type), "values", values);
}

}  // namespace

clq_status clq_matrix_create(const clq_context* context, int64_t device, clq_type type, int64_t rows,
                             int64_t cols, clq_matrix** matrix) {
  return status_of(__func__, [&] { create(device_of(context, device), type, rows, cols, matrix); });
}

clq_status clq_matrix_create_spread(const clq_context* context, int64_t device_count, const int64_t* devices,
                                    clq_axis axis, int64_t block, clq_type type, int64_t rows, int64_t cols,
                                    clq_matrix** matrix) {
  return status_of(__func__, [&] {
    const std::vector<Device> listed = devices_of(context, device_count, devices);
    const SpreadOptions options{.axis = to_axis(axis), .block = block};
    create(listed.empty() ? spread(context_of(context), options) : spread(listed, options), type, rows, cols,
           matrix);
  });
}

clq_status clq_matrix_create_pinned(const clq_context* context, clq_type type, int64_t rows, int64_t cols,
                                    clq_matrix** matrix) {
  return status_of(__func__, [&] { create(pinned(context_of(context)), type, rows, cols, matrix); });
}

clq_status clq_matrix_destroy(clq_matrix* matrix) {
  return status_of(__func__, [&] { delete matrix; });
}

clq_status clq_matrix_borrow(void* data, clq_type type, int64_t rows, int64_t cols, clq_layout layout,
                             int64_t ld, clq_matrix** matrix) {
  return status_of(__func__, [&] { borrow_array(data, {type, rows, cols, layout, ld}, true, matrix); });
}

clq_status clq_matrix_borrow_const(const void* data, clq_type type, int64_t rows, int64_t cols,
                                   clq_layout layout, int64_t ld, clq_matrix** matrix) {
  return status_of(__func__, [&] { borrow_array(data, {type, rows, cols, layout, ld}, false, matrix); });
}

clq_status clq_matrix_wrap(const clq_context* context, int64_t device, _cl_mem* buffer, int64_t offset,
                           clq_type type, int64_t rows, int64_t cols, clq_layout layout, int64_t ld,
                           clq_matrix** matrix) {
  return status_of(__func__, [&] {
    wrap_buffer(device_of(context, device), buffer, {type, rows, cols, layout, ld, offset}, true, matrix);
  });
}

clq_status clq_matrix_wrap_const(const clq_context* context, int64_t device, _cl_mem* buffer, int64_t offset,
                                 clq_type type, int64_t rows, int64_t cols, clq_layout layout, int64_t ld,
                                 clq_matrix** matrix) {
  return status_of(__func__, [&] {
    wrap_buffer(device_of(context, device), buffer, {type, rows, cols, layout, ld, offset}, false, matrix);
  });
}

clq_status clq_matrix_shape(const clq_matrix* matrix, int64_t* rows, int64_t* cols) {
  return status_of(__func__, [&] {
    const View& view = required("matrix", matrix).view;
    required("rows", rows);
    required("cols", cols);
    *rows = view.rows();
    *cols = view.cols();
  });
}

clq_status clq_matrix_type(const clq_matrix* matrix, clq_type* type) {
  return status_of(__func__, [&] { required("type", type) = constant_for(required("matrix", matrix).type); });
}

clq_status clq_matrix_write(clq_matrix* matrix, clq_type type, clq_layout layout, int64_t count,
                            const void* values) {
  return status_of(__func__, [&] {
    const clq_matrix& target = writable("matrix", matrix);
    target.view.write(packed_values(target, type, count, static_cast<const std::byte*>(values)),
                      to_layout(layout));
  });
}

clq_status clq_matrix_read(const clq_matrix* matrix, clq_type type, clq_layout layout, int64_t count,
                           void* values) {
  return status_of(__func__, [&] {
    const clq_matrix& source = required("matrix", matrix);
    source.view.read(packed_values(source, type, count, static_cast<std::byte*>(values)), to_layout(layout));
  });
}

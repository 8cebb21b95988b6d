// New handles on the elements of a matrix.
#include "c/arguments.hpp"
#include "c/status.hpp"

using namespace clquilt::detail::c;
using clquilt::detail::View;

namespace {

template <class Derive>
clq_status make_view(std::string_view function, const clq_matrix* matrix, clq_matrix** view,
                     const Derive& derive) {
  return status_of(function, [&] {
    const clq_matrix& whole = required("matrix", matrix);
    required("view", view);
    *view = new_handle(derive(whole.view), whole.type, whole.is_writable).release();
  });
}

}  // namespace

clq_status clq_matrix_block(const clq_matrix* matrix, int64_t row, int64_t col, int64_t rows, int64_t cols,
                            clq_matrix** view) {
  return make_view(__func__, matrix, view,
                   [&](const View& whole) { return whole.block(row, col, rows, cols); });
}

clq_status clq_matrix_transpose(const clq_matrix* matrix, clq_matrix** view) {
  return make_view(__func__, matrix, view, [](const View& whole) { return whole.transposed(); });
}

clq_status clq_matrix_adjoint(const clq_matrix* matrix, clq_matrix** view) {
  return make_view(__func__, matrix, view, [](const View& whole) { return whole.transposed().conjugated(); });
}

clq_status clq_matrix_row(const clq_matrix* matrix, int64_t row, clq_matrix** view) {
  return make_view(__func__, matrix, view, [&](const View& whole) { return whole.row(row); });
}

clq_status clq_matrix_column(const clq_matrix* matrix, int64_t col, clq_matrix** view) {
  return make_view(__func__, matrix, view, [&](const View& whole) { return whole.col(col); });
}

clq_status clq_matrix_diagonal(const clq_matrix* matrix, clq_matrix** view) {
  return make_view(__func__, matrix, view, [](const View& whole) { return whole.diagonal(); });
}

clq_status clq_matrix_slice(const clq_matrix* matrix, int64_t start, int64_t size, int64_t step,
                            clq_matrix** view) {
  return make_view(__func__, matrix, view, [&](const View& /*whole*/) {
    return vector_of("matrix", *matrix).slice(start, size, step);
  });
}

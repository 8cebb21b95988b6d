// Views of the user's own host memory. A call is done with borrowed memory when it returns, and nothing of
// it is cached between calls. Borrowed views belong to no context, so they work with any.
#pragma once

#include <clquilt/matrix.hpp>

#include <cstdint>
#include <span>
#include <utility>

namespace clquilt {

struct Strides {
  Layout layout = Layout::column_major;
  std::int64_t ld = 0;      ///< Elements from one column (row-major: one row) to the next. 0 means packed.
  std::int64_t offset = 0;  ///< Elements from the start of the memory to the first one of the matrix.
};

namespace detail {
template <Element T>
ForeignLayout foreign_layout(std::int64_t rows, std::int64_t cols, Strides strides) {
  return {element_type<T>, rows, cols, strides.layout == Layout::row_major, strides.ld, strides.offset};
}
}  // namespace detail

template <detail::Element T>
Matrix<T> borrow(T* data, std::int64_t rows, std::int64_t cols, Strides strides = {}) {
  return Matrix<T>(detail::View::borrowed(detail::foreign_layout<T>(rows, cols, strides),
                                          reinterpret_cast<const std::byte*>(data)));
}

/// A Vector over a contiguous range, such as a std::vector or a std::span.
template <class Range>
requires requires(Range&& range) { std::span(std::forward<Range>(range)); }
auto borrow(Range&& range) {
  const std::span elements(std::forward<Range>(range));
  return borrow(elements.data(), static_cast<std::int64_t>(elements.size()), 1).col(0);
}

}  // namespace clquilt

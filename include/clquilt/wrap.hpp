// Views of the user's own OpenCL buffers. A call on one follows what the device's native_queue() already
// holds, and whatever is enqueued there after the call returns sees its results. Nothing of the buffer is
// cached between calls.
#pragma once

#include <clquilt/borrow.hpp>

#include <cstdint>
#include <type_traits>

namespace clquilt {

/// Retains the cl_mem. Throws unless it is a buffer of the device's OpenCL context that holds the whole
/// matrix, and that both kernels and the host may read, and write too unless T is const.
template <detail::Element T>
Matrix<T> wrap(const Device& device, _cl_mem* memory, std::int64_t rows, std::int64_t cols,
               Strides strides = {}) {
  return Matrix<T>(detail::View::wrapped(detail::foreign_layout<T>(rows, cols, strides), device, memory,
                                         !std::is_const_v<T>));
}

/// The first `size` elements of the buffer. For an offset or a step, take a slice() of that.
template <detail::Element T>
Vector<T> wrap(const Device& device, _cl_mem* memory, std::int64_t size) {
  return wrap<T>(device, memory, size, 1).col(0);
}

}  // namespace clquilt

// Boost.Compute's vectors as clquilt's operands, and clquilt's vectors in its algorithms.
#pragma once

#include <boost/compute/buffer.hpp>
#include <boost/compute/command_queue.hpp>
#include <boost/compute/container/vector.hpp>
#include <boost/compute/iterator/buffer_iterator.hpp>
#include <clquilt/clquilt.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace clquilt::detail {

// A vector's buffer may be larger than the vector, so the buffer's size is not check enough.
template <class T, class Source>
Matrix<T> wrap_boost_vector(const Device& device, const Source& source, std::int64_t rows, std::int64_t cols,
                            Strides strides) {
  const Matrix<T> matrix = wrap<T>(device, source.get_buffer().get(), rows, cols, strides);
  if (matrix.size() == 0) return matrix;
  const bool row_major = strides.layout == Layout::row_major;
  const std::int64_t inner = row_major ? cols : rows;
  const std::int64_t outer = row_major ? rows : cols;
  const std::int64_t needed = strides.offset + (strides.ld == 0 ? inner : strides.ld) * (outer - 1) + inner;
  if (needed > static_cast<std::int64_t>(source.size())) {
    throw Error(ErrorKind::invalid_argument, "wrap: the " + std::to_string(rows) + " x " +
                                                 std::to_string(cols) + " matrix needs " +
                                                 std::to_string(needed) + " elements, but the vector has " +
                                                 std::to_string(source.size()));
  }
  return matrix;
}

}  // namespace clquilt::detail

namespace clquilt::boost_compute {

/// As Context::adopt.
inline Context adopt(const std::vector<boost::compute::command_queue>& queues,
                     const ContextOptions& options = {}) {
  return Context::adopt({queues.begin(), queues.end()}, options);
}

inline boost::compute::command_queue queue(const Device& device) {
  return boost::compute::command_queue(device.native_queue());
}

/// As clquilt::wrap. A vector that grows moves to a new buffer, and the view keeps the old one.
template <detail::Element T, class Allocator>
Matrix<T> wrap(const Device& device, boost::compute::vector<T, Allocator>& vector, std::int64_t rows,
               std::int64_t cols, Strides strides = {}) {
  return detail::wrap_boost_vector<T>(device, vector, rows, cols, strides);
}
template <detail::Element T, class Allocator>
Matrix<const T> wrap(const Device& device, const boost::compute::vector<T, Allocator>& vector,
                     std::int64_t rows, std::int64_t cols, Strides strides = {}) {
  return detail::wrap_boost_vector<const T>(device, vector, rows, cols, strides);
}
template <detail::Element T, class Allocator>
Vector<T> wrap(const Device& device, boost::compute::vector<T, Allocator>& vector) {
  return wrap(device, vector, static_cast<std::int64_t>(vector.size()), 1).col(0);
}
template <detail::Element T, class Allocator>
Vector<const T> wrap(const Device& device, const boost::compute::vector<T, Allocator>& vector) {
  return wrap(device, vector, static_cast<std::int64_t>(vector.size()), 1).col(0);
}

/// Gives Boost.Compute's algorithms access to a vector, on the terms of a ShardGuard. Give them its queue().
template <detail::Element T>
class Elements {
 public:
  using iterator = boost::compute::buffer_iterator<std::remove_const_t<T>>;

  /// Throws unless the elements lie in one buffer, next to each other and in order.
  explicit Elements(const Vector<T>& vector) : guard_(vector.shards()) {
    if (guard_.size() == 0) return;
    if (guard_.size() > 1) refuse("is in " + std::to_string(guard_.size()) + " buffers, but must be in one");
    const ShardBuffer& shard = guard_[0];
    if (shard.rows > 1 && shard.row_stride != 1)
      refuse("has a stride of " + std::to_string(shard.row_stride) + ", but must have 1");
    if (shard.conjugated) refuse("is a conjugated view");
    buffer_ = boost::compute::buffer(shard.memory);
    begin_ = static_cast<std::size_t>(shard.offset);
    end_ = begin_ + static_cast<std::size_t>(shard.rows);
    queue_ = boost::compute::command_queue(shard.queue);
  }

  iterator begin() const { return iterator(buffer_, begin_); }
  iterator end() const { return iterator(buffer_, end_); }
  /// Null for an empty vector.
  boost::compute::command_queue& queue() { return queue_; }

 private:
  [[noreturn]] static void refuse(const std::string& cause) {
    throw Error(ErrorKind::invalid_argument, "boost_compute::Elements: the vector " + cause);
  }

  ShardGuard guard_;
  boost::compute::buffer buffer_;
  boost::compute::command_queue queue_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
};

}  // namespace clquilt::boost_compute

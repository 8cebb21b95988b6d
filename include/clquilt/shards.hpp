#pragma once

#include <clquilt/detail/view.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace clquilt {

/// The part of a view that lies in one buffer. Element (row + i, col + j) of the view is the buffer's element
/// offset + i * row_stride + j * col_stride.
struct ShardBuffer {
  Device device;
  _cl_mem* memory;           ///< Not retained for the caller.
  _cl_command_queue* queue;  ///< Commands that use the buffer go here.
  std::int64_t row;
  std::int64_t col;
  std::int64_t rows;
  std::int64_t cols;
  std::int64_t offset;
  std::int64_t row_stride;
  std::int64_t col_stride;
  bool conjugated;  ///< The view's elements are the conjugates of the buffer's.
};

/// Gives the user's own commands access to a view's buffers, until this guard is destroyed. What is enqueued
/// meanwhile on a shard's queue follows earlier calls and precedes later ones. While it lives, a call on any
/// view of the same storage throws; further guards are fine.
class CLQUILT_API ShardGuard {
 public:
  ShardGuard(const detail::View& view, bool writable);
  ShardGuard(ShardGuard&&) noexcept = default;
  ShardGuard& operator=(ShardGuard&&) noexcept = default;

  std::size_t size() const noexcept { return shards_.size(); }
  auto begin() const noexcept { return shards_.begin(); }
  auto end() const noexcept { return shards_.end(); }
  /// The index is not checked.
  const ShardBuffer& operator[](std::size_t index) const noexcept { return shards_[index]; }

 private:
  class Loan;

  std::shared_ptr<Loan> loan_;
  std::vector<ShardBuffer> shards_;
};

}  // namespace clquilt

#pragma once

#include <clquilt/detail/view.hpp>
#include <cstddef>
#include <utility>

namespace clquilt::detail {

// While it lives, this thread's products stay on one device, and its calls run in their order with all others
// that were made with the same token. Without that, a chain of small steps falls behind every large step that
// is ready.
class Lane {
 public:
  // The token is an element on that device, which every call claims.
  Lane(std::size_t device, View token)
      : device_(device), token_(std::move(token)), outer_(std::exchange(innermost, this)) {}
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { innermost = outer_; }

  // Null outside a lane.
  static const Lane* current() { return innermost; }
  std::size_t device() const { return device_; }
  const View& token() const { return token_; }

 private:
  static inline thread_local const Lane* innermost = nullptr;

  std::size_t device_;
  View token_;
  const Lane* outer_;
};

}  // namespace clquilt::detail

#pragma once

#include <clquilt/detail/view.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace clquilt {

/// Host access to the elements of a view, packed column-major, until this guard goes. Changes reach the
/// view then. While it lives, a call on an overlapping view throws.
template <detail::Element T>
class Mapping {
 public:
  explicit Mapping(const detail::View& view)
      : bytes_(view.map(!std::is_const_v<T>)), rows_(view.rows()), cols_(view.cols()) {}
  Mapping(Mapping&&) noexcept = default;
  Mapping& operator=(Mapping&&) noexcept = default;

  std::int64_t rows() const noexcept { return rows_; }
  std::int64_t cols() const noexcept { return cols_; }
  std::size_t size() const noexcept { return bytes_ ? static_cast<std::size_t>(rows_ * cols_) : 0; }

  T* data() const noexcept { return reinterpret_cast<T*>(bytes_.get()); }
  T* begin() const noexcept { return data(); }
  T* end() const noexcept { return data() + size(); }
  /// Indices are not checked.
  T& operator[](std::int64_t index) const noexcept { return data()[index]; }
  T& operator()(std::int64_t row, std::int64_t col) const noexcept { return data()[row + col * rows_]; }

 private:
  std::shared_ptr<std::byte> bytes_;
  std::int64_t rows_;
  std::int64_t cols_;
};

}  // namespace clquilt

#pragma once

#include <clquilt/matrix.hpp>

#include <cstdint>
#include <utility>

namespace clquilt {

/// Equal-shaped matrices at a fixed stride in one storage. It is a shared handle, as Matrix is.
template <detail::Element T>
class Batch : public detail::Elements<T, detail::BatchView> {
  using Base = detail::Elements<T, detail::BatchView>;
  using Base::view_;

 public:
  Batch() = default;
  /// New storage for `count` matrices, which read as zeros.
  Batch(const Placement& placement, std::int64_t rows, std::int64_t cols, std::int64_t count)
      : Base(detail::BatchView::create(detail::element_type<T>, placement, rows, cols, count)) {}
  explicit Batch(detail::BatchView view) : Base(std::move(view)) {}
  /// A view of `count` matrices that stand side by side in `whole`, whose columns it must divide.
  Batch(const Matrix<T>& whole, std::int64_t count) : Base(detail::BatchView(view_of(whole), count)) {}
  template <std::same_as<std::remove_const_t<T>> Mutable>
  requires std::is_const_v<T> Batch(const Batch<Mutable>& other) : Base(view_of(other)) {}

  Batch(const Batch&) = default;
  Batch& operator=(const Batch&) & = default;

  std::int64_t count() const noexcept { return view_.count(); }
  /// The shape of each matrix.
  std::int64_t rows() const noexcept { return view_.first().rows(); }
  std::int64_t cols() const noexcept { return view_.first().cols(); }

  /// One of the matrices. The index is checked.
  Matrix<T> operator[](std::int64_t index) const { return Matrix<T>(view_.at(index)); }

  /// The same view of every matrix.
  Batch t() const { return Batch(view_.transposed()); }
  Batch h() const { return Batch(view_.transposed().conjugated()); }
  Batch block(std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) const {
    return Batch(view_.block(row, col, rows, cols));
  }
};

}  // namespace clquilt

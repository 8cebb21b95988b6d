#pragma once

#include <clquilt/matrix.hpp>

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace clquilt {

/// Equal-shaped matrices at a fixed stride in one storage. It is a shared handle, as Matrix is.
template <detail::Element T>
class Batch {
 public:
  using value_type = std::remove_const_t<T>;

  Batch() = default;
  /// New storage for `count` matrices, which read as zeros.
  Batch(const Placement& placement, std::int64_t rows, std::int64_t cols, std::int64_t count)
      : view_(detail::BatchView::create(detail::element_type<T>, placement, rows, cols, count)) {}
  explicit Batch(detail::BatchView view) : view_(std::move(view)) {}
  /// A view of `count` matrices that stand side by side in `whole`, whose columns it must divide.
  Batch(const Matrix<T>& whole, std::int64_t count) : view_(view_of(whole), count) {}
  template <std::same_as<value_type> Mutable>
  requires std::is_const_v<T> Batch(const Batch<Mutable>& other) : view_(view_of(other)) {}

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

  /// The elements of all matrices, for an expression.
  Expression<value_type> array() const {
    return Expression<value_type>(detail::Term::input(detail::element_type<T>, view_));
  }

  /// Overwrites the matrices with exactly rows() cols() count() values: each packed in the view's own shape,
  /// one after the other.
  void write(std::span<const value_type> values, Layout layout = Layout::column_major) const
      requires(!std::is_const_v<T>) {
    view_.write(std::as_bytes(values), layout);
  }
  void write(std::initializer_list<value_type> values, Layout layout = Layout::column_major) const
      requires(!std::is_const_v<T>) {
    write(std::span(values.begin(), values.size()), layout);
  }
  /// Waits for the calls that the matrices depend on, and packs them likewise.
  void read(std::span<value_type> values, Layout layout = Layout::column_major) const {
    view_.read(std::as_writable_bytes(values), layout);
  }
  std::vector<value_type> read(Layout layout = Layout::column_major) const {
    std::vector<value_type> values(static_cast<std::size_t>(rows() * cols() * count()));
    read(values, layout);
    return values;
  }

  friend const detail::BatchView& view_of(const Batch& batch) noexcept { return batch.view_; }

 private:
  detail::BatchView view_;
};

}  // namespace clquilt

// Matrix and Vector are shared handles: a copy or a view names the same elements, and `const` on the handle
// leaves them writable, as with a pointer. Matrix<const T> is the read-only form. Assignment rebinds a
// handle, so assigning to a temporary view does not compile: use copy().
#pragma once

#include <clquilt/detail/handle.hpp>

#include <cstdint>
#include <utility>

namespace clquilt {

template <detail::Element T>
class Vector;

template <detail::Element T>
class Matrix : public detail::Handle<T> {
  using Value = std::remove_const_t<T>;

 public:
  /// An empty handle, 0 x 0.
  Matrix() = default;
  /// New storage that reads as zeros.
  Matrix(const Placement& placement, std::int64_t rows, std::int64_t cols)
      : Matrix(detail::View::matrix(detail::element_type<T>, placement, rows, cols)) {}
  explicit Matrix(detail::View view) : detail::Handle<T>(std::move(view)) {}
  template <std::same_as<Value> Mutable>
  requires std::is_const_v<T> Matrix(const Matrix<Mutable>& other) : Matrix(view_of(other)) {}

  Matrix(const Matrix&) = default;
  Matrix(Matrix&&) noexcept = default;
  Matrix& operator=(const Matrix&) & = default;
  Matrix& operator=(Matrix&&) & noexcept = default;

  std::int64_t rows() const noexcept { return this->view_.rows(); }
  std::int64_t cols() const noexcept { return this->view_.cols(); }

  /// The transpose.
  Matrix t() const { return Matrix(this->view_.transposed()); }
  /// The conjugate transpose, which for real elements is the transpose.
  Matrix h() const { return Matrix(this->view_.transposed().conjugated()); }
  Matrix block(std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) const {
    return Matrix(this->view_.block(row, col, rows, cols));
  }
  Vector<T> row(std::int64_t index) const { return Vector<T>(this->view_.row(index)); }
  Vector<T> col(std::int64_t index) const { return Vector<T>(this->view_.col(index)); }
  Vector<T> diagonal() const { return Vector<T>(this->view_.diagonal()); }

  /// A copy of this view in new storage.
  Matrix<Value> clone(const Placement& placement) const {
    return Matrix<Value>(this->view_.clone(detail::element_type<T>, placement, false));
  }
};

template <detail::Element T>
class Vector : public detail::Handle<T> {
  using Value = std::remove_const_t<T>;

 public:
  /// An empty handle.
  Vector() = default;
  /// New storage that reads as zeros.
  Vector(const Placement& placement, std::int64_t size)
      : Vector(detail::View::vector(detail::element_type<T>, placement, size)) {}
  explicit Vector(detail::View view) : detail::Handle<T>(std::move(view)) {}
  template <std::same_as<Value> Mutable>
  requires std::is_const_v<T> Vector(const Vector<Mutable>& other) : Vector(view_of(other)) {}

  Vector(const Vector&) = default;
  Vector(Vector&&) noexcept = default;
  Vector& operator=(const Vector&) & = default;
  Vector& operator=(Vector&&) & noexcept = default;

  /// The elements start, start + step, and so on. A negative step walks backwards.
  Vector slice(std::int64_t start, std::int64_t size, std::int64_t step = 1) const {
    return Vector(this->view_.slice(start, size, step));
  }
  /// The same elements as a size() x 1 matrix.
  Matrix<T> as_matrix() const { return Matrix<T>(this->view_.slice(0, this->size(), 1)); }

  /// A copy of this view in new storage.
  Vector<Value> clone(const Placement& placement) const {
    return Vector<Value>(this->view_.clone(detail::element_type<T>, placement, true));
  }
};

}  // namespace clquilt

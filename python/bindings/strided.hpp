// NumPy's picture of an array, laid over the library's views.
#pragma once

#include <clquilt/clquilt.hpp>

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace clquilt::python {

using detail::BatchView;
using detail::ElementType;
using detail::View;

// An extent or a stride for each of 0 to 3 axes.
using Axes = std::vector<std::int64_t>;

// Where a new array goes, and which of its last two axes is contiguous.
struct Home {
  Placement placement;
  bool column_major = false;
};

// An array in the user's own memory. Its strides count elements.
struct HostArray {
  ElementType type;
  const std::byte* data;
  Axes shape;
  Axes strides;
  std::shared_ptr<void> owner;  // keeps `data` valid
};

// An offset, a shape and strides into a matrix of the library, whose elements are numbered column by column.
// Each stride moves along either the rows or the columns of that matrix.
class Strided {
 public:
  // New storage that reads as zeros.
  static Strided allocate(const Home& home, ElementType type, const Axes& shape);
  // Empty if the library cannot take those strides.
  static std::optional<Strided> borrow(const HostArray& array);
  // For the results of routines.
  static Strided of_batch(ElementType type, const BatchView& side_by_side);
  static Strided of_matrix(ElementType type, const View& matrix);
  static Strided of_vector(ElementType type, const View& vector);

  ElementType type() const { return base_->type; }
  std::size_t ndim() const { return ndim_; }
  std::int64_t offset() const { return offset_; }
  Axes shape() const { return {shape_.end() - static_cast<std::ptrdiff_t>(ndim_), shape_.end()}; }
  Axes strides() const { return {strides_.end() - static_cast<std::ptrdiff_t>(ndim_), strides_.end()}; }
  std::int64_t size() const { return shape_[0] * shape_[1] * shape_[2]; }
  // From one column of the matrix to the next. No smaller stride may run past the end of a column.
  std::int64_t column_stride() const { return base_->matrix.rows(); }
  // Equal for the views of one storage.
  std::uintptr_t storage() const { return reinterpret_cast<std::uintptr_t>(base_.get()); }
  bool is_borrowed() const { return base_->host != nullptr; }
  bool is_column_major() const;
  // Empty for borrowed memory.
  std::optional<Home> home() const;
  bool is_transpose_of(const Strided& other) const;

  // Other elements of the same storage. The caller keeps them in range.
  Strided view(std::int64_t offset, const Axes& shape, const Axes& strides) const;

  // Whether a view of the library names these elements. The functions below throw if none does.
  bool is_regular() const { return find_transposed().has_value(); }
  // The last axis runs down the rows. So C order is the library's own order, and a vector is one column.
  BatchView transposed() const;
  // These index as Python does, and take a vector as one column.
  BatchView batch() const { return ndim_ < 2 ? transposed() : transposed().transposed(); }
  View matrix() const { return batch().first(); }

 private:
  struct Base {
    ElementType type;
    View matrix;
    const std::byte* host = nullptr;
    std::int64_t host_ld = 0;
    std::shared_ptr<void> owner{};
  };

  Strided(std::shared_ptr<const Base> base, std::int64_t offset, const Axes& shape, const Axes& strides);
  static Strided packed(Base base, const Axes& shape, bool column_major);
  std::optional<BatchView> find_transposed() const;

  std::shared_ptr<const Base> base_;
  std::size_t ndim_;
  std::int64_t offset_;
  // Missing axes come first, with an extent of 1.
  std::array<std::int64_t, 3> shape_{1, 1, 1};
  std::array<std::int64_t, 3> strides_{};
};

}  // namespace clquilt::python

#include "strided.hpp"

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

namespace clquilt::python {
namespace {

std::array<std::int64_t, 3> padded(const Axes& axes, std::int64_t filler) {
  if (axes.size() > 3) throw std::invalid_argument("an array has at most 3 dimensions");
  std::array<std::int64_t, 3> result{filler, filler, filler};
  std::ranges::copy_backward(axes, result.end());
  return result;
}

}  // namespace

Strided::Strided(std::shared_ptr<const Base> base, std::int64_t offset, const Axes& shape,
                 const Axes& strides)
    : base_(std::move(base)),
      ndim_(shape.size()),
      offset_(offset),
      shape_(padded(shape, 1)),
      strides_(padded(strides, 0)) {}

// The matrices of a batch stand side by side in the base.
Strided Strided::packed(Base base, const Axes& shape, bool column_major) {
  Strided result(std::make_shared<const Base>(std::move(base)), 0, shape, {});
  const auto [count, rows, cols] = result.shape_;
  result.strides_ = {rows * cols, column_major ? 1 : cols, column_major ? rows : 1};
  return result;
}

Strided Strided::allocate(const Home& home, ElementType type, const Axes& shape) {
  const auto [count, rows, cols] = padded(shape, 1);
  if (shape.size() < 2) return packed({type, View::vector(type, home.placement, cols)}, shape, false);
  const auto [inner, outer] = home.column_major ? std::pair(rows, cols) : std::pair(cols, rows);
  std::int64_t columns = 0;
  if (__builtin_mul_overflow(outer, count, &columns))
    throw Error(ErrorKind::out_of_memory, "the shape has more than 2**63 elements");
  return packed({type, View::matrix(type, home.placement, inner, columns)}, shape, home.column_major);
}

std::optional<Strided> Strided::borrow(const HostArray& array) {
  const auto shape = padded(array.shape, 1);
  const auto strides = padded(array.strides, 0);
  const bool is_empty = std::ranges::count(shape, 0) > 0;
  for (const bool column_major : {false, true}) {
    const std::size_t inner = column_major ? 1 : 2;
    const std::size_t outer = column_major ? 2 : 1;
    // The stride of an axis of one element means nothing.
    std::int64_t ld = shape[outer] > 1 ? strides[outer] : shape[0] > 1 ? strides[0] : shape[inner];
    if (is_empty) {
      ld = shape[inner];
    } else if ((shape[inner] > 1 && strides[inner] != 1) || ld < shape[inner] ||
               (shape[0] > 1 && strides[0] != ld * shape[outer])) {
      continue;
    }
    const View matrix =
        View::borrowed({array.type, shape[inner], shape[outer] * shape[0], false, ld, 0}, array.data);
    return packed({array.type, matrix, array.data, ld, array.owner}, array.shape, column_major);
  }
  return std::nullopt;
}

Strided Strided::of_batch(ElementType type, const BatchView& side_by_side) {
  const View& first = side_by_side.first();
  const View all = BatchView::cut(first, first.cols() * side_by_side.count(), 1).first();
  return packed({type, all}, {side_by_side.count(), first.rows(), first.cols()}, true);
}

Strided Strided::of_matrix(ElementType type, const View& matrix) {
  return packed({type, matrix}, {matrix.rows(), matrix.cols()}, true);
}

Strided Strided::of_vector(ElementType type, const View& vector) {
  return packed({type, vector}, {vector.rows()}, false);
}

bool Strided::is_column_major() const {
  return shape_[1] > 1 && shape_[2] > 1 && std::abs(strides_[1]) < std::abs(strides_[2]);
}

std::optional<Home> Strided::home() const {
  const Placement placement = base_->matrix.placement();
  if (placement.kind() == PlacementKind::borrowed) return std::nullopt;
  return Home{placement, is_column_major()};
}

bool Strided::is_transpose_of(const Strided& other) const {
  const bool same_base = base_ == other.base_ || (is_borrowed() && base_->host == other.base_->host &&
                                                  base_->host_ld == other.base_->host_ld);
  return same_base && ndim_ == 2 && other.ndim_ == 2 && offset_ == other.offset_ &&
         shape_ == std::array{other.shape_[0], other.shape_[2], other.shape_[1]} &&
         strides_[1] == other.strides_[2] && strides_[2] == other.strides_[1];
}

Strided Strided::view(std::int64_t offset, const Axes& shape, const Axes& strides) const {
  return {base_, offset, shape, strides};
}

BatchView Strided::transposed() const {
  std::optional<BatchView> found = find_transposed();
  if (!found) throw std::logic_error("no view of the library has these strides");
  return std::move(*found);
}

// The library's views are blocks, lines with any step, and batches of blocks at a rising step.
std::optional<BatchView> Strided::find_transposed() const {
  const View& base = base_->matrix;
  const auto [count, outer, inner] = shape_;
  if (size() == 0) return BatchView::cut(base.block(0, 0, 0, 0), 0, 0);

  const std::int64_t ld = column_stride();
  const auto step_of = [&](std::size_t axis) -> detail::Cell {
    if (shape_[axis] == 1) return {};
    return std::abs(strides_[axis]) < ld ? detail::Cell{strides_[axis], 0}
                                         : detail::Cell{0, strides_[axis] / ld};
  };
  const detail::Cell origin{offset_ % ld, offset_ / ld};
  const auto may_be = [&](std::size_t axis, detail::Cell step) {
    return shape_[axis] == 1 || step_of(axis) == step;
  };
  const bool is_upright = may_be(2, {1, 0}) && may_be(1, {0, 1});
  if (!is_upright && !(may_be(2, {0, 1}) && may_be(1, {1, 0}))) {
    if (count > 1 || (outer > 1 && inner > 1)) return std::nullopt;
    const detail::Cell step = step_of(inner > 1 ? 2 : 1);
    const View line = step.col == 0 ? base.col(origin.col).slice(origin.row, size(), step.row)
                                    : base.row(origin.row).slice(origin.col, size(), step.col);
    return BatchView(inner > 1 ? line : line.transposed(), 1);
  }

  const auto [rows, cols] = is_upright ? std::pair(inner, outer) : std::pair(outer, inner);
  const View first = base.block(origin.row, origin.col, rows, cols);
  const detail::Cell step = count > 1 ? step_of(0) : detail::Cell{0, cols};
  BatchView members;
  if (step.col >= cols) {
    members = BatchView::cut(first, step.col, count).block(0, 0, rows, cols);
  } else if (step.row >= rows) {
    members = BatchView::cut(first.transposed(), step.row, count).transposed().block(0, 0, rows, cols);
  } else {
    return std::nullopt;
  }
  return is_upright ? members : members.transposed();
}

}  // namespace clquilt::python

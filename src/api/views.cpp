// The members of View that touch no element.
#include "execute/handles.hpp"

namespace clquilt::detail {
namespace {

bool fits(std::int64_t start, std::int64_t size, std::int64_t extent) {
  return start >= 0 && size >= 0 && start <= extent && size <= extent - start;
}

}  // namespace

Placement View::placement() const {
  if (!handle_) return Internals::make_placement(nullptr, {});
  if (handle_->engine) refuse_forked_child();
  return Internals::make_placement(handle_->engine, handle_->storage->future_shards()->home());
}

View View::transposed() const { return {handle_, detail::transposed(window_)}; }

View View::conjugated() const {
  View view = *this;
  if (handle_ && is_complex(handle_->storage->shape().type)) view.window_.conjugated = !window_.conjugated;
  return view;
}

View View::block(std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) const {
  if (!fits(row, rows, window_.rows) || !fits(col, cols, window_.cols)) {
    reject("block: a {} x {} block at ({}, {}) is out of range for a {} x {} matrix", rows, cols, row, col,
           window_.rows, window_.cols);
  }
  return {handle_, subwindow(window_, {{row, row + rows}, {col, col + cols}})};
}

View View::row(std::int64_t index) const {
  if (!fits(index, 1, rows())) reject("row: {} is out of range for a {} x {} matrix", index, rows(), cols());
  return block(index, 0, 1, cols()).transposed();
}

View View::col(std::int64_t index) const {
  if (!fits(index, 1, cols())) reject("col: {} is out of range for a {} x {} matrix", index, rows(), cols());
  return block(0, index, rows(), 1);
}

View View::diagonal() const { return {handle_, diagonal_of(window_)}; }

View View::slice(std::int64_t start, std::int64_t size, std::int64_t step) const {
  if (step == 0) reject("slice: the step is 0");
  const auto last_fits = [&] {
    return size - 1 <= (step > 0 ? (rows() - 1 - start) / step : -(start / step));
  };
  if (size < 0 || !fits(start, size > 0 ? 1 : 0, rows()) || (size > 0 && !last_fits())) {
    reject("slice: {} elements from {} in steps of {} are out of range for a vector of {}", size, start, step,
           rows());
  }
  Window window = subwindow(window_, {{start, start + size}, {0, 1}});
  if (size > 1) window.down = {window.down.row * step, window.down.col * step};
  return {handle_, window};
}

BatchView::BatchView(const View& whole, std::int64_t count) : count_(count) {
  if (count < 0 || (count == 0 ? whole.cols() != 0 : whole.cols() % count != 0)) {
    reject("Batch: the columns of a {} x {} matrix do not divide into {} matrices", whole.rows(),
           whole.cols(), count);
  }
  step_ = {0, count > 0 ? whole.cols() / count : 0};
  first_ = whole.block(0, 0, whole.rows(), step_.col);
}

BatchView BatchView::cut(const View& whole, std::int64_t cols, std::int64_t count) {
  const Window first = subwindow(Internals::window(whole), {{0, whole.rows()}, {0, cols}});
  return {Internals::make_view(Internals::handle(whole), first), {0, cols}, count};
}

View BatchView::at(std::int64_t index) const {
  if (!fits(index, 1, count_)) reject("Batch: matrix {} is out of range for a batch of {}", index, count_);
  const Rect all = all_of(Internals::window(first_));
  return Internals::make_view(Internals::handle(first_),
                              subwindow(Internals::window(first_), {all.rows.shifted(index * step_.row),
                                                                    all.cols.shifted(index * step_.col)}));
}

}  // namespace clquilt::detail

// The untyped core behind Matrix and Vector. Templates stop here.
#pragma once

#include <clquilt/layout.hpp>
#include <clquilt/placement.hpp>

#include <compare>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <span>
#include <utility>

namespace clquilt::detail {

struct StorageHandle;

// A position in a storage, or a step from one position to another.
struct Cell {
  std::int64_t row = 0;
  std::int64_t col = 0;

  auto operator<=>(const Cell&) const = default;
};

// Element (i, j) of a view is the storage's cell origin + i * down + j * across. A window is a block of
// the storage, perhaps transposed, or else a single line through it with any step.
struct Window {
  Cell origin{};
  Cell down{1, 0};
  Cell across{0, 1};
  std::int64_t rows = 0;
  std::int64_t cols = 0;
  bool conjugated = false;

  auto operator<=>(const Window&) const = default;
};

// A matrix in the user's own memory, not yet checked.
struct ForeignLayout {
  ElementType type;
  std::int64_t rows;
  std::int64_t cols;
  bool row_major;
  std::int64_t ld;
  std::int64_t offset;
};

// A vector is a view with one column.
class CLQUILT_API View {
 public:
  View() = default;
  View(const View&) = default;
  View& operator=(const View&) = default;
  View(View&& other) noexcept
      : handle_(std::move(other.handle_)), window_(std::exchange(other.window_, {})) {}
  View& operator=(View&& other) noexcept {
    handle_ = std::exchange(other.handle_, {});
    window_ = std::exchange(other.window_, {});
    return *this;
  }

  static View matrix(ElementType type, const Placement& placement, std::int64_t rows, std::int64_t cols);
  static View vector(ElementType type, const Placement& placement, std::int64_t size);
  static View borrowed(const ForeignLayout& layout, const std::byte* data);
  static View wrapped(const ForeignLayout& layout, const Device& device, _cl_mem* memory, bool writable);

  std::int64_t rows() const noexcept { return window_.rows; }
  std::int64_t cols() const noexcept { return window_.cols; }
  std::int64_t size() const noexcept { return rows() * cols(); }
  Placement placement() const;

  View transposed() const;
  View conjugated() const;
  View block(std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) const;
  View row(std::int64_t index) const;
  View col(std::int64_t index) const;
  View diagonal() const;
  View slice(std::int64_t start, std::int64_t size, std::int64_t step) const;

  void write(std::span<const std::byte> from, Layout layout = Layout::column_major) const;
  void read(std::span<std::byte> to, Layout layout = Layout::column_major) const;
  void print(std::ostream& out) const;
  // The view's elements, packed. Releasing the pointer writes them back, if `writable`.
  std::shared_ptr<std::byte> map(bool writable) const;
  void migrate(const Placement& placement) const;
  View clone(ElementType type, const Placement& placement, bool is_vector) const;

 private:
  friend Internals;
  View(std::shared_ptr<StorageHandle> handle, const Window& window)
      : handle_(std::move(handle)), window_(window) {}

  std::shared_ptr<StorageHandle> handle_;
  Window window_;
};

// Matrix i of a batch is the first one, moved by i * step in its own indices.
class CLQUILT_API BatchView {
 public:
  BatchView() = default;
  // Cuts `whole` into `count` blocks of columns.
  BatchView(const View& whole, std::int64_t count);

  // The same with the width of a block given, which a count of 0 would leave open. It checks nothing.
  static BatchView cut(const View& whole, std::int64_t cols, std::int64_t count);
  static BatchView create(ElementType type, const Placement& placement, std::int64_t rows, std::int64_t cols,
                          std::int64_t count);

  std::int64_t count() const noexcept { return count_; }
  std::int64_t size() const noexcept { return first_.size() * count_; }
  const View& first() const noexcept { return first_; }
  Cell step() const noexcept { return step_; }

  View at(std::int64_t index) const;
  BatchView transposed() const { return {first_.transposed(), {step_.col, step_.row}, count_}; }
  BatchView conjugated() const { return {first_.conjugated(), step_, count_}; }
  BatchView block(std::int64_t row, std::int64_t col, std::int64_t rows, std::int64_t cols) const {
    return {first_.block(row, col, rows, cols), step_, count_};
  }

  void write(std::span<const std::byte> from, Layout layout = Layout::column_major) const;
  void read(std::span<std::byte> to, Layout layout = Layout::column_major) const;

 private:
  BatchView(View first, Cell step, std::int64_t count)
      : first_(std::move(first)), step_(step), count_(count) {}

  View first_;
  Cell step_;
  std::int64_t count_ = 0;
};

}  // namespace clquilt::detail

#pragma once

#include <clquilt/detail/view.hpp>
#include <clquilt/expression.hpp>
#include <clquilt/mapping.hpp>
#include <clquilt/shards.hpp>

#include <initializer_list>
#include <iosfwd>
#include <span>
#include <vector>

namespace clquilt::detail {

// What Matrix and Vector have in common. Its public members are theirs.
template <Element T>
class Handle {
 public:
  using value_type = std::remove_const_t<T>;

  std::int64_t size() const noexcept { return view_.rows() * view_.cols(); }
  Placement placement() const { return view_.placement(); }

  /// The elements, for an expression. A vector is one column.
  Expression<value_type> array() const { return Expression<value_type>(Term::input(element_type<T>, view_)); }

  /// Overwrites the view with exactly size() values, packed in its own shape.
  void write(std::span<const value_type> values, Layout layout = Layout::column_major) const
      requires(!std::is_const_v<T>) {
    view_.write(std::as_bytes(values), layout);
  }
  void write(std::initializer_list<value_type> values, Layout layout = Layout::column_major) const
      requires(!std::is_const_v<T>) {
    write(std::span(values.begin(), values.size()), layout);
  }
  /// Waits for the calls that the view depends on, and packs it into exactly size() values.
  void read(std::span<value_type> values, Layout layout = Layout::column_major) const {
    view_.read(std::as_writable_bytes(values), layout);
  }
  std::vector<value_type> read(Layout layout = Layout::column_major) const {
    std::vector<value_type> values(static_cast<std::size_t>(size()));
    read(values, layout);
    return values;
  }
  /// Waits as read() does. Packed host memory is mapped in place, and anything else through a copy.
  [[nodiscard]] Mapping<T> map() const { return Mapping<T>(view_); }
  /// The cl_mems behind a view on devices, for the user's own kernels.
  [[nodiscard]] ShardGuard shards() const { return {view_, !std::is_const_v<T>}; }

  /// Moves the whole storage, for every handle and view that shares it.
  void migrate(const Placement& placement) const { view_.migrate(placement); }

  /// Waits as read() does, and prints a line for each row. Of more than 16 rows or columns, it reads and
  /// prints only the first four and the last four.
  friend std::ostream& operator<<(std::ostream& out, const Handle& handle) {
    handle.view_.print(out);
    return out;
  }

  friend const View& view_of(const Handle& handle) noexcept { return handle.view_; }

 protected:
  Handle() = default;
  explicit Handle(View view) : view_(std::move(view)) {}

  View view_;
};

}  // namespace clquilt::detail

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

// What Matrix, Vector and Batch have in common. Its public members are theirs.
template <Element T, class Untyped>
class Elements {
 public:
  using value_type = std::remove_const_t<T>;

  /// The elements, for an expression. A vector is one column.
  Expression<value_type> array() const { return Expression<value_type>(Term::input(element_type<T>, view_)); }

  /// Overwrites the view with exactly one value for each element, packed in its own shape. The matrices of a
  /// batch follow each other.
  void write(std::span<const value_type> values, Layout layout = Layout::column_major) const
      requires(!std::is_const_v<T>) {
    view_.write(std::as_bytes(values), layout);
  }
  void write(std::initializer_list<value_type> values, Layout layout = Layout::column_major) const
      requires(!std::is_const_v<T>) {
    write(std::span(values.begin(), values.size()), layout);
  }
  /// Waits for the calls that the view depends on, and packs it likewise.
  void read(std::span<value_type> values, Layout layout = Layout::column_major) const {
    view_.read(std::as_writable_bytes(values), layout);
  }
  std::vector<value_type> read(Layout layout = Layout::column_major) const {
    std::vector<value_type> values(static_cast<std::size_t>(view_.size()));
    read(values, layout);
    return values;
  }

  friend const Untyped& view_of(const Elements& handle) noexcept { return handle.view_; }

 protected:
  Elements() = default;
  explicit Elements(Untyped view) : view_(std::move(view)) {}

  Untyped view_;
};

// The same for what only Matrix and Vector have.
template <Element T>
class Handle : public Elements<T, View> {
 public:
  std::int64_t size() const noexcept { return view_.size(); }
  Placement placement() const { return view_.placement(); }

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

 protected:
  Handle() = default;
  explicit Handle(View view) : Elements<T, View>(std::move(view)) {}

  using Elements<T, View>::view_;
};

}  // namespace clquilt::detail

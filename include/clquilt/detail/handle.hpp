#pragma once

#include <clquilt/detail/view.hpp>
#include <clquilt/mapping.hpp>
#include <clquilt/shards.hpp>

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

  /// Overwrites the view with exactly size() values, packed column-major in its own shape.
  void write(std::span<const value_type> values) const requires(!std::is_const_v<T>) {
    view_.write(std::as_bytes(values));
  }
  /// Waits for the calls that the view depends on, and packs it column-major into exactly size() values.
  void read(std::span<value_type> values) const { view_.read(std::as_writable_bytes(values)); }
  std::vector<value_type> read() const {
    std::vector<value_type> values(static_cast<std::size_t>(size()));
    read(values);
    return values;
  }
  /// Waits as read() does. Packed host memory is mapped in place, and anything else through a copy.
  [[nodiscard]] Mapping<T> map() const { return Mapping<T>(view_); }
  /// The cl_mems behind a view on devices, for the user's own kernels.
  [[nodiscard]] ShardGuard shards() const { return {view_, !std::is_const_v<T>}; }

  /// Moves the whole storage, for every handle and view that shares it.
  void migrate(const Placement& placement) const { view_.migrate(placement); }

  friend const View& view_of(const Handle& handle) noexcept { return handle.view_; }

 protected:
  Handle() = default;
  explicit Handle(View view) : view_(std::move(view)) {}

  View view_;
};

}  // namespace clquilt::detail

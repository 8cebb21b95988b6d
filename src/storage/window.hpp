// The geometry of views. A Rect here is in a window's own indices, unless it is called `cells`.
#pragma once

#include <clquilt/detail/view.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/geometry.hpp"

namespace clquilt::detail {

inline bool is_empty(const Window& window) { return window.rows == 0 || window.cols == 0; }
inline Rect all_of(const Window& window) { return {{0, window.rows}, {0, window.cols}}; }

inline Window transposed(const Window& window) {
  return {window.origin, window.across, window.down, window.cols, window.rows, window.conjugated};
}
Window diagonal_of(Window window);
// The part may reach beyond the window, as the later matrices of a batch do.
Window subwindow(const Window& window, const Rect& part);
// The smallest rectangle of cells around the window.
Rect bounds(const Window& window);
// Whether the window is all of its bounds, as every block is and a diagonal is not.
bool is_solid(const Window& window);
// The part of the window that lies in `cells`. It may be empty.
Rect clip(const Window& window, const Rect& cells);
// Where `part` lies in the window, if all of it does and it runs the same way.
std::optional<Rect> position_in(const Window& window, const Window& part);
// What is left of the window outside `cells`.
std::vector<Window> subtract(const Window& window, const Rect& cells);

// A set of addresses: `count` runs of `length`, each `pitch` after the one before.
struct Footprint {
  std::int64_t start = 0;
  std::int64_t length = 0;
  std::int64_t pitch = 1;
  std::int64_t count = 0;

  std::int64_t end() const { return start + (count - 1) * pitch + length; }
  bool operator==(const Footprint&) const = default;
};

// Cell (row, col) takes `element_size` addresses from base + (row + col * ld) * element_size.
Footprint footprint(const Window& window, std::int64_t base, std::int64_t ld, std::int64_t element_size);
// Exact: interleaved sets that share no address do not overlap.
bool overlaps(const Footprint& first, const Footprint& second);

}  // namespace clquilt::detail

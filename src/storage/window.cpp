#include "storage/window.hpp"

#include <cstdlib>
#include <numeric>
#include <utility>

#include "core/element.hpp"

namespace clquilt::detail {
namespace {

Cell cell_at(const Window& window, std::int64_t row, std::int64_t col) {
  return {window.origin.row + row * window.down.row + col * window.across.row,
          window.origin.col + row * window.down.col + col * window.across.col};
}

// The indices i for which start + i * step is in `allowed`.
Range solve(std::int64_t start, std::int64_t step, Range allowed) {
  if (step < 0) return solve(-start, -step, {1 - allowed.end, 1 - allowed.begin});
  return {ceil_div(allowed.begin - start, step), ceil_div(allowed.end - start, step)};
}

}  // namespace

Window subwindow(const Window& window, const Rect& part) {
  Window result = window;
  result.origin = cell_at(window, part.rows.begin, part.cols.begin);
  result.rows = part.rows.size();
  result.cols = part.cols.size();
  return result;
}

Window diagonal_of(Window window) {
  window.rows = std::min(window.rows, window.cols);
  window.cols = 1;
  if (window.rows > 1) window.down = {1, 1};  // only a block has two rows and two columns
  return window;
}

Rect bounds(const Window& window) {
  if (is_empty(window)) return {};
  const Cell first = window.origin;
  const Cell last = cell_at(window, window.rows - 1, window.cols - 1);
  return {{std::min(first.row, last.row), std::max(first.row, last.row) + 1},
          {std::min(first.col, last.col), std::max(first.col, last.col) + 1}};
}

bool is_solid(const Window& window) { return bounds(window).area() == window.rows * window.cols; }

Rect clip(const Window& window, const Rect& cells) {
  Rect part = all_of(window);
  // At most one of the window's two axes moves along each axis of the storage.
  for (const auto& [axis, allowed] : {std::pair(&Cell::row, cells.rows), std::pair(&Cell::col, cells.cols)}) {
    const std::int64_t start = window.origin.*axis;
    if (window.rows > 1 && window.down.*axis != 0) {
      part.rows = part.rows.intersect(solve(start, window.down.*axis, allowed));
    } else if (window.cols > 1 && window.across.*axis != 0) {
      part.cols = part.cols.intersect(solve(start, window.across.*axis, allowed));
    } else if (!allowed.contains({start, start + 1})) {
      return {};
    }
  }
  return part;
}

std::optional<Rect> position_in(const Window& window, const Window& part) {
  if (window.down != part.down || window.across != part.across) return std::nullopt;
  const Rect position = clip(window, bounds(part));
  return subwindow(window, position) == part ? std::optional(position) : std::nullopt;
}

std::vector<Window> subtract(const Window& window, const Rect& cells) {
  const Rect gone = clip(window, cells);
  if (gone.area() == 0) return {window};
  std::vector<Window> rest;
  for (const Rect& part :
       {Rect{{0, window.rows}, {0, gone.cols.begin}}, Rect{{0, window.rows}, {gone.cols.end, window.cols}},
        Rect{{0, gone.rows.begin}, gone.cols}, Rect{{gone.rows.end, window.rows}, gone.cols}}) {
    if (part.area() > 0) rest.push_back(subwindow(window, part));
  }
  return rest;
}

Footprint footprint(const Window& window, std::int64_t base, std::int64_t ld, std::int64_t element_size) {
  if (is_empty(window)) return {};
  const auto address = [&](Cell cell) { return (cell.row + cell.col * ld) * element_size; };
  const std::int64_t start =
      base + std::min(address(window.origin), address(cell_at(window, window.rows - 1, window.cols - 1)));

  // Each axis, the finer one first, either lengthens the run or repeats it.
  using Axis = std::pair<std::int64_t, std::int64_t>;  // stride and extent
  const auto axis = [&](Cell step, std::int64_t extent) {
    return Axis(extent > 1 ? std::abs(address(step)) : 0, extent);
  };
  const auto [fine, coarse] = std::minmax({axis(window.down, window.rows), axis(window.across, window.cols)});
  Footprint result{start, element_size, element_size, 1};
  for (const auto& [stride, extent] : {fine, coarse}) {
    if (extent == 1) continue;
    if (stride == result.length) {
      result.pitch = result.length *= extent;
    } else {
      result.pitch = stride;
      result.count = extent;
    }
  }
  return result;
}

bool overlaps(const Footprint& first, const Footprint& second) {
  if (first.count == 0 || second.count == 0) return false;
  if (first.pitch < second.pitch) return overlaps(second, first);
  // The first run of `set` that ends after `address`.
  const auto run_after = [](const Footprint& set, std::int64_t address) {
    return std::max<std::int64_t>(0, ceil_div(address - set.start - set.length + 1, set.pitch));
  };
  const std::int64_t from = run_after(first, second.start);
  // After this many runs, the two patterns line up as they did before.
  const std::int64_t period = second.pitch / std::gcd(first.pitch, second.pitch);
  for (std::int64_t run = from; run < first.count && run - from <= period; ++run) {
    const std::int64_t begin = first.start + run * first.pitch;
    const std::int64_t other = run_after(second, begin);
    if (other >= second.count) return false;
    if (second.start + other * second.pitch < begin + first.length) return true;
  }
  return false;
}

}  // namespace clquilt::detail

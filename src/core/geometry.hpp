#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace clquilt::detail {

// The indices from begin up to, but without, end.
struct Range {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return std::max<std::int64_t>(end - begin, 0); }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  Range intersect(Range other) const { return {std::max(begin, other.begin), std::min(end, other.end)}; }
  Range shifted(std::int64_t distance) const { return {begin + distance, end + distance}; }
  // Part number `index`, when the range is cut into parts of `step`.
  Range part(std::int64_t index, std::int64_t step) const {
    return {begin + index * step, begin + index * step + std::min(step, size() - index * step)};
  }

  auto operator<=>(const Range&) const = default;
};

// The range in parts of `step`, of which the last may be shorter.
inline std::vector<Range> runs_of(Range range, std::int64_t step) {
  std::vector<Range> runs;
  for (std::int64_t index = 0; index * step < range.size(); ++index) runs.push_back(range.part(index, step));
  return runs;
}

struct Rect {
  Range rows;
  Range cols;

  std::int64_t area() const { return rows.size() * cols.size(); }
  bool contains(const Rect& other) const { return rows.contains(other.rows) && cols.contains(other.cols); }

  bool operator==(const Rect&) const = default;
};

// The same rectangle in several matrices of a batch. A lone matrix is a batch of one.
struct Box {
  Range batch;
  Range rows;
  Range cols;

  // A double, since costs multiply it further.
  double volume() const {
    return static_cast<double>(batch.size()) * static_cast<double>(rows.size()) *
           static_cast<double>(cols.size());
  }
  Box intersect(const Box& other) const {
    return {batch.intersect(other.batch), rows.intersect(other.rows), cols.intersect(other.cols)};
  }

  auto operator<=>(const Box&) const = default;
};

}  // namespace clquilt::detail

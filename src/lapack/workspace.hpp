// The panels of one factorization, on whichever devices need them.
#pragma once

#include <map>

#include "blas/composite.hpp"
#include "lapack/panel_kernels.hpp"

namespace clquilt::detail {

inline View rows_in(const View& view, Range rows) {
  return view.block(rows.begin, 0, rows.size(), view.cols());
}
inline View cols_in(const View& view, Range cols) {
  return view.block(0, cols.begin, view.rows(), cols.size());
}
inline View rows_below(const View& view, std::int64_t row) { return rows_in(view, {row, view.rows()}); }
inline View adjoint_of(const View& view) { return mirrored(view, Symmetry::hermitian); }

// The range in runs of `width`, of which the last may be shorter.
inline std::vector<Range> runs_of(Range range, std::int64_t width) {
  std::vector<Range> runs;
  for (std::int64_t index = 0; index < ceil_div(range.size(), width); ++index)
    runs.push_back(range.part(index, width));
  return runs;
}

// One of a device's sets of buffers.
struct Slot {
  DeviceState* device;
  std::int64_t index = 0;
};

class Workspace {
 public:
  // A panel, the next one, and one that a slower device may still be using.
  static constexpr std::int64_t look_ahead_slots = 3;

  enum class Part { factors, pivots, tau, v, u, m, shares };

  // For panels of up to `length` rows and `width` columns, of which a device holds up to `panels`. The width
  // shrinks to what fits. Throws if that is not even one column.
  Workspace(Composite& composite, std::int64_t length, std::int64_t width, std::int64_t panels);

  std::int64_t length() const { return length_; }
  std::int64_t width() const { return width_; }

  // Each call for one slot and part gives the same elements. A part is a panel; but `shares` is a panel's
  // transpose, m is square, and the pivots and tau are columns.
  View get(Slot slot, Part part, std::int64_t rows, std::int64_t cols);
  Reflectors<View> reflectors(Slot slot, std::int64_t rows, std::int64_t cols);

  using Launch = std::function<void(const PanelKernels&, const std::vector<Block>&)>;
  // Enqueues one job on parts of one device.
  void run(DeviceState& device, const std::vector<Composite::Guest>& parts, Launch launch) const;

 private:
  Composite& composite_;
  std::int64_t length_;
  std::int64_t width_;
  std::map<std::tuple<std::size_t, std::int64_t, Part>, View> parts_;
};

}  // namespace clquilt::detail

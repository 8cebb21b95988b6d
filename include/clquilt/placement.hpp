#pragma once

#include <clquilt/context.hpp>

#include <cstdint>
#include <memory>
#include <vector>

namespace clquilt {

enum class Axis { columns, rows };

struct SpreadOptions {
  Axis axis = Axis::columns;  ///< Panels of columns or of rows. A Vector is cut along its length either way.
  std::int64_t block = 0;     ///< Columns or rows in a panel. With 0 each device gets one panel.

  bool operator==(const SpreadOptions&) const = default;
};

enum class PlacementKind {
  device,
  spread,
  pinned,
  borrowed,  ///< What borrowed and empty handles report. Nothing can be created there.
};

/// Where the elements of a matrix or vector live: a Device, spread() or pinned().
class CLQUILT_API Placement {
 public:
  Placement(const Device& device);

  PlacementKind kind() const noexcept { return kind_; }
  /// The devices that hold the elements, in the order of the panels. Empty for host memory.
  std::vector<Device> devices() const;

  bool operator==(const Placement&) const = default;

 private:
  friend detail::Internals;
  Placement() = default;

  std::shared_ptr<detail::Engine> engine_;
  PlacementKind kind_ = PlacementKind::borrowed;
  std::vector<std::size_t> devices_;
  SpreadOptions options_;
};

/// Panels dealt to the devices in turn.
CLQUILT_API Placement spread(const std::vector<Device>& devices, SpreadOptions options = {});
/// The same, over the context's devices that have not been dropped.
CLQUILT_API Placement spread(const Context& context, SpreadOptions options = {});
/// Page-locked host memory, which a GPU reads and writes at the full speed of its link.
CLQUILT_API Placement pinned(const Context& context);

}  // namespace clquilt

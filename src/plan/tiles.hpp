// A device's part of a product, and the tile tasks that it yields.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "plan/model.hpp"

namespace clquilt::detail {

// The largest extent that a kernel takes in any dimension.
inline constexpr std::int64_t max_kernel_extent = std::int64_t{1} << 30;

struct TileShape {
  std::int64_t batch = 1;
  std::int64_t rows = 1;
  std::int64_t cols = 1;
  std::int64_t depth = 1;  // of the panels of a and b that stream past the tile
};

struct Traffic {
  double uploaded = 0;
  double downloaded = 0;
  double migrated = 0;
  double staged = 0;

  double total() const { return uploaded + downloaded + migrated + staged; }
};

struct Share {
  std::size_t device = 0;
  std::vector<Box> regions{};  // of the output
  TileShape tile{};
  // The rest is modelled.
  Traffic traffic{};
  bool lends = false;  // other devices fetch operands from this one
  double flops = 0;
  double seconds = 0;

  double tile_count() const;
};

struct TileTask {
  Box box;
  std::int64_t depth = 1;
  // The output already holds beta c plus the terms before this index of k.
  std::int64_t depth_done = 0;
};

// Walks a share's tiles. Neighbours in the walk have a panel of a or of b in common.
class TileCursor {
 public:
  TileCursor() = default;
  explicit TileCursor(const Share& share) : regions_(share.regions), tile_(share.tile) {}

  bool done() const { return region_ == regions_.size(); }
  TileTask next();

 private:
  std::vector<Box> regions_;
  TileShape tile_;
  std::size_t region_ = 0;
  std::int64_t position_ = 0;
};

TileShape choose_tile(const GemmModel& gemm, const DeviceModel& device, const Share& share,
                      std::int64_t max_extent);

// One or two tasks that do the work of `task` in less memory. None, once it is too small to bother.
std::vector<TileTask> shrink(const TileTask& task, bool may_cut_k);

}  // namespace clquilt::detail

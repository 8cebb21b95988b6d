// A device's part of a product, and the tile tasks that it yields.
#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "plan/model.hpp"

namespace clquilt::detail {

// The largest extent that a kernel takes in any dimension.
inline constexpr std::int64_t max_kernel_extent = std::int64_t{1} << 30;
// Lack of memory cuts no tile below this.
inline constexpr std::int64_t smallest_extent = 16;

// The panels of one tile that may be on a device at once: one in a kernel, one queued and one arriving.
inline constexpr std::size_t panels_in_flight = 3;

// How often the end of a tapered tile is halved.
inline constexpr int taper_cuts = 4;

// How a device goes through its tiles.
struct Walk {
  bool along_rows = false;  // or else down one column of tiles after another
  bool keeps_a = true;      // as replicas, for later tiles and calls
  bool keeps_b = true;
  bool tapers = false;  // the last tile is cut up, so that little is left to send when the kernels end
  int tiles_in_flight = 1;
};

struct Traffic {
  double uploaded = 0;
  double downloaded = 0;
  double migrated = 0;
  double staged = 0;

  double total() const { return uploaded + downloaded + migrated + staged; }
  void add(const Traffic& other, double times);
};

struct Share {
  std::size_t device = 0;
  std::vector<Box> regions{};  // of the output
  std::vector<Range> terms{};  // the indices of k that it sums, rising
  TileShape tile{};
  Walk walk{};
  // The rest is modelled.
  Traffic traffic{};
  bool holds_inputs = false;  // other devices fetch operands from this one
  double flops = 0;
  double seconds = 0;

  std::int64_t term_count() const;
  // Without the cuts of the taper.
  double tile_count() const;
  // The next run of up to `depth` terms, from the index `first` on. Empty after the last.
  Range panel_from(std::int64_t first, std::int64_t depth) const;
};

struct TileTask {
  Box box;
  std::int64_t depth = 1;
  // The output already holds beta c plus the terms before this index of k.
  std::int64_t depth_done = 0;
  std::size_t share = 0;  // its position in the plan
};

// Walks a share's tiles. Neighbours in the walk have their panels of a or of b in common.
class TileCursor {
 public:
  TileCursor() = default;
  // The share must outlive it.
  TileCursor(const Share& share, std::size_t position) : share_(&share), share_position_(position) {}

  bool done() const { return tail_.empty() && (share_ == nullptr || region_ == share_->regions.size()); }
  TileTask next();

 private:
  Box next_whole();

  const Share* share_ = nullptr;
  std::size_t share_position_ = 0;
  std::size_t region_ = 0;
  std::int64_t position_ = 0;
  std::vector<Box> tail_;  // what is left of a tapered tile, last first
};

// The extent of each of `count` nearly equal parts. A large one is a multiple of what kernels like.
std::int64_t part_extent(std::int64_t extent, std::int64_t count);

// One or two tasks that do the work of `task` in less memory. None, once it is too small to bother.
std::vector<TileTask> shrink(const TileTask& task, bool may_cut_k);

}  // namespace clquilt::detail

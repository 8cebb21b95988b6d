#include "plan/tiles.hpp"

#include <algorithm>

#include "runtime/element.hpp"

namespace clquilt::detail {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr std::int64_t smallest_extent = 16;

// About half, and for large extents a multiple of what kernels like.
std::int64_t halved(std::int64_t extent) { return round_up(ceil_div(extent, 2), extent > 1024 ? 128 : 1); }

// Whether one buffer of the device holds all that the share needs of an operand, for each of its regions.
template <class Part>
bool is_in_place(const std::vector<Placed>& operand, const Share& share, Part part) {
  return std::ranges::all_of(share.regions, [&](const Box& region) {
    const Box needed = part(region);
    return std::ranges::any_of(operand, [&](const Placed& piece) {
      return piece.device == share.device && piece.box.intersect(needed) == needed;
    });
  });
}

// The most bytes in one tile or panel. A device holds up to 16 of them at a time.
double buffer_budget(const DeviceModel& device, const Share& share) {
  // Behind a link, small buffers start the pipeline sooner. On a CPU nothing overlaps, and every cut means
  // more packing.
  const double wanted = device.overlaps_transfers && share.traffic.total() > 0
                            ? std::clamp(share.traffic.total() / 32, 8 * mebibyte, 128 * mebibyte)
                            : 128 * mebibyte;
  return std::min(
      {wanted, static_cast<double>(device.max_allocation) * 0.875, static_cast<double>(device.memory) / 16});
}

}  // namespace

double Share::tile_count() const {
  double count = 0;
  for (const Box& region : regions) {
    count += Box{{0, ceil_div(region.batch.size(), tile.batch)},
                 {0, ceil_div(region.rows.size(), tile.rows)},
                 {0, ceil_div(region.cols.size(), tile.cols)}}
                 .volume();
  }
  return count;
}

TileTask TileCursor::next() {
  const Box& region = regions_[region_];
  const std::int64_t down = ceil_div(region.rows.size(), tile_.rows);
  const std::int64_t across = ceil_div(region.cols.size(), tile_.cols);
  const std::int64_t col = position_ / down % across;
  const std::int64_t row = col % 2 == 0 ? position_ % down : down - 1 - position_ % down;
  const Box box{region.batch.part(position_ / down / across, tile_.batch), region.rows.part(row, tile_.rows),
                region.cols.part(col, tile_.cols)};
  if (++position_ == down * across * ceil_div(region.batch.size(), tile_.batch)) {
    position_ = 0;
    ++region_;
  }
  return {box, tile_.depth};
}

TileShape choose_tile(const GemmModel& gemm, const DeviceModel& device, const Share& share,
                      std::int64_t max_extent) {
  const std::int64_t cap = max_extent > 0 ? std::min(max_extent, max_kernel_extent) : max_kernel_extent;
  TileShape tile;
  for (const Box& region : share.regions) {
    tile.batch = std::max(tile.batch, std::min(region.batch.size(), max_kernel_extent));
    tile.rows = std::max(tile.rows, std::min(region.rows.size(), cap));
    tile.cols = std::max(tile.cols, std::min(region.cols.size(), cap));
  }
  tile.depth = std::max<std::int64_t>(gemm.may_cut_k() ? std::min(gemm.k, cap) : gemm.k, 1);

  // An operand that is used in place needs no buffer and sets no bound. A lender keeps its kernels short all
  // the same, since the transfers of the others may have to wait for them.
  const auto bounds = [&](const std::vector<Placed>& operand, auto part) {
    return !operand.empty() && (share.lends || !is_in_place(operand, share, part));
  };
  const double budget = buffer_budget(device, share);
  // Halves the longer extent, of `first` and a `second` that may be fixed, until a buffer fits.
  const auto fit = [&](std::int64_t& first, std::int64_t& second, bool may_cut_second, std::int64_t size) {
    while (Box{{0, tile.batch}, {0, first}, {0, second}}.volume() * static_cast<double>(size) > budget) {
      if (tile.batch > 1) {
        tile.batch = halved(tile.batch);
        continue;
      }
      std::int64_t& longer = may_cut_second && second >= first ? second : first;
      if (longer <= smallest_extent) return;
      longer = halved(longer);
    }
  };
  if (bounds(gemm.c, [](const Box& region) { return region; })) {
    fit(tile.rows, tile.cols, true, gemm.output_size);
  }
  if (bounds(gemm.a, [&](const Box& region) { return gemm.a_part(region); })) {
    fit(tile.rows, tile.depth, gemm.may_cut_k(), gemm.input_size);
  }
  if (bounds(gemm.b, [&](const Box& region) { return gemm.b_part(region); })) {
    fit(tile.cols, tile.depth, gemm.may_cut_k(), gemm.input_size);
  }
  return tile;
}

std::vector<TileTask> shrink(const TileTask& task, bool may_cut_k) {
  const Box& box = task.box;
  Range Box::*axis = box.rows.size() > box.cols.size() ? &Box::rows : &Box::cols;
  if (box.batch.size() > 1) {
    axis = &Box::batch;
  } else if (may_cut_k && task.depth > std::max((box.*axis).size(), smallest_extent)) {
    return {{box, halved(task.depth), task.depth_done}};
  } else if ((box.*axis).size() <= smallest_extent) {
    return {};
  }
  std::vector<TileTask> halves(2, task);
  const std::int64_t middle = (box.*axis).begin + halved((box.*axis).size());
  (halves[0].box.*axis).end = middle;
  (halves[1].box.*axis).begin = middle;
  return halves;
}

}  // namespace clquilt::detail

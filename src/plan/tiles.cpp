#include "plan/tiles.hpp"

#include <algorithm>
#include <tuple>

#include "core/element.hpp"

namespace clquilt::detail {
namespace {

std::int64_t halved(std::int64_t extent) { return part_extent(extent, 2); }

std::pair<Box, Box> halves(const Box& box, Range Box::*axis) {
  std::pair parts{box, box};
  (parts.first.*axis).end = (parts.second.*axis).begin = (box.*axis).begin + halved((box.*axis).size());
  return parts;
}

}  // namespace

std::int64_t part_extent(std::int64_t extent, std::int64_t count) {
  const std::int64_t part = ceil_div(extent, count);
  return std::min(extent, round_up(part, part >= 1024 ? 128 : part >= 128 ? 16 : 1));
}

void Traffic::add(const Traffic& other, double times) {
  uploaded += other.uploaded * times;
  downloaded += other.downloaded * times;
  migrated += other.migrated * times;
  staged += other.staged * times;
}

std::int64_t Share::term_count() const {
  std::int64_t count = 0;
  for (const Range& range : terms) count += range.size();
  return count;
}

Range Share::panel_from(std::int64_t first, std::int64_t depth) const {
  const auto range = std::ranges::upper_bound(terms, first, {}, &Range::end);
  return range == terms.end() ? Range{first, first}
                              : Range{std::max(first, range->begin), range->end}.part(0, depth);
}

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
  if (tail_.empty()) {
    tail_.push_back(next_whole());
    Range Box::*const axis = share_->walk.along_rows ? &Box::cols : &Box::rows;
    const bool is_tapered = share_->walk.tapers && region_ == share_->regions.size();
    for (int cuts = 0; is_tapered && cuts < taper_cuts && (tail_.front().*axis).size() > 1; ++cuts) {
      const auto [first, second] = halves(tail_.front(), axis);
      tail_.front() = first;
      tail_.insert(tail_.begin(), second);
    }
  }
  const Box box = tail_.back();
  tail_.pop_back();
  return {box, share_->tile.depth, 0, share_position_};
}

Box TileCursor::next_whole() {
  const Box& region = share_->regions[region_];
  const TileShape& tile = share_->tile;
  const std::int64_t down = ceil_div(region.rows.size(), tile.rows);
  const std::int64_t across = ceil_div(region.cols.size(), tile.cols);
  const bool along_rows = share_->walk.along_rows;
  const std::int64_t length = along_rows ? across : down;
  const std::int64_t strip = position_ % (down * across) / length;
  const std::int64_t step = strip % 2 == 0 ? position_ % length : length - 1 - position_ % length;
  const Box box{region.batch.part(position_ / down / across, tile.batch),
                region.rows.part(along_rows ? strip : step, tile.rows),
                region.cols.part(along_rows ? step : strip, tile.cols)};
  if (++position_ == down * across * ceil_div(region.batch.size(), tile.batch)) {
    position_ = 0;
    ++region_;
  }
  return box;
}

std::vector<TileTask> shrink(const TileTask& task, bool may_cut_k) {
  const Box& box = task.box;
  Range Box::*axis = box.rows.size() > box.cols.size() ? &Box::rows : &Box::cols;
  std::vector<TileTask> smaller{task};
  if (box.batch.size() > 1) {
    axis = &Box::batch;
  } else if (may_cut_k && task.depth > std::max((box.*axis).size(), smallest_extent)) {
    smaller[0].depth = halved(task.depth);
    return smaller;
  } else if ((box.*axis).size() <= smallest_extent) {
    return {};
  }
  smaller.push_back(task);
  std::tie(smaller[0].box, smaller[1].box) = halves(box, axis);
  return smaller;
}

}  // namespace clquilt::detail

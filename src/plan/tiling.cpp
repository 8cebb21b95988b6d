#include "plan/tiling.hpp"

#include <cmath>
#include <tuple>

#include "core/element.hpp"

namespace clquilt::detail {
namespace {

// The pool rounds sizes up by an eighth at most, and kernels take some scratch.
constexpr double usable_workspace = 0.85;
constexpr double max_batch_tile_bytes = 0x1p27;
constexpr std::int64_t least_tapered_extent = 128 << taper_cuts;

double real(std::int64_t count) { return static_cast<double>(count); }

// `largest`, then the parts of it in 2, 3, 4, 6, 8, 12, ..., down to about `least`.
std::vector<std::int64_t> extents(std::int64_t largest, std::int64_t least) {
  std::vector<std::int64_t> result{largest};
  for (std::int64_t count = 2; result.back() > least; count += count % 3 == 0 ? count / 3 : count / 2) {
    const std::int64_t extent = std::max(part_extent(largest, count), least);
    if (extent < result.back()) result.push_back(extent);
  }
  return result;
}

// An input, as one tile shape cuts it. The sizes count the elements of one layer of the batch.
struct Input {
  double panel;
  double strip;  // the panels of one tile
  double whole;
  double strips;
  double bytes;  // that a copy of an element takes, or 0
  double seconds;
  double wait;  // for each panel, beside the seconds of its elements
};

class TilingSearch {
 public:
  TilingSearch(const GemmModel& gemm, const DeviceModel& device, const Demand& demand)
      : gemm_(gemm), device_(device), demand_(demand), room_(real(device.workspace) * usable_workspace) {}

  Tiling run() {
    const TileShape& largest = demand_.largest;
    const double elements = std::min(room_ / 16, real(device_.max_allocation)) / real(gemm_.output_size);
    least_ = gemm_.may_cut_k()
                 ? std::clamp<std::int64_t>(std::llround(std::sqrt(elements) / 2), smallest_extent, 256)
                 : smallest_extent;
    depths_ = gemm_.may_cut_k() ? extents(largest.depth, least_) : std::vector{largest.depth};
    for (const std::int64_t batch : extents(largest.batch, 1)) {
      if (batch > 1) try_depths({batch, largest.rows, largest.cols});
    }
    const std::vector<std::int64_t> widths = extents(largest.cols, least_);
    for (const std::int64_t rows : extents(largest.rows, least_)) {
      for (const std::int64_t cols : widths) try_depths({1, rows, cols});
    }
    return best_;
  }

 private:
  // Memory comes first, then the limits on time, then speed. An excess of 1 is none.
  struct Rank {
    double memory_excess = std::numeric_limits<double>::infinity();
    double time_excess = 1;
    double seconds = 0;

    // A near tie goes to the earlier, larger tile.
    bool beats(const Rank& other) const {
      return std::tuple(memory_excess, time_excess, seconds * 1.001) <
             std::tuple(other.memory_excess, other.time_excess, other.seconds);
    }
  };

  void try_depths(TileShape tile) {
    // No tiling ends sooner than its kernels do.
    tile.depth = depths_.front();
    const bool has_fit = best_rank_.memory_excess == 1 && best_rank_.time_excess == 1;
    if (has_fit && launch_seconds(device_, tile, demand_.flops) >= best_rank_.seconds) return;
    const bool is_smallest = tile.batch == 1 && std::max(tile.rows, tile.cols) <= least_;
    if (!is_smallest && tile_bytes(tile) > std::min(room_, real(device_.max_allocation))) return;
    Rank previous;
    for (const std::int64_t depth : depths_) {
      tile.depth = depth;
      const Rank rank = consider(tile);
      if (previous.beats(rank) && previous.memory_excess == 1) return;
      previous = rank;
    }
  }

  double tile_bytes(const TileShape& tile) const {
    return demand_.c_out.is_copied ? real(tile.batch) * real(tile.rows) * real(tile.cols) *
                                         real(gemm_.output_size) * gemm_.c_arrangement.stretch_of(tile)
                                   : 0;
  }

  // For an operand whose runs of consecutive elements lie along the extent `run`.
  double element_seconds(const Demand::Operand& operand, const TileShape& tile, std::int64_t TileShape::*run,
                         std::int64_t element_size) const {
    const TileShape matrices{gemm_.batch, gemm_.m, gemm_.n, gemm_.k};
    if (device_.is_cpu || tile.*run >= matrices.*run) return operand.element_seconds;
    return std::max(operand.element_seconds,
                    operand.direct_seconds * short_run_overhead(tile.*run * element_size));
  }

  double output_seconds(const Demand::Operand& operand, const TileShape& tile) const {
    const double elements = real(tile.batch) * real(tile.rows) * real(tile.cols);
    const auto run = gemm_.c_arrangement.is_row_major ? &TileShape::cols : &TileShape::rows;
    return elements * element_seconds(operand, tile, run, gemm_.output_size) +
           operand.wait(elements * real(gemm_.output_size));
  }

  Input input(const Demand::Operand& operand, const TileShape& tile, std::int64_t TileShape::*width,
              bool runs_along_k, double stretch) const {
    const double batch = real(tile.batch) * stretch;
    const double depth = real(demand_.whole.depth);
    const double panel = batch * real(tile.*width) * real(tile.depth);
    return {panel,
            batch * real(tile.*width) * depth,
            batch * real(demand_.whole.*width) * depth,
            real(ceil_div(demand_.whole.*width, tile.*width)),
            operand.is_copied ? real(gemm_.input_size) : 0,
            element_seconds(operand, tile, runs_along_k ? &TileShape::depth : width, gemm_.input_size),
            operand.wait(panel * real(gemm_.input_size))};
  }

  Rank consider(const TileShape& tile) {
    const Input a = input(demand_.a, tile, &TileShape::rows, gemm_.a_arrangement.is_row_major,
                          gemm_.a_arrangement.stretch_of(tile));
    const Input b = input(demand_.b, tile, &TileShape::cols, !gemm_.b_arrangement.is_row_major,
                          gemm_.b_arrangement.stretch_of(tile));
    Rank best;
    for (const bool along_rows : {false, true}) {
      if (demand_.along_rows == !along_rows) continue;
      Tiling tiling{.tile = tile, .walk = {.along_rows = along_rows}};
      const Rank rank = along_rows ? complete(tiling, a, b) : complete(tiling, b, a);
      if (rank.beats(best)) best = rank;
      if (!rank.beats(best_rank_)) continue;
      best_rank_ = rank;
      best_ = tiling;
    }
    return best;
  }

  // The walk stays on one strip of `outer` while it passes all of `inner`.
  Rank complete(Tiling& tiling, const Input& outer, const Input& inner) const {
    const TileShape& tile = tiling.tile;
    Walk& walk = tiling.walk;
    const double layers = real(demand_.whole.batch) / real(tile.batch);
    const double tiles = std::ceil(layers) * outer.strips * inner.strips;
    const double panels = real(ceil_div(demand_.whole.depth, tile.depth));
    tiling.launches = tiles * panels;
    tiling.compute_seconds = tiling.launches * launch_seconds(device_, tile, demand_.flops / tiling.launches);
    // One tile is fed while another is sent home. Tiles of few panels also need one that just computes.
    walk.tiles_in_flight = device_.is_cpu || panels >= panels_in_flight ? 2 : 3;

    const double streamed = std::min(tiling.launches, 2.0 * panels_in_flight);
    const double outputs = std::min<double>(tiles, walk.tiles_in_flight) * tile_bytes(tile);
    const double outer_panels = streamed * outer.panel * outer.bytes;
    const double inner_panels = streamed * inner.panel * inner.bytes;
    const double strip = outer.strip * outer.bytes;
    const double inner_layer = inner.whole * inner.bytes;
    // The least recently used replica goes first, so a strip that is done lingers while the next one comes.
    const bool keeps_inner = outputs + layers * (inner_layer + outer.whole * outer.bytes) <= room_ ||
                             (outer.strips > 1 && outputs + inner_layer + 2 * strip <= room_);
    const bool keeps_outer = keeps_inner || outputs + inner_panels + strip + outer_panels / 2 <= room_;
    const double inner_passes = keeps_inner ? 1 : outer.strips;
    const double outer_passes = keeps_outer ? 1 : inner.strips;
    walk.keeps_a = walk.along_rows ? keeps_outer : keeps_inner;
    walk.keeps_b = walk.along_rows ? keeps_inner : keeps_outer;
    tiling.a_passes = walk.along_rows ? outer_passes : inner_passes;
    tiling.b_passes = walk.along_rows ? inner_passes : outer_passes;

    const double c_in = output_seconds(demand_.c_in, tile);
    const double c_out = output_seconds(demand_.c_out, tile);
    const double compute = tiling.compute_seconds;
    const double step = compute / tiling.launches;
    // The arrival of one strip of each input.
    const double outer_in = outer.strip * outer.seconds + panels * outer.wait;
    const double inner_in = inner.strip * inner.seconds + panels * inner.wait;
    const double all_in =
        layers * (outer.whole * outer.seconds + outer.strips * panels * outer.wait) * outer_passes +
        layers * (inner.whole * inner.seconds + inner.strips * panels * inner.wait) * inner_passes +
        tiles * c_in;
    const double all_out = tiles * c_out;
    tiling.seconds = all_in + compute + all_out;
    if (!device_.is_cpu) {
      // Each bound is the arrival of a first part of the inputs, and the kernels that cannot start before it.
      const double first_step = (outer_in + inner_in) / panels + c_in;
      const double first_tile = outer_in + inner_in + c_in;
      const double first_strip = outer_in * outer_passes + inner.strips * (inner_in + c_in);
      const double tile_end = std::max(first_step + panels * step, first_tile + step);
      // The first tile of each later strip waits too, for what the link had no time to bring ahead of it.
      const double slack = (inner.strips - 1) * std::max(0.0, panels * step - inner_in - c_in);
      const double head_start = std::min(
          step + slack, (walk.tiles_in_flight - 1) * std::min<double>(panels, panels_in_flight) * step);
      const double opening = first_tile - (keeps_inner ? inner_in : 0);
      const double stalls = (outer.strips - 1) * std::max(0.0, opening - head_start - (panels - 1) * step);
      const double delay =
          std::max(tile_end - panels * step, first_strip + step - inner.strips * panels * step);
      const double kernels_end = std::max(delay + compute + stalls, all_in + step);
      walk.tapers = keeps_outer && c_out > 10 * transfer_latency && c_out < panels * step &&
                    (walk.along_rows ? tile.cols : tile.rows) >= least_tapered_extent;
      TileShape last = tile;
      if (walk.tapers) (walk.along_rows ? last.cols : last.rows) >>= taper_cuts;
      tiling.seconds = std::max(kernels_end + output_seconds(demand_.c_out, last), tile_end + all_out);
    }

    const double buffer = std::max({tile_bytes(tile), outer.panel * outer.bytes, inner.panel * inner.bytes});
    const double least_memory = keeps_outer ? 0 : outputs + outer_panels + inner_panels;
    return {std::max({1.0, least_memory / room_, buffer / (real(device_.max_allocation) * usable_workspace),
                      tile.batch > 1 ? buffer / max_batch_tile_bytes : 0}),
            std::max({1.0, step / demand_.max_launch_seconds, panels * step / demand_.max_tile_seconds}),
            tiling.seconds};
  }

  const GemmModel& gemm_;
  const DeviceModel& device_;
  const Demand& demand_;
  double room_;
  std::int64_t least_ = 0;  // of the extents tried
  std::vector<std::int64_t> depths_;
  Tiling best_;
  Rank best_rank_;
};

}  // namespace

Tiling choose_tiling(const GemmModel& gemm, const DeviceModel& device, const Demand& demand) {
  return TilingSearch(gemm, device, demand).run();
}

}  // namespace clquilt::detail

// Chooses and launches the kernel for a strip of LU or QR.
#include "kernels/factor/strips.hpp"

#include <fmt/core.h>

#include <bit>
#include <optional>

#include "cl/factor/lu_strip.hpp"
#include "cl/factor/lu_tiles.hpp"
#include "cl/factor/qr_strip.hpp"
#include "cl/factor/qr_tiles.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

// STRIP of cl/factor/strips.cl.
std::int64_t portable_strip_width(const DeviceProperties& device) {
  const std::int64_t group_size = segment_group_size(device);
  return group_size == 1 ? 16 : std::min<std::int64_t>(group_size, 32);
}

// Launches a strip's kernel for each step: see cl/factor/strips.cl.
class StripSteps {
 public:
  StripSteps(Launcher& launcher, std::string_view name, std::string_view source, const Block& a)
      : kernel_(launcher, name, source, a.type),
        // Every group reads the whole board.
        tasks_(std::min<std::int64_t>(ceil_div(a.rows, kernel_.group_size()), 128)),
        steps_(kernel_.is_serial() ? 0 : a.cols) {
    if (kernel_.is_serial()) return;
    const std::int64_t lines = 2 * (kernel_.groups_for(tasks_) + 1);
    board_ = launcher.scratch(lines * portable_strip_width(launcher.device()) * size_of(a.type));
    notes_ = launcher.scratch(lines * 8);
  }

  // The step and the two buffers come before and after the arguments.
  template <class... Arguments>
  void run(Arguments... arguments) const {
    for (std::int32_t step = -1; step < steps_; ++step)
      kernel_.run(tasks_, {step, arguments..., Writes{board_.get()}, Writes{notes_.get()}});
  }

 private:
  SegmentKernel kernel_;
  std::int64_t tasks_;
  std::int64_t steps_;
  std::shared_ptr<Buffer> board_;
  std::shared_ptr<Buffer> notes_;
};

// How cl/factor/tiles.cl cuts a strip.
struct Tiles {
  Waits waits;
  std::int64_t group_size;
  std::int64_t item_rows;
  std::int64_t width;
  std::int64_t levels;
  bool takes_turns;  // whether the groups of one stack take all stacks
  std::int64_t most_cols;
};

// None if the strip is too tall.
std::optional<Tiles> tiles_for(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows) {
  constexpr std::int64_t full_group = 256;
  constexpr std::int64_t most_row_bytes = 64;
  const DeviceProperties& device = launcher.device();
  const auto group_size = static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(
      std::min({full_group, launcher.group_limit("lu_tiles"), launcher.group_limit("qr_tiles")}))));
  if (segment_group_size(device) == 1 || group_size < 32) return std::nullopt;
  const auto width_for = [&](std::int64_t item_bytes, std::int64_t item_rows) {
    return std::min(most_row_bytes, item_bytes / item_rows) / size_of(type);
  };

  if (waits == Waits::no || group_size < full_group) {
    const std::int64_t item_rows = rows <= 4 * group_size ? 4 : 8;
    if (rows > item_rows * group_size) return std::nullopt;
    return Tiles{Waits::no,
                 group_size,
                 item_rows,
                 width_for(knob("K_PB", 256), item_rows),
                 1,
                 true,
                 portable_strip_width(device)};
  }
  // A tile takes up to half of a compute unit's registers.
  const std::int64_t units = std::min(device.info.compute_units, 255);
  std::int64_t item_rows = rows <= 2 * group_size           ? 2
                           : rows <= 4 * group_size         ? 4
                           : rows <= 8 * group_size * units ? 8
                                                            : 16;
  item_rows = knob("K_ROWS", item_rows);  // KNOB
  const std::int64_t width = width_for(512, item_rows);
  const std::int64_t levels = ceil_div(rows, item_rows * group_size);
  if (levels > units) return std::nullopt;
  if (units / levels == 1)
    return Tiles{waits, group_size, item_rows, width, levels, true, knob("K_TURNS", 16)};
  const std::int64_t cols = units / levels * width;
  // Products are fastest with whole tiles of their own.
  return Tiles{waits,
               group_size,
               item_rows,
               width,
               levels,
               false,
               cols > 64 ? cols - cols % knob("K_ROUND", 64) : cols};
}

// The board holds `board_cols` columns. The other arguments follow those of the strip.
template <class... Arguments>
void run_tiles(Launcher& launcher, std::string_view name, std::string_view source, const Tiles& tiles,
               const Block& a, std::int64_t board_cols, Arguments... arguments) {
  const bool waits = tiles.waits == Waits::yes;
  const SegmentKernel kernel(
      launcher, name, source, a.type,
      fmt::format(" -DROWS={} -DWIDTH={} -DWAITS={:d}", tiles.item_rows, tiles.width, waits),
      SegmentKernel::ExactGroup{tiles.group_size});
  const std::int64_t stacks = ceil_div(a.cols, tiles.width);
  const std::int64_t groups = tiles.levels * (tiles.takes_turns ? 1 : stacks);
  const std::int64_t lines =
      tiles.levels > 1 ? round_up(stacks * a.cols * (tiles.levels + 1) * (tiles.width + 2), 32) : 0;
  const std::int64_t whole = lines + board_cols * round_up(a.rows + 1, 16);
  const auto board = launcher.scratch(whole * size_of(a.type));
  const auto run = [&](std::int64_t tasks, std::int64_t blanks) {
    kernel.run(tasks, {blanks, static_cast<std::int32_t>(a.rows), static_cast<std::int32_t>(a.cols),
                       Writes{a.buffer}, a.offset, a.col_stride, arguments..., Writes{board.get()}, lines});
  };
  if (groups > 1) run(launcher.device().info.compute_units, groups > tiles.levels ? whole : lines);
  run(groups, 0);
}

std::int64_t most_cols(const Launcher& launcher, const std::optional<Tiles>& tiles) {
  return tiles ? tiles->most_cols : portable_strip_width(launcher.device());
}

}  // namespace

std::int64_t strip_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows) {
  return most_cols(launcher, tiles_for(launcher, waits, type, rows));
}

bool launch_lu_strip(Launcher& launcher, Waits waits, const Block& a, const Block& pivots,
                     std::int64_t first) {
  const std::optional<Tiles> tiles = tiles_for(launcher, waits, a.type, a.rows);
  if (a.cols > most_cols(launcher, tiles)) return false;
  if (tiles) {
    run_tiles(launcher, "lu_tiles", cl_source::factor_lu_tiles, *tiles, a, a.cols + 1, Writes{pivots.buffer},
              pivots.offset, first);
  } else {
    StripSteps(launcher, "lu_strip", cl_source::factor_lu_strip, a)
        .run(a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride,
             Writes{pivots.buffer}, pivots.offset, first);
  }
  return true;
}

bool launch_qr_strip(Launcher& launcher, Waits waits, const Block& a, const Block& tau) {
  const std::optional<Tiles> tiles = tiles_for(launcher, waits, a.type, a.rows);
  if (a.cols > most_cols(launcher, tiles)) return false;
  if (tiles) {
    // Nothing reads the columns of the last tile.
    run_tiles(launcher, "qr_tiles", cl_source::factor_qr_tiles, *tiles, a,
              std::max<std::int64_t>(round_up(a.cols, tiles->width) - tiles->width, 0), Writes{tau.buffer},
              tau.offset);
  } else {
    StripSteps(launcher, "qr_strip", cl_source::factor_qr_strip, a)
        .run(a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride,
             Writes{tau.buffer}, tau.offset);
  }
  return true;
}

}  // namespace clquilt::detail

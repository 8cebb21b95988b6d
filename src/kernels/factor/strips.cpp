// Chooses and launches the kernel for a strip of LU or QR.
#include "kernels/factor/strips.hpp"

#include <fmt/core.h>

#include <bit>
#include <optional>

#include "cl/factor/lu_cpu.hpp"
#include "cl/factor/lu_steps.hpp"
#include "cl/factor/lu_tiles.hpp"
#include "cl/factor/qr_cpu.hpp"
#include "cl/factor/qr_steps.hpp"
#include "cl/factor/qr_tiles.hpp"
#include "kernels/common/segments.hpp"

namespace clquilt::detail {
namespace {

// The three kernels of a factorization. They take the same arguments after those of the strip.
struct Method {
  struct Program {
    std::string_view name;
    std::string_view source;
  };
  Program cpu;
  Program tiles;
  Program steps;
  std::int64_t cached_bytes;  // of a strip on a CPU
};

// LU's kernel works by halves, so it can do with a more distant cache.
constexpr Method lu_method{{"lu_cpu", cl_source::factor_lu_cpu},
                           {"lu_tiles", cl_source::factor_lu_tiles},
                           {"lu_steps", cl_source::factor_lu_steps},
                           4 << 20};
constexpr Method qr_method{{"qr_cpu", cl_source::factor_qr_cpu},
                           {"qr_tiles", cl_source::factor_qr_tiles},
                           {"qr_steps", cl_source::factor_qr_steps},
                           512 << 10};

bool is_serial(const Launcher& launcher) { return segment_group_size(launcher.device()) == 1; }

std::int64_t power_below(std::int64_t count) {
  return static_cast<std::int64_t>(std::bit_floor(static_cast<std::uint64_t>(count)));
}

// STRIP of cl/factor/steps.cl.
std::int64_t steps_width(const Launcher& launcher) {
  return std::min<std::int64_t>(segment_group_size(launcher.device()), 32);
}

template <class... Arguments>
void run_steps(Launcher& launcher, const Method& method, const Block& a, Arguments... arguments) {
  const SegmentKernel kernel(launcher, method.steps.name, method.steps.source, a.type);
  // Every group reads the whole board.
  const std::int64_t tasks = std::min<std::int64_t>(ceil_div(a.rows, kernel.group_size()), 128);
  const std::int64_t lines = 2 * (kernel.groups_for(tasks) + 1);
  const auto board = launcher.scratch(lines * steps_width(launcher) * size_of(a.type));
  const auto notes = launcher.scratch(lines * 8);
  for (std::int32_t step = -1; step < a.cols; ++step) {
    kernel.run(tasks, {step, a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset,
                       a.col_stride, arguments..., Writes{board.get()}, Writes{notes.get()}});
  }
}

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
std::optional<Tiles> tiles_for(const Launcher& launcher, const Method& method, Waits waits, ElementType type,
                               std::int64_t rows) {
  constexpr std::int64_t full_group = 256;
  constexpr std::int64_t most_row_bytes = 64;
  const std::int64_t group_size = power_below(std::min(full_group, launcher.group_limit(method.tiles.name)));
  if (group_size < 32) return std::nullopt;
  const bool is_portable = waits == Waits::no || group_size < full_group;
  const std::int64_t units = is_portable ? 1 : std::min(launcher.device().info.compute_units, 255);
  // Fewer rows make shorter steps, but each count is a program to build.
  const std::int64_t item_rows =
      std::clamp<std::int64_t>(2 * power_below(ceil_div(std::max<std::int64_t>(rows, 1), group_size) - 1),
                               is_portable ? 4 : 2, is_portable || rows <= 8 * group_size * units ? 8 : 16);
  const std::int64_t levels = std::max<std::int64_t>(ceil_div(rows, item_rows * group_size), 1);
  if (levels > units) return std::nullopt;
  // On NVIDIA a tile takes up to half of a compute unit's registers. Other GPUs give a work-item fewer.
  const std::int64_t width = std::min(most_row_bytes, (is_portable ? 256 : 512) / item_rows) / size_of(type);
  if (is_portable) return Tiles{Waits::no, group_size, item_rows, width, 1, true, 32};
  if (units / levels == 1)
    return Tiles{waits, group_size, item_rows, width, levels, true, std::max<std::int64_t>(width, 16)};
  // The lines on the board take no more room than the strip.
  const std::int64_t stacks =
      std::min(units / levels, levels > 1 ? rows / ((levels + 1) * (width + 2)) : units);
  // Products are fastest with whole tiles of their own.
  const std::int64_t cols = stacks * width;
  return Tiles{waits, group_size, item_rows, width, levels, false, cols > 64 ? cols - cols % 64 : cols};
}

template <class... Arguments>
void run_tiles(Launcher& launcher, const Method& method, const Tiles& tiles, const Block& a,
               Arguments... arguments) {
  const SegmentKernel kernel(
      launcher, method.tiles.name, method.tiles.source, a.type,
      fmt::format(" -DROWS={} -DWIDTH={} -DWAITS={:d}", tiles.item_rows, tiles.width,
                  tiles.waits == Waits::yes),
      SegmentKernel::ExactGroup{.size = tiles.group_size, .has_fallback = tiles.waits == Waits::yes});
  const std::int64_t stacks = ceil_div(a.cols, tiles.width);
  const std::int64_t groups = tiles.levels * (tiles.takes_turns ? 1 : stacks);
  const std::int64_t lines =
      tiles.levels > 1 ? round_up(stacks * a.cols * (tiles.levels + 1) * (tiles.width + 2), 32) : 0;
  const std::int64_t whole = lines + (a.cols + 1) * round_up(a.rows + 1, 16);
  const auto board = launcher.scratch(whole * size_of(a.type));
  const auto run = [&](std::int64_t tasks, std::int64_t blanks) {
    kernel.run(tasks, {blanks, static_cast<std::int32_t>(a.rows), static_cast<std::int32_t>(a.cols),
                       Writes{a.buffer}, a.offset, a.col_stride, arguments..., Writes{board.get()}, lines});
  };
  if (groups > 1) run(launcher.device().info.compute_units, whole);
  run(groups, 0);
}

std::int64_t width_of(const Launcher& launcher, const Method& method, Waits waits, ElementType type,
                      std::int64_t rows) {
  if (is_serial(launcher))
    return power_below(std::clamp<std::int64_t>(
        method.cached_bytes / size_of(type) / std::max<std::int64_t>(rows, 1), 16, 64));
  const std::optional<Tiles> tiles = tiles_for(launcher, method, waits, type, rows);
  return tiles ? tiles->most_cols : steps_width(launcher);
}

template <class... Arguments>
bool launch_strip(Launcher& launcher, const Method& method, Waits waits, const Block& a,
                  Arguments... arguments) {
  if (is_serial(launcher)) {
    SegmentKernel(launcher, method.cpu.name, method.cpu.source, a.type)
        .run(1, {a.rows, static_cast<std::int32_t>(a.cols), Writes{a.buffer}, a.offset, a.col_stride,
                 arguments...});
    return true;
  }
  const std::optional<Tiles> tiles = tiles_for(launcher, method, waits, a.type, a.rows);
  if (a.cols > (tiles ? tiles->most_cols : steps_width(launcher))) return false;
  tiles ? run_tiles(launcher, method, *tiles, a, arguments...) : run_steps(launcher, method, a, arguments...);
  return true;
}

}  // namespace

std::int64_t lu_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows) {
  return width_of(launcher, lu_method, waits, type, rows);
}

std::int64_t qr_width(const Launcher& launcher, Waits waits, ElementType type, std::int64_t rows) {
  return width_of(launcher, qr_method, waits, type, rows);
}

bool launch_lu_strip(Launcher& launcher, Waits waits, const Block& a, const Block& pivots,
                     std::int64_t first) {
  return launch_strip(launcher, lu_method, waits, a, Writes{pivots.buffer}, pivots.offset, first);
}

bool launch_qr_strip(Launcher& launcher, Waits waits, const Block& a, const Block& tau) {
  return launch_strip(launcher, qr_method, waits, a, Writes{tau.buffer}, tau.offset);
}

}  // namespace clquilt::detail

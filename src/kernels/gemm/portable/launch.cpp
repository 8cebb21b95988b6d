// Launches the portable GEMM family, the fallback for every device.
#include "kernels/gemm/portable/config.hpp"

#include <algorithm>
#include <string>

#include "cl/gemm/portable/kernel.hpp"
#include "kernels/common/elements.hpp"

namespace clquilt::detail {
namespace {

constexpr std::string_view program_name = "gemm_portable";

// The bits of the kernel's `flags`.
constexpr std::int32_t a_along_depth = 1;
constexpr std::int32_t b_along_depth = 2;
constexpr std::int32_t a_conjugated = 4;
constexpr std::int32_t b_conjugated = 8;
constexpr std::int32_t sets_partial = 16;
constexpr std::int32_t adds_to_partial = 32;

// Keeps a launch's work-items countable in 32 bits.
constexpr std::int64_t max_launch_items = std::int64_t{1} << 30;
// Enough tiles to fill any device.
constexpr std::int64_t max_scratch = max_gemm_scratch / 8;

std::int32_t narrow(std::int64_t value) { return static_cast<std::int32_t>(value); }

std::int32_t layout_flags(const GemmProblem& problem) {
  return (problem.a.column_major() ? 0 : a_along_depth) | (problem.b.column_major() ? b_along_depth : 0);
}

ProgramSpec program_for(const DeviceProperties& device, const GemmProblem& problem,
                        const PortableConfig& config) {
  std::string options = element_options(problem.type, problem.output);
  options.reserve(128);
  const auto define = [&](std::string_view prefix, int value) {
    options.append(prefix) += std::to_string(value);
  };
  define(" -DTILE_ROWS=", config.tile.rows);
  define(" -DTILE_COLS=", config.tile.cols);
  define(" -DTILE_DEPTH=", config.tile.depth);
  define(" -DITEM_ROWS=", config.tile.item_rows);
  define(" -DITEM_COLS=", config.tile.item_cols);
  if (config.fixes_layouts) define(" -DFIXED_FLAGS=", layout_flags(problem));
  if (device.driver == Driver::pocl) options += " -DFIXED_GRID";
  return {.name = program_name, .source = cl_source::gemm_portable_kernel, .options = std::move(options)};
}

// PoCL must always get the same grid, so there the kernels loop over their work.
Grid grid_for(const DeviceProperties& device, std::int64_t groups, const PortableTile& tile) {
  const std::int64_t fixed_groups = std::int64_t{8} * std::max(device.info.compute_units, 1);
  return {.groups = device.driver == Driver::pocl ? fixed_groups : groups, .group_size = tile.items()};
}

std::int64_t slices_in(std::int64_t depth, const PortableConfig& config) {
  return std::min(config.slices, ceil_div(depth, config.slice_depth));
}

// The tiles that one launch covers.
struct TileRange {
  std::int64_t first;
  std::int64_t count;
};

void multiply(Launcher& launcher, Kernel& kernel, const GemmProblem& problem, const PortableConfig& config,
              TileRange tiles, std::int64_t first_depth, Buffer* partial) {
  const DeviceMatrix &a = problem.a, &b = problem.b, &c = problem.c;
  std::int32_t flags =
      layout_flags(problem) | (a.conjugated ? a_conjugated : 0) | (b.conjugated ? b_conjugated : 0);
  if (partial != nullptr) flags |= first_depth == 0 ? sets_partial : adds_to_partial;
  const std::int64_t slices = slices_in(problem.k - first_depth, config);
  // clang-format off
  launcher.run(kernel, grid_for(launcher.device(), tiles.count * slices, config.tile),
               {narrow(problem.m), narrow(problem.n), narrow(problem.k), problem.lowest(), problem.highest(), flags,
                tiles.first, narrow(tiles.count), narrow(slices), narrow(first_depth), narrow(config.slice_depth),
                Reads{a.buffer}, a.offset, a.leading(), a.batch_stride,
                Reads{b.buffer}, b.offset, b.leading(), b.batch_stride,
                Writes{partial != nullptr ? partial : c.buffer}, c.offset, c.col_stride, c.batch_stride,
                value_argument(problem.type, problem.alpha), value_argument(problem.type, problem.beta),
                Reads{problem.verdicts}});
  // clang-format on
}

void finish(Launcher& launcher, Kernel& kernel, const GemmProblem& problem, const PortableConfig& config,
            TileRange tiles, Buffer* partial) {
  const DeviceMatrix& c = problem.c;
  const std::int64_t groups = tiles.count * config.tile.size() / config.tile.items();
  launcher.run(kernel, grid_for(launcher.device(), groups, config.tile),
               {narrow(problem.m), narrow(problem.n), problem.lowest(), problem.highest(), tiles.first,
                narrow(tiles.count), narrow(slices_in(problem.k, config)), Reads{partial}, Writes{c.buffer},
                c.offset, c.col_stride, c.batch_stride, value_argument(problem.type, problem.alpha),
                value_argument(problem.type, problem.beta)});
}

bool suits(const DeviceProperties& device, ElementType type, Math /*math*/) { return device.supports(type); }

// What the kernel gets out of one compute unit. OpenCL reports nothing on a unit's width or its rate in
// double.
double flops_per_cycle(const DeviceProperties& device, ElementType type) {
  if (device.info.kind == DeviceKind::cpu) return device.is_llvmpipe() ? 0.04 : 2;
  if (device.driver != Driver::nvidia) {
    // Intel counts each of its narrow vector engines as a compute unit.
    const double single = device.shares_host_memory || device.info.vendor.starts_with("Intel") ? 10 : 80;
    return needs_double(type) ? single / 8 : single;
  }
  const int capability = device.compute_capability;
  const bool has_64_lanes = capability == 60 || (capability >= 70 && capability <= 80);
  const bool has_fast_double = capability >= 60 && capability <= 100 && capability % 10 == 0;
  const double single = has_64_lanes ? 90 : 180;
  return needs_double(type) ? single / (has_fast_double ? 2 : 32) : single;
}

double flops_per_second(const DeviceProperties& device, ElementType type) {
  const int clock_mhz = device.clock_mhz > 0 ? device.clock_mhz : 1000;
  return flops_per_cycle(device, type) * std::max(device.info.compute_units, 1) * clock_mhz * 1e6;
}

void launch(Launcher& launcher, const GemmProblem& problem) {
  launch_portable_gemm(
      launcher, problem,
      choose_portable_config(launcher.device(), problem, launcher.group_limit(program_name)));
}

}  // namespace

void launch_portable_gemm(Launcher& launcher, const GemmProblem& problem, const PortableConfig& config) {
  const ProgramSpec program = program_for(launcher.device(), problem, config);
  Kernel& multiplier = launcher.kernel(program, "multiply");
  const std::int64_t tiles = config.tile.count_in(problem);

  if (problem.k <= config.slice_depth) {
    const std::int64_t step = max_launch_items / config.tile.items();
    for (std::int64_t first = 0; first < tiles; first += step) {
      multiply(launcher, multiplier, problem, config, {first, std::min(step, tiles - first)}, 0, nullptr);
    }
    return;
  }

  // The sums wait in scratch memory, unrounded, until all of k is in.
  Kernel& finisher = launcher.kernel(program, "finish");
  const std::int64_t tile_bytes = config.slices * config.tile.size() * size_of(sum_type(problem.type));
  const std::int64_t step = std::clamp<std::int64_t>(max_scratch / tile_bytes, 1, tiles);
  const std::shared_ptr<Buffer> partial = launcher.scratch(step * tile_bytes);
  for (std::int64_t first = 0; first < tiles; first += step) {
    const TileRange range{first, std::min(step, tiles - first)};
    for (std::int64_t depth = 0; depth < problem.k; depth += config.slices * config.slice_depth) {
      multiply(launcher, multiplier, problem, config, range, depth, partial.get());
    }
    finish(launcher, finisher, problem, config, range, partial.get());
  }
}

const GemmFamily portable_gemm{"portable", suits, flops_per_second, launch};

}  // namespace clquilt::detail

#include "kernels/gemm_cpu_config.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "runtime/element.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t kib = 1024;
constexpr std::int64_t depth_unit = 16;  // whole vectors of any type
constexpr std::int64_t col_unit = 6;     // whole register tiles

// The cost model counts vector multiply-adds, of which a core does two in a cycle.
constexpr double cost_to_pack_vector = 24;
constexpr double cost_to_wake_workers = 30e3;
constexpr double cost_of_second_launch = 150e3;

CpuKernelShape choose_shape(const DeviceProperties& device, ElementType type) {
  const std::int64_t element = size_of(sum_type(type));
  const auto floats = std::bit_floor(static_cast<unsigned>(std::clamp(device.float_vector_width, 4, 16)));
  CpuKernelShape shape{};
  shape.workers = std::max<std::int64_t>(device.info.compute_units, 1);
  shape.vector_bytes = 4 * std::int64_t{floats};
  // Only AVX-512 is sure to have 32 registers.
  shape.panel_vectors = floats == 16 ? 4 : 2;
  // PoCL reports a core's second-level cache as its local memory.
  const std::int64_t cache = std::min(device.local_memory, 1536 * kib);
  const std::int64_t depth = cache >= 1024 * kib ? 256 : cache >= 256 * kib ? 192 : 32;
  shape.max_depth = depth;
  shape.strip_cols = 384 / element;
  shape.a_bytes = cache * 50 / 100;
  return shape;
}

// The least multiple of `unit` that covers `extent` in `count` pieces.
std::int64_t piece_size(std::int64_t extent, std::int64_t count, std::int64_t unit) {
  return round_up(ceil_div(extent, count), unit);
}

// The same, in as few pieces as `limit` allows.
std::int64_t even_piece(std::int64_t extent, std::int64_t limit, std::int64_t unit) {
  return piece_size(extent, ceil_div(extent, limit / unit * unit), unit);
}

std::int64_t count_tiles(const CpuGemmConfig& config, const GemmProblem& problem) {
  return problem.batch * ceil_div(problem.m, config.tile_rows) * ceil_div(problem.n, config.tile_cols);
}

// Of the busiest worker.
double cost_of(const CpuGemmConfig& config, const GemmProblem& problem) {
  const std::int64_t slices = ceil_div(problem.k, config.slice_depth);
  const std::int64_t tasks = count_tiles(config, problem) * slices;
  const auto rows = static_cast<double>(std::min(config.tile_rows, problem.m));
  const auto cols = static_cast<double>(std::min(config.tile_cols, problem.n));
  const double terms = rows * cols * (is_complex(problem.type) ? 2 : 1);
  const double vectors_per_element =
      static_cast<double>(size_of(sum_type(problem.type))) / static_cast<double>(config.shape.vector_bytes);
  const double task = (terms + cost_to_pack_vector * (rows + cols)) * vectors_per_element *
                      static_cast<double>(config.slice_depth);
  const double adding =
      cost_of_second_launch + cost_to_pack_vector * terms * vectors_per_element * static_cast<double>(slices);
  return task * static_cast<double>(ceil_div(tasks, config.shape.workers)) +
         (tasks > 1 ? cost_to_wake_workers : 0) + (slices > 1 ? adding : 0);
}

}  // namespace

CpuGemmConfig choose_cpu_config(const DeviceProperties& device, const GemmProblem& problem) {
  const CpuKernelShape shape = choose_shape(device, problem.type);
  const std::int64_t element = size_of(sum_type(problem.type));
  const std::int64_t panel_rows = shape.panel_vectors * shape.vector_bytes / element;
  const std::int64_t block_depth = even_piece(problem.k, shape.max_depth, depth_unit);
  const std::int64_t max_rows = shape.a_bytes / (block_depth * element) / panel_rows * panel_rows;
  const std::int64_t least_row_tiles = ceil_div(problem.m, max_rows);

  CpuGemmConfig best{};
  double best_cost = std::numeric_limits<double>::infinity();
  const auto consider = [&](std::int64_t row_tiles, std::int64_t col_tiles, std::int64_t slices) {
    CpuGemmConfig config{shape, piece_size(problem.m, row_tiles, panel_rows),
                         piece_size(problem.n, col_tiles, col_unit), ceil_div(problem.k, slices),
                         block_depth};
    if (size_of(problem.output) == 2) {
      const std::int64_t room = std::min(1024 * kib, max_gemm_scratch / shape.workers);
      const std::int64_t max_cols = std::max(room / (config.tile_rows * element), col_unit);
      config.tile_cols = even_piece(config.tile_cols, max_cols, col_unit);
    }
    const double cost = cost_of(config, problem);
    if (cost < best_cost &&
        (slices == 1 || cpu_scratch_bytes(config, problem) <= shape.workers * 128 * kib)) {
      best = config;
      best_cost = cost;
    }
  };

  consider(least_row_tiles, 1, 1);
  if (best_cost < cost_to_wake_workers) return best;
  // Each way to arrange the workers as a grid over c, and then with slices along k for the spare ones.
  const std::int64_t workers = ceil_div(shape.workers, problem.batch);
  for (std::int64_t across = 1; across <= workers; ++across) {
    const std::int64_t down = workers / across;
    if (workers / down != across) continue;
    consider(round_up(least_row_tiles, down), across, 1);
  }
  if (const std::int64_t slices = workers / least_row_tiles; slices > 1) consider(least_row_tiles, 1, slices);
  return best;
}

std::int64_t cpu_scratch_bytes(const CpuGemmConfig& config, const GemmProblem& problem) {
  const std::int64_t slices = ceil_div(problem.k, config.slice_depth);
  if (slices == 1 && size_of(problem.output) != 2) return 0;
  const std::int64_t tiles = count_tiles(config, problem);
  const std::int64_t held = slices > 1 ? tiles * slices : std::min(tiles, config.shape.workers);
  return held * config.tile_rows * config.tile_cols * size_of(sum_type(problem.type));
}

}  // namespace clquilt::detail

#include "kernels/gemm/cpu/config.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/element.hpp"

namespace clquilt::detail {
namespace {

constexpr std::int64_t kib = 1024;
constexpr std::int64_t col_unit = 6;  // whole register tiles
constexpr std::int64_t max_tile_rows = 2048;
constexpr std::int64_t max_narrow_tile_bytes = 1024 * kib;
constexpr std::int64_t max_kept_bytes = 2176 * kib;  // of each worker: 1,024 columns of double and some slack
constexpr std::int64_t least_blocks_to_keep = 3;

// The cost model counts vector multiply-adds, of which a core does two in a cycle.
constexpr double cost_to_pack_vector = 24;
constexpr double cost_to_wake_workers = 30e3;
constexpr double cost_of_second_launch = 150e3;

// The least multiple of `unit` that covers `extent` in `count` pieces.
std::int64_t piece_size(std::int64_t extent, std::int64_t count, std::int64_t unit) {
  return round_up(ceil_div(extent, count), unit);
}

// The same, in as few pieces as `limit` allows.
std::int64_t even_piece(std::int64_t extent, std::int64_t limit, std::int64_t unit) {
  return piece_size(extent, ceil_div(extent, limit / unit * unit), unit);
}

// A 16-bit c cannot hold sums that are still growing.
bool has_narrow_output(const GemmProblem& problem) { return size_of(problem.output) == 2; }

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

std::int64_t packed_column_bytes(const CpuKernelShape& shape, ElementType type) {
  return shape.max_depth * size_of(sum_type(type)) + shape.vector_bytes;
}

// Cuts each product into a multiple of `down` tiles down, by `across`, by `slices`, as far as its sizes
// allow.
CpuGemmConfig cut(const CpuKernelShape& shape, const GemmProblem& problem, std::int64_t down,
                  std::int64_t across, std::int64_t slices) {
  const std::int64_t element = size_of(sum_type(problem.type));
  const std::int64_t panel_rows = shape.panel_vectors * shape.vector_bytes / element;
  CpuGemmConfig config{};
  config.shape = shape;
  config.slice_depth = ceil_div(problem.k, slices);
  config.block_depth = even_piece(config.slice_depth, shape.max_depth, depth_unit);
  const std::int64_t max_rows = std::min(shape.a_bytes / (config.block_depth * element), max_tile_rows);
  const std::int64_t row_tiles = ceil_div(problem.m, max_rows / panel_rows * panel_rows);
  config.keeps_strips = shape.may_keep_strips && slices == 1 && size_of(problem.type) > 2 &&
                        row_tiles >= least_blocks_to_keep * down && 2 * config.block_depth > shape.max_depth;
  if (config.keeps_strips) {
    const std::int64_t room = std::min(max_kept_bytes, max_gemm_scratch / shape.workers);
    const std::int64_t max_cols =
        std::max<std::int64_t>(room / packed_column_bytes(shape, problem.type) / shape.strip_cols, 1) *
        shape.strip_cols;
    config.tile_rows = piece_size(problem.m, down, panel_rows);
    config.tile_cols = piece_size(problem.n, round_up(ceil_div(problem.n, max_cols), across), col_unit);
    return config;
  }
  config.tile_rows = piece_size(problem.m, round_up(row_tiles, down), panel_rows);
  config.tile_cols = piece_size(problem.n, across, col_unit);
  if (has_narrow_output(problem)) {
    const std::int64_t room = std::min(max_narrow_tile_bytes, max_gemm_scratch / shape.workers);
    const std::int64_t max_cols = std::max(room / (config.tile_rows * element), col_unit);
    config.tile_cols = even_piece(config.tile_cols, max_cols, col_unit);
  }
  return config;
}

// Slices may take a small part of the memory that the inputs do.
bool slices_fit(const CpuGemmConfig& config, const GemmProblem& problem) {
  const std::int64_t slices = ceil_div(problem.k, config.slice_depth);
  const std::int64_t input_elements = (problem.m + problem.n) * problem.k;
  const std::int64_t sums = round_up(problem.m, config.tile_rows) * round_up(problem.n, config.tile_cols);
  const std::int64_t limit =
      std::min(input_elements / 8, max_gemm_scratch / size_of(sum_type(problem.type)) / problem.batch);
  return sums <= limit / slices;
}

}  // namespace

CpuKernelShape choose_cpu_shape(const DeviceProperties& device, ElementType type) {
  const std::int64_t element = size_of(sum_type(type));
  const auto floats = std::bit_floor(static_cast<unsigned>(std::clamp(device.float_vector_width, 4, 16)));
  CpuKernelShape shape{};
  shape.workers = std::max<std::int64_t>(device.info.compute_units, 1);
  shape.vector_bytes = 4 * std::int64_t{floats};
  // Only AVX-512 is sure to have 32 registers.
  shape.panel_vectors = floats == 16 ? 4 : 2;
  // PoCL reports a core's second-level cache as its local memory.
  const std::int64_t cache = std::min(device.local_memory, 1536 * kib);
  // Less than half of it: small pages fill its sets unevenly, and a second hardware thread may share it.
  shape.a_bytes = cache * 45 / 100;
  shape.max_depth = std::min<std::int64_t>(cache / kib, 256) / depth_unit * depth_unit;
  // Whole vectors and whole register tiles, for any type.
  shape.strip_cols = (cache >= 1024 * kib ? 384 : 192) / element;
  shape.may_keep_strips = device.driver == Driver::pocl;
  return shape;
}

CpuGemmConfig choose_cpu_config(const CpuKernelShape& shape, const GemmProblem& problem) {
  CpuGemmConfig best = cut(shape, problem, 1, 1, 1);
  double best_cost = cost_of(best, problem);
  if (best_cost < cost_to_wake_workers) return best;
  // Equal tiles of a triangle hold unequal work. A tall or narrow one is better cut like a rectangle.
  best.shares_by_area = problem.is_triangular() && problem.m < 4 * problem.n &&
                        problem.n >= 32 * shape.workers && !has_narrow_output(problem);
  if (best.shares_by_area) return best;

  const auto try_grids = [&](std::int64_t workers, std::int64_t slices) {
    // Steps through the distinct quotients, which are few even on many cores.
    for (std::int64_t down = workers; down > 0; down = workers / (workers / down + 1)) {
      const CpuGemmConfig config = cut(shape, problem, down, workers / down, slices);
      if (slices > 1 && !slices_fit(config, problem)) continue;
      if (const double cost = cost_of(config, problem); cost < best_cost) {
        best = config;
        best_cost = cost;
      }
    }
  };
  // The workers on one product: so that the batch takes one round, or else a number of full rounds.
  const std::int64_t for_one_round = shape.workers / problem.batch;
  const std::int64_t for_full_rounds = shape.workers / std::gcd(shape.workers, problem.batch);
  try_grids(for_one_round, 1);
  if (for_full_rounds != for_one_round) try_grids(for_full_rounds, 1);
  for (std::int64_t slices = for_one_round; slices > 1 && best_cost > cost_of_second_launch; slices /= 2) {
    try_grids(for_one_round / slices, slices);
  }
  return best;
}

std::int64_t cpu_scratch_bytes(const CpuGemmConfig& config, const GemmProblem& problem) {
  if (config.keeps_strips)
    return config.shape.workers * round_up(config.tile_cols, config.shape.strip_cols) *
           packed_column_bytes(config.shape, problem.type);
  const std::int64_t slices = ceil_div(problem.k, config.slice_depth);
  if (slices == 1 && !has_narrow_output(problem)) return 0;
  const std::int64_t tiles = count_tiles(config, problem);
  const std::int64_t held = slices > 1 ? tiles * slices : std::min(tiles, config.shape.workers);
  return held * config.tile_rows * config.tile_cols * size_of(sum_type(problem.type));
}

}  // namespace clquilt::detail

#include "kernels/gemm/emulated/config.hpp"

#include <cmath>

#include "kernels/gemm/nvidia/config.hpp"

namespace clquilt::detail {
namespace {

// A multiple of every tile's sides.
constexpr std::int64_t least_block = 256;

double real(std::int64_t count) { return static_cast<double>(count); }

}  // namespace

PlaneShape::PlaneShape(ElementType type, std::int64_t m, std::int64_t n, std::int64_t k)
    : has_residues(needs_double(type)),
      planes(has_residues ? 16 : 2),
      parts(is_complex(type) ? 2 : 1),
      tile_cols(has_residues ? 256 : 128),
      rows(round_up(m, 128)),
      cols(round_up(n, tile_cols)),
      terms(round_up(k, (has_residues ? 256 : 128) / parts)) {}

std::int64_t PlaneShape::operand_bytes(std::int64_t lines, std::int64_t copies) const {
  constexpr std::int64_t line_record = 24;
  const std::int64_t plane_bytes = parts * (has_residues ? 1 : 2);
  return lines * (terms * (planes * copies * plane_bytes + 1) + line_record);
}

std::optional<PlaneKernel> tensor_core_kernel(const DeviceProperties& device) {
  if (device.driver != Driver::nvidia || device.compute_capability < 80) return std::nullopt;
  return device.compute_capability == 90 ? PlaneKernel::wgmma : PlaneKernel::mma;
}

std::vector<Range> emulated_runs(std::int64_t k) {
  return runs_of({0, k}, round_up(ceil_div(k, ceil_div(k, max_emulated_depth)), least_block));
}

std::optional<EmulationConfig> fit_blocks(PlaneKernel kernel, const GemmProblem& problem,
                                          std::int64_t workspace, std::int64_t max_allocation) {
  const std::int64_t depth = emulated_runs(problem.k).front().size();
  // This also keeps the count of a launch's tiles within 32 bits.
  constexpr std::int64_t max_block = 1 << 18;
  EmulationConfig config{kernel, std::min(problem.m, max_block), std::min(problem.n, max_block)};
  while (true) {
    const PlaneShape shape(problem.type, config.rows, config.cols, depth);
    if (shape.a_bytes() + shape.b_bytes() + shape.residue_bytes() <= workspace &&
        std::max({shape.a_bytes(), shape.b_bytes(), shape.residue_bytes()}) <= max_allocation)
      return config;
    if (std::max(config.rows, config.cols) <= least_block) return std::nullopt;
    const bool cuts_rows =
        config.cols <= least_block || (config.rows > least_block && shape.a_bytes() > shape.b_bytes());
    std::int64_t& extent = cuts_rows ? config.rows : config.cols;
    extent = round_up(ceil_div(extent, 2), least_block);
  }
}

// The constants were measured on an H100.
double emulation_gain(const DeviceProperties& device, const GemmProblem& problem,
                      const EmulationConfig& config, double native_rate) {
  constexpr double launch_seconds = 30e-6;  // of a block's kernels together
  constexpr double busy_part = 0.65;        // of the tensor cores' peak
  constexpr double cycles_between_tiles = 2500;
  const double units = device.info.compute_units, clock = device.clock_mhz * 1e6;
  const double bytes_per_second = (is_data_centre_chip(device) ? 9 : 3) * units * clock;

  const std::vector<Range> runs = emulated_runs(problem.k);
  const PlaneShape block(problem.type, config.rows, config.cols, runs.front().size());
  const double in_band = problem.band.area(problem.m, problem.n) / (real(problem.m) * real(problem.n));
  const double down = real(ceil_div(problem.m, config.rows)), across = real(ceil_div(problem.n, config.cols));

  // A byte takes half the time of a half, of which float has three products.
  const auto instruction =
      config.kernel == PlaneKernel::wgmma ? NvidiaInstruction::wgmma : NvidiaInstruction::narrow_mma;
  const double tile_flops =
      2 * real(128 * block.tile_cols * block.parts * block.terms) * (block.has_residues ? 0.5 : 3);
  const double tile_cycles =
      tile_flops / (busy_part * flops_per_cycle(device, ElementType::float16, instruction));
  const double multiplying =
      std::ceil(real(block.tiles()) * in_band / units) * (tile_cycles + cycles_between_tiles) / clock;

  // Splitting reads an operand twice. It splits a again for each block, unless a is one block.
  const auto splitting = [&](std::int64_t lines, std::int64_t bytes) {
    return real(2 * lines * block.terms * size_of(problem.type) + bytes) / bytes_per_second;
  };
  const double joining = 3 * in_band * real(block.residue_bytes()) / bytes_per_second;
  const double seconds = down * across * (launch_seconds + multiplying + joining) +
                         (down > 1 ? down * across : 1) * splitting(block.rows, block.a_bytes()) +
                         across * splitting(block.cols, block.b_bytes());
  return problem.flops() / native_rate / (seconds * real(std::ssize(runs) * problem.batch));
}

}  // namespace clquilt::detail

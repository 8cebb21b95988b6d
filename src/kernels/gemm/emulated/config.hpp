// Whether and how a product is emulated. See docs/kernels/emulation.md.
#pragma once

#include <optional>
#include <vector>

#include "kernels/gemm/family.hpp"

namespace clquilt::detail {

// What multiplies the planes.
enum class PlaneKernel { wgmma, mma, portable };

// The proof of the error bound needs this many terms.
inline constexpr std::int64_t least_emulated_depth = 512;
// Integer sums could overflow beyond twice this many terms. Longer runs would gain little, and need more
// scratch.
inline constexpr std::int64_t max_emulated_depth = 16384;
// The guard judges c in squares of this side.
inline constexpr std::int64_t guarded_square = 128;

struct EmulationConfig {
  PlaneKernel kernel;
  // The blocks of c that are computed at once. Their size changes no bit of the result.
  std::int64_t rows;
  std::int64_t cols;
};

// The extents that cl/gemm/emulated/split_operand.cl gives a block of a product.
struct PlaneShape {
  PlaneShape(ElementType type, std::int64_t m, std::int64_t n, std::int64_t k);

  std::int64_t a_bytes() const { return operand_bytes(rows, parts); }
  std::int64_t b_bytes() const { return operand_bytes(cols, 1); }
  std::int64_t residue_bytes() const { return has_residues ? planes * parts * rows * cols : 0; }
  std::int64_t tiles() const { return parts * rows / 128 * (cols / tile_cols) * (has_residues ? planes : 1); }

  bool has_residues;  // in double
  std::int64_t planes;
  std::int64_t parts;      // the real numbers in an element
  std::int64_t tile_cols;  // a tile has 128 lines of a
  std::int64_t rows;       // these three are padded
  std::int64_t cols;
  std::int64_t terms;

 private:
  std::int64_t operand_bytes(std::int64_t lines, std::int64_t copies) const;
};

// Nothing on a device with no tensor cores that the library reaches.
std::optional<PlaneKernel> tensor_core_kernel(const DeviceProperties& device);

// A longer sum is cut into even parts, each a product of its own.
std::vector<Range> emulated_runs(std::int64_t k);

// The largest blocks whose scratch fits, or nothing if not even the smallest does.
std::optional<EmulationConfig> fit_blocks(PlaneKernel kernel, const GemmProblem& problem,
                                          std::int64_t workspace, std::int64_t max_allocation);

// Modelled: how many times faster than at `native_rate` the product runs.
double emulation_gain(const DeviceProperties& device, const GemmProblem& problem,
                      const EmulationConfig& config, double native_rate);

struct EmulationScratch {
  EmulationScratch(Launcher& launcher, const GemmProblem& problem, const EmulationConfig& config);

  std::shared_ptr<Buffer> a;
  std::shared_ptr<Buffer> b;
  std::shared_ptr<Buffer> residues;
  std::shared_ptr<Buffer> verdicts;
};

// Computes the squares of c that the guard allows, and leaves its verdicts for the native kernel. The problem
// is one matrix and one of the emulated_runs. `tally` is null, or takes the guard's counts.
void launch_emulated_squares(Launcher& launcher, const GemmProblem& problem, const EmulationConfig& config,
                             const EmulationScratch& scratch, Buffer* tally);

}  // namespace clquilt::detail

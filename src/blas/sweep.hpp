// The memory-bound routines run where their data lives. A sweep is cut into patches that each lie within one
// shard of every operand, and a patch runs on the home of its first operand. What lives elsewhere is copied
// there.
#pragma once

#include <limits>

#include "blas/operand.hpp"
#include "core/band.hpp"

namespace clquilt::detail {

// Which of an operand's elements a patch needs.
enum class Follows {
  patch,    // those with its indices
  rows,     // of a column, those with its rows
  cols,     // of a row, those with its columns
  nothing,  // all
};

struct SweepOperand {
  Operand operand;
  Mode mode;
  Follows follows = Follows::patch;
  Band band{};  // in host memory, nothing outside it is read or written
};

// One patch, with its operands on its device.
struct Patch {
  std::size_t number;  // patches are numbered column by column
  Rect rect;
  std::vector<Block> blocks;
  std::span<const std::complex<double>> scalars;
};

struct Sweep {
  ElementType type;  // that the devices compute in
  // The first gives the shape. A patch that its band does not meet is left out.
  std::vector<SweepOperand> operands;
  std::vector<Factor> scalars{};
  // It must take a patch with no elements and no buffers, which has PoCL compile its kernel.
  std::function<void(DeviceLauncher&, const Patch&)> launch{};
  // If set, the launches may wait, and this follows the last of them.
  std::function<void()> finish{};
  bool keeps_columns_whole = false;
  std::int64_t max_elements = std::numeric_limits<std::int64_t>::max();
  std::int64_t max_cols = std::numeric_limits<std::int64_t>::max();
};

enum class Ending { later, before_return };

// Uses the operands and scalars, beside whatever `call` already uses. With no elements, only `finish` runs.
void run_sweep(Call& call, Sweep sweep, Ending ending = Ending::later);

}  // namespace clquilt::detail

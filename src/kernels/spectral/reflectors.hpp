// The two launches for each reflector of a reduction to tridiagonal or bidiagonal form. Each also takes
// blocks with no elements and no buffers.
#pragma once

#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

// The most reflectors of one side that a panel holds.
inline constexpr std::int64_t most_panel_reflectors = 32;

// What multiplies a column: a Hermitian matrix, of which the lower triangle is read, the adjoint of a matrix,
// or the matrix itself.
enum class Multiplier { hermitian, adjoint, plain };

// How a product is left in partial sums: see cl/spectral/product.cl.
struct PartialSums {
  std::int64_t parts = 1;
  std::int64_t quadratic_rows = 0;
};
inline constexpr std::int64_t most_partial_sums = 64;
// For a column of `length` elements, and a product of `count`.
PartialSums partial_sums(const DeviceProperties& device, Multiplier form, std::int64_t length,
                         std::int64_t count);
// The most parts, if neither of those exceeds `size`.
std::int64_t most_parts(const DeviceProperties& device, std::int64_t size);

void launch_tail_product(Launcher& launcher, Multiplier form, const Block& a, const Block& panel,
                         const Block& sums);

// See cl/spectral/reflector.cl. Column k of `own` becomes the reflector.
struct ReflectorBlocks {
  Block own;
  Block other;
  Block sums;
  Block next;
  Block stored;
  Block results;
};
void launch_reflector(Launcher& launcher, Multiplier form, std::int64_t k, const ReflectorBlocks& blocks);

}  // namespace clquilt::detail

// The three nested loops of an expression's kernel, and how a device runs them.
#pragma once

#include <optional>

#include "kernels/expression/source.hpp"
#include "runtime/launcher.hpp"

namespace clquilt::detail {

struct Loops {
  std::array<std::int64_t, 3> extents{};
  std::array<bool, 3> is_reduced{};
  std::vector<Affine> layouts;  // of the inputs, the positions, and then the outputs

  std::int64_t volume() const { return extents[0] * extents[1] * extents[2]; }
  std::size_t longest_axis() const;
  // Axis i becomes what order[i] was.
  void reorder(const std::array<std::size_t, 3>& order);
  // Puts the axes in the order of this layout's steps, smallest first, and joins those that every layout runs
  // through as one.
  void follow(std::size_t layout);
};

// The first fields of `plan` are common to all kernels, and left to the caller: see cl/expression/types.cl.
struct Arrangement {
  Variant variant;
  Long16 plan{};
  std::int64_t tasks = 0;
  std::int64_t scratch_bytes = 0;
  // For a reduction: the axis that this launch reduces, and how many results it leaves along it.
  std::size_t axis = 0;
  std::int64_t parts = 1;
};

// These two take loops whose axis 0 has the smallest steps, and reorder them into the kernel's x, y and z.
// `axis` is the one to reduce, if any.
Arrangement arrange_for_cpu(const DeviceProperties& device, const Formula& formula, Loops& loops,
                            std::optional<std::size_t> axis);
Arrangement arrange_for_gpu(const DeviceProperties& device, std::int64_t group, const Formula& formula,
                            Loops& loops, std::optional<std::size_t> axis);

}  // namespace clquilt::detail

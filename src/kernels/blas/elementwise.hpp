// Launches the kernels that work element by element. Their blocks have one shape.
#pragma once

#include "core/band.hpp"
#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

enum class ElementwiseOperation {
  fill,                // z = alpha
  scale,               // z = alpha z
  add,                 // z += alpha x
  add_to_scaled,       // z = x + beta z, and just x if beta is 0
  multiply,            // z = x y
  divide,              // z = x / y
  divide_zero_safely,  // the same, but 0 / 0 is 0
  add_product,         // z += alpha x y
  swap,                // z and y change places
  rotate,              // z, y = alpha z + beta y, alpha y - conj(beta) z
};

// The elements that are written.
struct Mask {
  Band band{};
  bool has_real_diagonal = false;  // then its imaginary parts become 0
};

// An operand that the operation lacks has no buffer.
struct ElementwiseProblem {
  ElementwiseOperation operation;
  Mask mask;
  std::complex<double> alpha;
  std::complex<double> beta;
  Block x;
  Block y;
  Block z;
};

void launch_elementwise(Launcher& launcher, ElementwiseProblem problem);

// The type that a conversion computes in.
ElementType type_between(ElementType from, ElementType to);
void launch_convert(Launcher& launcher, const Block& from, const Block& to, Mask mask);

}  // namespace clquilt::detail

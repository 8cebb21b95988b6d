// Launches the kernels that work element by element.
#pragma once

#include "core/band.hpp"
#include "runtime/launcher.hpp"
#include "storage/block.hpp"

namespace clquilt::detail {

enum class ElementwiseOperation {
  fill,                // z = alpha
  scale,               // z = alpha z
  real_part,           // z = its real part
  add,                 // z += alpha x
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

// An operand that the operation lacks has no buffer. A row or a column is repeated to the shape of z.
struct ElementwiseProblem {
  ElementwiseOperation operation;
  Mask mask;
  Block z;
  Block x;
  Block y;
  std::complex<double> alpha;
  Block alpha_element;  // if it has a buffer, it stands for alpha
  std::complex<double> beta;
  Block beta_element;
};

void launch_elementwise(Launcher& launcher, ElementwiseProblem problem);

// The type that a conversion computes in.
ElementType type_between(ElementType from, ElementType to);
void launch_convert(Launcher& launcher, const Block& from, const Block& to, Mask mask);

}  // namespace clquilt::detail
